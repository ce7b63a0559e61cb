common_sources = files(
  'access.c',
  'build_facts.c',
  'class_view.c',
  'cli.c',
  'cluster.c',
  'facts.c',
  'graph.c',
  'host_fold.c',
  'host_set.c',
  'indexes.c',
  'install.c',
  'inventory.c',
  'listing.c',
  'pattern_index.c',
  'pattern_names.c',
  'pattern_sweep.c',
  'registry.c',
  'registry_text.c',
  'scenarios.c',
  'search.c',
  'transports.c',
)
tools_common = static_library('tools-common', common_sources, dependencies: [core_dep, jansson])
tools_common_dep = declare_dependency(
  link_with: tools_common,
  include_directories: '.',
  dependencies: [core_dep, jansson],
)
