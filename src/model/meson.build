model = static_library(
  'model',
  'daemon_keys.c',
  'launcher_keys.c',
  'levels.c',
  'names.c',
  'other_sources.c',
  'plan.c',
  'selection.c',
  'versions.c',
  dependencies: glib,
  kwargs: internal,
)
