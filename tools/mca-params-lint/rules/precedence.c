#include "precedence.h"

#include "model/names.h"
#include "param_key.h"

static void report_masked(Lint *lint, const char *key, struct location at, const struct setting *by)
{
    finding_cite(findings_add(&lint->findings, RULE_OVERRIDDEN, at,
                              "the override file masks this value of %s", EXCERPT_STR(key)),
                 by);
}

void check_override(Lint *lint, const Assignment *assignment)
{
    if (lint->flat_values->all->len == 0)
        return;
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    g_ptr_array_add(line, (void *)assignment);
    g_autoptr(Outcome) outcome = outcome_decide(line, lint->flat_values);

    const Assignment *higher = outcome_decision(outcome, assignment->key)->assigned_by;
    if (higher != assignment && higher->setting_count) {
        report_masked(lint, assignment->key, at_key(assignment), higher->settings);
        return;
    }
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const struct setting *setting = &assignment->settings[i];
        const struct setting *winner = outcome_winner(outcome, setting->key);
        if (winner && winner != setting)
            report_masked(lint, setting->key, at_setting(setting), winner);
    }
}

/* The model takes both names for one parameter, so renaming changes no winner. */
void offer_synonym_fixes(Lint *lint)
{
    for (guint i = 0; i < lint->findings.all->len; i++) {
        struct finding *finding = lint->findings.all->pdata[i];
        if (finding->rule != &rules[RULE_DEPRECATED_PARAMETER])
            continue;
        g_autofree char *key =
            param_key_parse(lint_text(lint, finding->at), lint->document->diagnostics);
        if (is_synonym(key, lint->flat_values->series))
            finding->fix = parameter_name(key, lint->flat_values->series);
    }
}
