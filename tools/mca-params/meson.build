subdir('job')

params_sources = files(
  'diff.c',
  'diff_scenarios.c',
  'display.c',
  'exec.c',
  'export.c',
  'facts.c',
  'import.c',
  'import_profile.c',
  'import_scan.c',
  'import_variables.c',
  'main.c',
  'rank_table.c',
  'setups.c',
  'show.c',
  'show_cluster.c',
  'show_formats.c',
  'status.c',
  'status_host.c',
  'status_plugins.c',
)
params_tool = executable(
  'mca-params',
  params_sources,
  dependencies: [tools_common_dep, job_dep, dl],
  install: true,
)
products += params_tool
