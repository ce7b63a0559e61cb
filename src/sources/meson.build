sources = static_library(
  'sources',
  run_command(list_sources, meson.current_source_dir(), '*.c', check: true).stdout().split(),
  dependencies: glib,
  kwargs: internal,
)
