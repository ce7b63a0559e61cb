pmix_plugindir = get_option('module') ? module_plugindir / 'pmix' : get_option('pmix_plugindir')
if pmix_plugindir == '' and plugindir.endswith('/.openmpi/components')
  pmix_plugindir = plugindir.split('/.openmpi/components')[0] / '.pmix/components'
endif
# Whoever keeps the other plug-in out of Open MPI's folder may not be able to write to PMIx's.
if pmix_plugindir == '' and plugindir == ompi_paths['pkglibdir'] and ompi_version.version_compare('>= 5')
  foreach word : run_command('ldd', ompi_info.full_path(), check: true).stdout().split()
    if word.contains('/libpmix.so')
      answer = cc.run(
        files('print_plugin_folder.c'),
        args: '-DLIBPMIX="@0@"'.format(word),
        dependencies: dl,
        name: 'the question where PMIx keeps its plug-ins',
      )
      pmix_plugindir = answer.stdout().strip()
    endif
  endforeach
  if not pmix_plugindir.startswith('/')
    error('found no libpmix for this Open MPI; set -Dpmix_plugindir to its lib/pmix, or to none')
  endif
elif pmix_plugindir == ''
  pmix_plugindir = 'none'
endif

pmix_plugin_sources = files(
  'lent_values.c',
  'libpmix.c',
  'lists.c',
  'open_mpi.c',
  'plugin.c',
  'prrte.c',
  'readiness.c',
  'workarounds/daemon_faults.c',
  'workarounds/interface_lists.c',
  'workarounds/job_values.c',
  'workarounds/rendezvous.c',
)
pmix_plugin = shared_module(
  'pmix_mca_pif_ini',
  pmix_plugin_sources,
  name_prefix: '',
  dependencies: [core_dep, dl],
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'plugin.map',
    # PMIx closes the file at once, but later frameworks call into it.
    '-Wl,-z,nodelete',
    '-Wl,--gc-sections',
    # Each program that uses PMIx then maps two segments, not four.
    '-Wl,-z,noseparate-code',
  ],
  link_depends: 'plugin.map',
  build_by_default: true,
  install: pmix_plugindir != 'none',
  install_dir: pmix_plugindir,
)
products += pmix_plugin

summary('PMIx plug-in', pmix_plugindir == 'none' ? 'not installed' : pmix_plugindir)
