if not get_option('fuzz')
  subdir_done()
endif

foreach name : ['facts', 'groups', 'hosts', 'patterns', 'reader', 'registry', 'values']
  target = executable(
    'fuzz_' + name,
    'fuzz_@0@.c'.format(name),
    include_directories: '..',
    link_with: naive_match,
    link_args: '-fsanitize=fuzzer',
    dependencies: lint_dep,
  )
  test(
    'fuzz_' + name,
    find_program('run'),
    args: [target, name, ompi_info.full_path(), '-seed=1', '-runs=50000', '-max_total_time=60'],
    suite: 'fuzz',
    timeout: 300,
  )
endforeach
