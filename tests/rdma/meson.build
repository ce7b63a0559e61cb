test(
  'rdma',
  pytest,
  args: ['-q', '--tb=short', '-p', 'no:cacheprovider', meson.current_source_dir()],
  env: integration_env,
  depends: products,
  suite: 'rdma',
  timeout: 3600,
)
