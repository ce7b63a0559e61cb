#include "daemon_lines.h"

#include "condition.h"
#include "model/launcher_keys.h"
#include "model/names.h"
#include "terms.h"

static bool needs_local_rank(const struct section *section)
{
    struct span rest = section->patterns;
    for (struct term term; terms_next(&rest, &term);) {
        if (term.kind == TERM_CONDITION && !term.excludes &&
            condition_of(term.text).kind == CONDITION_LOCAL_RANK)
            return true;
    }
    return false;
}

static bool only_launchers_read(const char *key, enum ompi_series series)
{
    /* Ranks of 4.1 read some of the launcher's other parameters. */
    static const char *const frameworks[] = {"odls", "oob", "plm", "ras", "rmaps", "routed", NULL};
    if (series_within(series, OMPI_FROM_5))
        return launcher_project_of(key) == PROJECT_PRRTE;
    g_autofree char *name = parameter_name(key, series);
    name[strcspn(name, "_")] = '\0';
    return g_strv_contains(frameworks, name);
}

void check_daemon_lines(Lint *lint, const struct section *section)
{
    if (!needs_local_rank(section))
        return;
    for (guint i = section->first; i < section->end; i++) {
        const Assignment *line = lint->document->assignments->pdata[i];
        if (only_launchers_read(line->key, lint->flat_values->series))
            finding_hint(
                findings_add(&lint->findings, RULE_LAUNCHER_ONLY, at_key(line),
                             "only mpirun and its daemons read %s, and they have no local rank",
                             EXCERPT_STR(line->key)),
                "move the line to a section without local_rank=");
    }
}
