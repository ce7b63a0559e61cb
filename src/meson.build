public_include = include_directories('../include')
core_include = [public_include, include_directories('.')]

release_tables = custom_target(
  input: ['ompi/compile_releases.py', 'ompi/releases.txt'],
  output: ['release_tables.h', 'release_tables.c'],
  command: [import('python').find_installation(), '@INPUT@', '@OUTPUT@'],
)
glib = declare_dependency(dependencies: glib, sources: release_tables[0])

core_sources = files(
  'base/diagnostics.c',
  'base/environment.c',
  'base/file.c',
  'base/ip_network.c',
  'base/text.c',
  'format/assignment.c',
  'format/condition.c',
  'format/document.c',
  'format/evaluator.c',
  'format/groups.c',
  'format/host_pattern.c',
  'format/lines.c',
  'format/pick_terms.c',
  'format/resolve.c',
  'format/terms.c',
  'handoff/journal.c',
  'handoff/notes.c',
  'handoff/pmix_lines.c',
  'host/given.c',
  'host/hardware.c',
  'host/host.c',
  'host/pick.c',
  'host/probe.c',
  'host/rdma.c',
  'host_match.c',
  'ini_parser.c',
  'library.c',
  'ompi/device_list.c',
  'ompi/flat_file.c',
  'ompi/launcher_flags.c',
  'ompi/names.c',
  'ompi/release.c',
  'ompi/tcp_pairs.c',
  'ompi/values.c',
  'param_value.c',
  'precedence/levels.c',
  'precedence/other_sources.c',
  'precedence/plan.c',
  'process/launcher_faults.c',
  'process/launcher_sources.c',
  'process/on_host.c',
  'process/process.c',
  'process/report.c',
  'process/setup.c',
  'process/sources.c',
  'process/stop.c',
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
  objects: core.extract_objects('library.c', 'base/diagnostics.c', 'base/file.c', 'param_value.c'),
  link_with: core,
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'libmca-params.map',
    '-Wl,--gc-sections',
  ],
  link_depends: 'libmca-params.map',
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
  'plugins/ompi/file_values.c',
  'plugins/ompi/opal.c',
  'plugins/ompi/own_parameters.c',
  'plugins/ompi/plugin.c',
  'plugins/ompi/variables.c',
)
plugin = shared_module(
  'mca_if_ini',
  plugin_sources,
  name_prefix: '',
  dependencies: [core_dep, dl],
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'plugins/ompi/plugin.map',
    # Open MPI closes the file at once, but its variables point into it.
    '-Wl,-z,nodelete',
    '-Wl,--gc-sections',
    # The PMIx plug-in finds this one by that name.
    '-Wl,-soname,mca_if_ini.so',
  ],
  link_depends: 'plugins/ompi/plugin.map',
  install: true,
  install_dir: plugindir,
)
install_symlink('mca_backtrace_ini.so', pointing_to: 'mca_if_ini.so', install_dir: plugindir)
products += plugin

subdir('plugins/pmix')
