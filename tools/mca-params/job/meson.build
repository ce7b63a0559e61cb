# `measure` and `check` run as a job on many hosts. This folder holds what they share.

# The plan, the arithmetic and the text: no I/O, all under unit test.
measure_model = static_library(
  'measure-model',
  '../measure/ini_text.c',
  '../measure/remarks.c',
  'figures.c',
  'networks.c',
  'sides.c',
  'survey.c',
  include_directories: '..',
  dependencies: tools_common_dep,
)
measure_model_dep = declare_dependency(
  link_with: measure_model,
  include_directories: '..',
  dependencies: tools_common_dep,
)

# Only its headers: both verbs load the library when they run, and no other verb needs it.
pmix = dependency('pmix', version: '>= 3.1', include_type: 'system', required: get_option('measure'))
if pmix.found()
  job_verbs = static_library(
    'job-verbs',
    '../check/causes.c',
    '../check/check.c',
    '../check/diagnosis.c',
    '../check/mpi_run.c',
    '../check/pmix_hooks.c',
    '../check/rank_record.c',
    '../check/traffic.c',
    '../check/watch.c',
    '../measure/measure.c',
    'interfaces.c',
    'job.c',
    'launcher.c',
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
  job_verbs = static_library('job-verbs', 'unavailable.c', dependencies: measure_model_dep)
endif
job_dep = declare_dependency(
  link_whole: job_verbs,
  dependencies: measure_model_dep,
  link_args: '-Wl,--dynamic-list=' + meson.current_source_dir() / '../check/exported.list',
)
