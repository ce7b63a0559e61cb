python = find_program('python3', required: false)
if not python.found()
  subdir_done()
endif

# Each script runs for the Open MPI that the build is for, or for the further ones of the tests.
own = [ompi_info.full_path()]
further = get_option('test_ompi_infos')
scripts = {
  'basics': own,
  'check_cost': own + further,
  'diff_cost': own,
  'groups': own,
  'shapes': own,
  'exec_cost': further,
  'launcher': ompi_version.version_compare('>= 5') ? own + further : further,
  'links': own + further,
  'pick_cost': own,
}

foreach script, programs : scripts
  number = 0
  foreach program : programs
    number += 1
    options = {
      'args': ['-B', files(script + '.py'), meson.project_build_root(), program],
      'depends': products,
      'timeout': 1800,
    }
    name = '@0@-@1@'.format(script, number)
    if meson.version().version_compare('>= 0.62')
      benchmark(name, python, kwargs: options, verbose: true)
    else
      # This one prints its figures only with --verbose.
      benchmark(name, python, kwargs: options)
    endif
  endforeach
endforeach
