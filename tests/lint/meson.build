test(
  'fixtures',
  pytest,
  args: ['-q', '--tb=short', '-p', 'no:cacheprovider', files('test_fixtures.py')],
  env: integration_env,
  depends: products,
  suite: 'lint',
  timeout: 600,
)
