cmocka = dependency('cmocka', required: get_option('tests'))
pytest = find_program('pytest-3', 'pytest', required: get_option('tests'))

naive_match = static_library('naive-match', 'naive_match.c', dependencies: glib, build_by_default: false)

subdir('fuzz')

# Tests are found by their file names, so that none can be left out of a list.
list_tests = ['sh', '-c', 'cd "$0" && for file in test_*; do echo "${file#test_}"; done']
here = meson.current_source_dir()

if cmocka.found()
  support = static_library('support', 'support.c', 'host/sysfs_tree.c', dependencies: [cmocka, core_dep])
  unit_test_dep = declare_dependency(
    include_directories: '.',
    link_with: [support, naive_match],
    dependencies: [cmocka, lint_dep, measure_model_dep],
  )
  # A unit test stands where its subject does: format/ tests src/format, and tools/ the tools.
  list_unit_tests = ['sh', '-c', 'cd "$0" && ls test_*.c */test_*.c']
  foreach file : run_command(list_unit_tests, here, check: true).stdout().split()
    name = file.split('test_')[1].split('.')[0]
    if name == 'opal_abi'
      continue
    endif
    program = executable('test_' + name, file, dependencies: unit_test_dep)
    test(name, program, suite: 'unit', timeout: 300)
  endforeach

  # Only some builds of Open MPI install their internal headers.
  opal_include = ['-isystem', ompi_paths['pkgincludedir'], '-isystem', ompi_paths['incdir']]
  if cc.check_header('opal/mca/base/mca_base_vari.h', args: opal_include)
    program = executable(
      'test_opal_abi',
      'plugins/test_opal_abi.c',
      c_args: opal_include,
      dependencies: unit_test_dep,
    )
    test('opal_abi', program, suite: 'unit')
  else
    # Status 77 makes Meson count it as skipped.
    reason = 'this Open MPI did not install its internal headers'
    warning('The ABI test cannot run: ' + reason)
    test('opal_abi (@0@)'.format(reason), find_program('sh'), args: ['-c', 'exit 77'], suite: 'unit')
  endif
endif

if pytest.found()
  products += executable('print-names', 'print_names.c', dependencies: core_dep)
  integration_env = {
    'MCA_PARAMS_BUILD': meson.project_build_root(),
    'MCA_PARAMS_OMPI_INFOS': ':'.join([ompi_info.full_path()] + get_option('test_ompi_infos')),
    'PYTHONDONTWRITEBYTECODE': '1',
  }
  foreach file : run_command(list_tests, here / 'integration', check: true).stdout().split()
    name = file.split('.')[0]
    test(
      name,
      find_program('integration/in-namespaces'),
      args: [
        pytest.full_path(),
        ['-q', '--tb=short', '-p', 'no:cacheprovider', '--basetemp=/run/pytest'],
        files('integration/test_' + file),
      ],
      env: integration_env,
      depends: products,
      suite: name.startswith('packaging') ? 'packaging' : 'integration',
      timeout: 1800,
    )
  endforeach
  subdir('lint')
  subdir('rdma')
  subdir('sweep')
endif

add_test_setup('usual', exclude_suites: ['packaging', 'rdma', 'sweep'], is_default: true)
add_test_setup('all')
