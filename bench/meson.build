python = find_program('python3', required: false)
if not python.found()
  subdir_done()
endif

options = {
  'args': ['-B', files('benchmark.py'), meson.project_build_root(), ompi_info.full_path()],
  'depends': products,
  'timeout': 1800,
}
if meson.version().version_compare('>= 0.62')
  benchmark('ratios', python, kwargs: options, verbose: true)
else
  # This one prints its figures only with --verbose.
  benchmark('ratios', python, kwargs: options)
endif
