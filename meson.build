project(
  'mca-params',
  'c',
  version: '0.3.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  # RHEL 8 has GLib 2.56.
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56',
  '-DMCA_PARAMS_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wstrict-prototypes',
  '-Wvla',
  language: 'c',
)

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

glib = dependency('glib-2.0', version: '>= 2.56', include_type: 'system')
pcre2 = dependency('libpcre2-8')
dl = cc.find_library('dl')
jansson = dependency('jansson')
# The archive spares each rank one library, but some distributions have only the shared one.
inih = dependency('', required: false)
if not get_option('shared_inih')
  inih = cc.find_library('inih', static: true, has_headers: 'ini.h', required: false)
endif
if not inih.found()
  inih = declare_dependency(
    compile_args: '-DINIH_IS_SHARED',
    dependencies: [dependency('inih'), dl],
  )
endif

ompi_info = find_program(get_option('ompi_info'))
ompi_paths = {}
foreach name : ['pkglibdir', 'sysconfdir', 'incdir', 'pkgincludedir', 'pkgdatadir', 'libdir']
  answer = run_command(
    ompi_info, '--path', name, '--parsable',
    env: {'OMPI_MCA_mca_base_ini_files': 'none'},
    check: true,
  )
  ompi_paths += {name: answer.stdout().split('path:@0@:'.format(name))[1].split('\n')[0]}
endforeach
ompi_version = run_command(
  ompi_info, '--version',
  env: {'OMPI_MCA_mca_base_ini_files': 'none'},
  check: true,
).stdout().split(' v')[1].split()[0]
plugindir = get_option('plugindir') != '' ? get_option('plugindir') : ompi_paths['pkglibdir']
ini_folder = ompi_paths['sysconfdir']

prefix = get_option('prefix')
module_plugindir = prefix / get_option('libdir') / 'mca-params'
if get_option('module')
  plugindir = module_plugindir / 'openmpi'
  ini_folder = prefix / get_option('sysconfdir')
  install_emptydir(ini_folder)
  configure_file(
    input: 'packaging/modulefile.in',
    output: meson.project_version(),
    configuration: {
      'bindir': prefix / get_option('bindir'),
      'mandir': prefix / get_option('mandir'),
      'plugindir': module_plugindir,
      'ini_folder': ini_folder,
    },
    install_dir: get_option('datadir') / 'modulefiles/mca-params',
  )
endif
meson.add_install_script('packaging/update-library-cache')

install_headers('include/mca-params/mca-params.h', subdir: 'mca-params')
install_data(
  'completions/mca-params',
  'completions/mca-params-lint',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
install_data('examples/mca-params.ini', install_dir: get_option('datadir') / 'doc/mca-params/examples')
install_subdir('examples/gpu-and-cloud', install_dir: get_option('datadir') / 'doc/mca-params/examples')

# Tests and benchmarks depend on all of these.
products = []
subdir('src')
subdir('tools/common')
subdir('tools/mca-params-lint')
subdir('tools/mca-params')
subdir('man')
subdir('tests')
subdir('bench')

summary({'Open MPI': ompi_info.full_path(), 'plug-in': plugindir,
         'INI file': ini_folder / 'mca-params.ini'})
