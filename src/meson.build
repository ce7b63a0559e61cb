public_include = include_directories('../include')
core_include = [public_include, include_directories('.')]

release_tables = custom_target(
  input: ['ompi/compile_releases.py', 'ompi/releases.txt'],
  output: ['release_tables.h', 'release_tables.c'],
  command: [import('python').find_installation(), '@INPUT@', '@OUTPUT@'],
)
glib = declare_dependency(dependencies: glib, sources: release_tables[0])

core_sources = files(
  'assignment.c',
  'condition.c',
  'diagnostics.c',
  'document.c',
  'evaluator.c',
  'file.c',
  'folder.c',
  'group_nesting.c',
  'groups.c',
  'host/given.c',
  'host/hardware.c',
  'host/host.c',
  'host_match.c',
  'host_pattern.c',
  'ini_foreign.c',
  'ini_lines.c',
  'ini_parser.c',
  'ini_value.c',
  'inih.c',
  'ip_network.c',
  'job/host_output.c',
  'job/other_ranks.c',
  'job/pmix_requests.c',
  'job/report.c',
  'job/stop.c',
  'lasting.c',
  'library/files.c',
  'library/settings.c',
  'model/levels.c',
  'model/other_sources.c',
  'model/plan.c',
  'model/selection.c',
  'ompi/device_list.c',
  'ompi/names.c',
  'ompi/release.c',
  'ompi/values.c',
  'param_key.c',
  'param_value.c',
  'printable.c',
  'process/process.c',
  'resolve.c',
  'sources/env_journal.c',
  'sources/env_sources.c',
  'sources/environment.c',
  'sources/flat_file.c',
  'sources/flat_sources.c',
  'sources/inheritance.c',
  'sources/ini_search.c',
  'sources/launcher_flags.c',
  'sources/launcher_interfaces.c',
  'sources/launcher_lines.c',
  'sources/launcher_ports.c',
  'sources/launcher_sources.c',
  'sources/launcher_words.c',
  'sources/mpirun_copies.c',
  'sources/mpirun_variables.c',
  'sources/setup.c',
  'suggest.c',
  'terms.c',
)
core = static_library(
  'core',
  core_sources,
  release_tables,
  # The version scripts hide these functions, so calls between them may be inlined.
  c_args: ['-fno-semantic-interposition', '-fdata-sections', '-ffunction-sections'],
  include_directories: core_include,
  dependencies: [glib, pcre2, inih, dl, dependency('threads')],
  pic: true,
)
core_dep = declare_dependency(
  link_with: core,
  include_directories: core_include,
  dependencies: glib,
)

libmca_params = shared_library(
  'mca-params',
  # These files define the public calls.
  objects: core.extract_objects('library/files.c', 'library/settings.c', 'diagnostics.c', 'file.c', 'param_value.c'),
  link_with: core,
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'library/libmca-params.map',
    '-Wl,--gc-sections',
  ],
  link_depends: 'library/libmca-params.map',
  version: meson.project_version(),
  install: true,
)
products += libmca_params
libmca_params_dep = declare_dependency(link_with: libmca_params, include_directories: public_include)
meson.override_dependency('mca-params', libmca_params_dep)
import('pkgconfig').generate(
  name: 'mca-params',
  description: 'Per-host MCA parameters from mca-params.ini files',
  libraries: ['-L${libdir}', '-lmca-params'],
)

built_for = configuration_data()
built_for.set_quoted('BUILT_OMPI_INFO', ompi_info.full_path())
built_for.set_quoted('BUILT_SYSCONFDIR', ompi_paths['sysconfdir'])
built_for.set_quoted('BUILT_DATADIR', ompi_paths['pkgdatadir'])
built_for.set_quoted('BUILT_OMPI_VERSION', ompi_version)
configure_file(output: 'built_for.h', configuration: built_for)

plugin_sources = files(
  'mca_bridge.c',
  'opal/file_values.c',
  'opal/forwarded.c',
  'opal/interface_vars.c',
  'opal/internal.c',
  'opal/layout.c',
  'opal/opal.c',
  'opal/registered_vars.c',
  'plugin/component.c',
  'plugin/hand_over.c',
  'plugin/own_parameters.c',
)
plugin = shared_module(
  'mca_if_ini',
  plugin_sources,
  name_prefix: '',
  dependencies: [core_dep, dl],
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'plugin/plugin.map',
    # Open MPI closes the file at once, but its variables point into it.
    '-Wl,-z,nodelete',
    '-Wl,--gc-sections',
    # The PMIx plug-in finds this one by that name.
    '-Wl,-soname,mca_if_ini.so',
  ],
  link_depends: 'plugin/plugin.map',
  install: true,
  install_dir: plugindir,
)
install_symlink('mca_backtrace_ini.so', pointing_to: 'mca_if_ini.so', install_dir: plugindir)
products += plugin

subdir('pmix')
