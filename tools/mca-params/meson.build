measure_deps = []
subdir('measure')

params_tool = executable(
  'mca-params',
  run_command(list_sources, meson.current_source_dir(), '*.c', check: true).stdout().split(),
  dependencies: [tools_common_dep, measure_deps],
  install: true,
)
products += params_tool
