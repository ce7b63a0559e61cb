measure_deps = []
subdir('measure')

params_tool = executable(
  'mca-params',
  run_command(list_sources, meson.current_source_dir(), '*.c', check: true).stdout().split(),
  '../../src/opal/build_facts.c',
  '../../src/opal/elf_file.c',
  dependencies: [tools_common_dep, measure_deps],
  install: true,
)
products += params_tool
