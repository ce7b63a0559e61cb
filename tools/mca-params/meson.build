measure_deps = []
subdir('measure')

params_sources = files(
  'diff.c',
  'diff_cases.c',
  'diff_lines.c',
  'diff_side.c',
  'display.c',
  'exec.c',
  'export.c',
  'import.c',
  'import_profile.c',
  'import_scan.c',
  'ini_inputs.c',
  'link_table.c',
  'main.c',
  'setups.c',
  'show.c',
  'show_cluster.c',
  'show_json.c',
  'show_script.c',
  'show_text.c',
  'status.c',
  'status_access.c',
  'status_daemon.c',
  'status_interfaces.c',
  'status_plugins.c',
  'status_rank.c',
)
params_tool = executable(
  'mca-params',
  params_sources,
  dependencies: [tools_common_dep, measure_deps, dl],
  install: true,
)
products += params_tool
