public_include = include_directories('../include')
core_include = [public_include, include_directories('.')]

core = static_library(
  'core',
  'assignment.c',
  'diagnostics.c',
  'document.c',
  'host_match.c',
  'host_pattern.c',
  'ini_foreign.c',
  'ini_lines.c',
  'ini_parser.c',
  'param_key.c',
  'param_value.c',
  'printable.c',
  'resolve.c',
  'text_file.c',
  # The version scripts hide these functions, so calls between them may be inlined.
  c_args: '-fno-semantic-interposition',
  include_directories: core_include,
  dependencies: [glib, pcre2, inih],
  pic: true,
)

# What the plug-in and the tools know of Open MPI. The public library has none of it.
ompi_facts = static_library(
  'ompi-facts',
  'ompi/ini_search.c',
  'ompi/projects.c',
  'ompi/too_early.c',
  include_directories: core_include,
  dependencies: glib,
  pic: true,
)
core_dep = declare_dependency(
  link_with: [ompi_facts, core],
  include_directories: core_include,
  dependencies: glib,
)

libmca_params = shared_library(
  'mca-params',
  link_whole: core,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libmca-params.map',
  link_depends: 'libmca-params.map',
  version: meson.project_version(),
  install: true,
)
libmca_params_dep = declare_dependency(link_with: libmca_params, include_directories: public_include)
meson.override_dependency('mca-params', libmca_params_dep)
import('pkgconfig').generate(
  name: 'mca-params',
  description: 'Per-host MCA parameters from mca-params.ini files',
  libraries: ['-L${libdir}', '-lmca-params'],
)

plugin = shared_module(
  'mca_if_ini',
  'mca_bridge.c',
  'plugin/component.c',
  'plugin/delivery.c',
  'plugin/early_vars.c',
  'plugin/env_journal.c',
  'plugin/file_values.c',
  'plugin/interface_vars.c',
  'plugin/opal.c',
  'plugin/process_role.c',
  'plugin/rival_lists.c',
  'plugin/rivals.c',
  'plugin/stop.c',
  name_prefix: '',
  dependencies: [core_dep, cc.find_library('dl')],
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'plugin/plugin.map',
    # Open MPI closes the file at once, but its variables point into it.
    '-Wl,-z,nodelete',
  ],
  link_depends: 'plugin/plugin.map',
  install: true,
  install_dir: plugindir,
)
install_symlink('mca_backtrace_ini.so', pointing_to: 'mca_if_ini.so', install_dir: plugindir)
products += [libmca_params, plugin]

subdir('pmix')
