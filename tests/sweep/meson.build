foreach name, how : {'sample': ['integration', 1800], 'whole': ['sweep', 4 * 3600]}
  test(
    'sweep_' + name,
    find_program('../integration/in-namespaces'),
    args: [
      pytest.full_path(),
      ['-q', '-rP', '--tb=short', '-p', 'no:cacheprovider', '--basetemp=/run/pytest'],
      files('test_@0@.py'.format(name)),
    ],
    env: integration_env,
    depends: products,
    suite: how[0],
    timeout: how[1],
  )
endforeach
