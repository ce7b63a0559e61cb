#include "daemon_lines.h"

#include "evaluator.h"
#include "ompi/names.h"
#include "printable.h"

static void check_section(Lint *lint, const struct section *section)
{
    for (guint i = section->first; i < section->end; i++) {
        const Assignment *line = lint->document->assignments->pdata[i];
        if (only_daemons_read(line->key, lint->flat_values->release))
            finding_hint(
                findings_add(&lint->findings, RULE_LAUNCHER_ONLY, at_key(line),
                             "only mpirun and its daemons read %s, and they have no local rank",
                             EXCERPT_STR(line->key)),
                "move the line to a section without local_rank=");
    }
}

void check_daemon_lines(Lint *lint, guint build)
{
    const Document *document = lint->document;
    static const Host any_launcher = {.is_launcher = true};
    static const Host any_process = {0};
    g_autoptr(Evaluator) daemon = evaluator_new(document->groups, &any_launcher);
    g_autoptr(Evaluator) anyone = evaluator_new(document->groups, &any_process);
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if ((lint->section_builds[i] >> build & 1) && !span_is_empty(section->patterns) &&
            evaluator_answer(daemon, section->patterns) == ANSWER_NO &&
            evaluator_answer(anyone, section->patterns) != ANSWER_NO)
            check_section(lint, section);
    }
}
