# The plan, the arithmetic and the text: no I/O, all under unit test.
measure_model = static_library(
  'measure-model',
  'figures.c',
  'ini_text.c',
  'networks.c',
  'survey.c',
  dependencies: tools_common_dep,
)
measure_model_dep = declare_dependency(
  link_with: measure_model,
  include_directories: '..',
  dependencies: tools_common_dep,
)

# Only its headers: measure loads the library when it runs, and no other verb needs it.
pmix = dependency('pmix', version: '>= 3.1', include_type: 'system', required: get_option('measure'))
if pmix.found()
  measure = static_library(
    'measure',
    'interfaces.c',
    'launcher.c',
    'measure.c',
    'wire.c',
    c_args: '-DLIBPMIX_FOLDER="@0@"'.format(pmix.get_variable(pkgconfig: 'libdir')),
    dependencies: [
      measure_model_dep,
      pmix.partial_dependency(compile_args: true, includes: true),
      cc.find_library('dl'),
      dependency('threads'),
    ],
  )
else
  measure = static_library('measure', 'unavailable.c', dependencies: measure_model_dep)
endif
measure_deps += declare_dependency(link_with: measure)
