python = find_program('python3', required: false)
if python.found()
  benchmark(
    'ratios',
    python,
    args: ['-B', files('benchmark.py'), meson.project_build_root(), ompi_info.full_path()],
    depends: [plugin, lint_tool, params_tool],
    timeout: 1800,
    verbose: true,
  )
endif
