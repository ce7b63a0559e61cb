built_for = configuration_data()
built_for.set_quoted('BUILT_OMPI_INFO', ompi_info.full_path())
built_for.set_quoted('BUILT_SYSCONFDIR', ompi_paths['sysconfdir'])

measure_deps = []
subdir('measure')

params_tool = executable(
  'mca-params',
  configure_file(output: 'built_for.h', configuration: built_for),
  'diff.c',
  'display.c',
  'exec.c',
  'history.c',
  'import.c',
  'import_profile.c',
  'import_scan.c',
  'link_table.c',
  'main.c',
  'show.c',
  'show_cluster.c',
  'sources.c',
  dependencies: [tools_common_dep, measure_deps],
  install: true,
)
products += params_tool
