lint_core = static_library(
  'lint',
  run_command(list_sources, meson.current_source_dir(), 'fix*.c lint*.c */*.c', check: true).stdout().split(),
  dependencies: tools_common_dep,
)
lint_dep = declare_dependency(
  link_with: lint_core,
  include_directories: '.',
  dependencies: tools_common_dep,
)

lint_tool = executable('mca-params-lint', 'main.c', dependencies: lint_dep, install: true)
products += lint_tool
