scdoc = find_program('scdoc', required: get_option('man'))
if not scdoc.found()
  subdir_done()
endif

lint_page = custom_target(
  input: 'mca-params-lint.1.scd',
  output: 'with-rules.scd',
  command: executable('insert-rules', 'insert_rules.c', dependencies: lint_dep),
  feed: true,
  capture: true,
)
pages = {
  'mca-params.1': 'mca-params.1.scd',
  'mca-params-lint.1': lint_page,
  'mca-params.ini.5': 'mca-params.ini.5.scd',
  'mca-params-launcher.7': 'mca-params-launcher.7.scd',
}
foreach page, source : pages
  custom_target(
    input: source,
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach
