tools_common = static_library(
  'tools-common',
  'cli.c',
  'cluster.c',
  'flat_file.c',
  'host_fold.c',
  'host_set.c',
  'index_list.c',
  'input.c',
  'ompi_info.c',
  'pattern_clues.c',
  'pattern_index.c',
  'pattern_names.c',
  dependencies: [core_dep, jansson],
)
tools_common_dep = declare_dependency(
  link_with: tools_common,
  include_directories: '.',
  dependencies: [core_dep, jansson],
)
