lint_core = static_library(
  'lint',
  'catalog.c',
  'check_agreement.c',
  'check_deployment.c',
  'check_interfaces.c',
  'check_lists.c',
  'check_liveness.c',
  'check_merged.c',
  'check_names.c',
  'check_patterns.c',
  'check_precedence.c',
  'check_reachability.c',
  'check_values.c',
  'check_variables.c',
  'findings.c',
  'fix.c',
  'interfaces.c',
  'lint.c',
  'network.c',
  'ompi_reading.c',
  'registry.c',
  'report.c',
  'report_text.c',
  'rules.c',
  'samples.c',
  'suggest.c',
  'suppressions.c',
  'target.c',
  dependencies: tools_common_dep,
)
lint_dep = declare_dependency(
  link_with: lint_core,
  include_directories: '.',
  dependencies: tools_common_dep,
)

lint_tool = executable('mca-params-lint', 'main.c', dependencies: lint_dep, install: true)
products += lint_tool
