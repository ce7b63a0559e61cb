tools_common = static_library(
  'tools-common',
  run_command(list_sources, meson.current_source_dir(), '*.c', check: true).stdout().split(),
  dependencies: [core_dep, jansson],
)
tools_common_dep = declare_dependency(
  link_with: tools_common,
  include_directories: '.',
  dependencies: [core_dep, jansson],
)
