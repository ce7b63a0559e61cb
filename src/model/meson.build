model = static_library(
  'model',
  'levels.c',
  'other_sources.c',
  'plan.c',
  'selection.c',
  dependencies: glib,
  kwargs: internal,
)
