public_include = include_directories('../include')
core_include = [public_include, include_directories('.')]

# The version scripts hide these libraries' functions, so calls between them may be inlined.
internal = {
  'c_args': ['-fno-semantic-interposition', '-fdata-sections', '-ffunction-sections'],
  'include_directories': core_include,
  'pic': true,
}

release_tables = custom_target(
  input: ['ompi/compile_releases.py', 'ompi/releases.txt'],
  output: ['release_tables.h', 'release_tables.c'],
  command: [import('python').find_installation(), '@INPUT@', '@OUTPUT@'],
)
glib = declare_dependency(dependencies: glib, sources: release_tables[0])

format = static_library(
  'format',
  release_tables,
  'ompi/names.c',
  'ompi/release.c',
  'ompi/values.c',
  'assignment.c',
  'condition.c',
  'diagnostics.c',
  'document.c',
  'evaluator.c',
  'file.c',
  'folder.c',
  
  'given.c',
  'group_nesting.c',
  'groups.c',
  'host_match.c',
  'host_pattern.c',
  'ini_foreign.c',
  'ini_lines.c',
  'ini_parser.c',
  'ini_value.c',
  'inih.c',
  'ip_network.c',
  'lasting.c',
  'param_key.c',
  'param_value.c',
  'printable.c',
  'resolve.c',
  'suggest.c',
  'terms.c',
  dependencies: [glib, pcre2, inih],
  kwargs: internal,
)
subdir('model')
subdir('sources')
job = static_library(
  'job',
  'job/host_output.c',
  'job/other_ranks.c',
  'job/pmix_requests.c',
  'job/report.c',
  'job/stop.c',
  dependencies: [glib, dl, dependency('threads')],
  kwargs: internal,
)
public_calls = static_library(
  'public-calls',
  'library/files.c',
  'library/settings.c',
  dependencies: glib,
  kwargs: internal,
)
core_dep = declare_dependency(
  link_with: [public_calls, job, sources, model, format],
  include_directories: core_include,
  dependencies: glib,
)

libmca_params = shared_library(
  'mca-params',
  link_whole: [public_calls, format],
  link_with: [sources, model],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'library/libmca-params.map',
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

plugin = shared_module(
  'mca_if_ini',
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
  'plugin/process_role.c',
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
