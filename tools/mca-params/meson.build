measure_deps = []
subdir('measure')

params_tool = executable(
  'mca-params',
  'diff.c',
  'display.c',
  'exec.c',
  'import.c',
  'import_profile.c',
  'import_scan.c',
  'link_table.c',
  'main.c',
  'show.c',
  'show_cluster.c',
  'ini_inputs.c',
  dependencies: [tools_common_dep, measure_deps],
  install: true,
)
products += params_tool
