/* Reports lines that lose to the override file or to their own section, and old
 * names to replace. */
#include "base/text.h"
#include "checks.h"
#include "ompi/names.h"

static bool has_value_above_ini(const OtherSources *sources)
{
    for (guint i = 0; i < sources->all->len; i++) {
        if (((const struct other_assignment *)sources->all->pdata[i])->origin.level > LEVEL_INI)
            return true;
    }
    return false;
}

static const Assignment *line_that_overrides(const Outcome *outcome, const struct setting *setting)
{
    const struct decision *decision = outcome_decision(outcome, setting->key);
    if (decision->winner == setting)
        return NULL;
    return decision->winner ? decision->winner->assignment : decision->withdrawn_by;
}

const struct rule RULE_OVERRIDDEN = {
    "overridden",
    SEVERITY_WARNING,
    NEEDS_REGISTRY,
    "a value that a flat file masks",
    "openmpi-mca-params-override.conf outranks this file, under every name of a parameter. For "
    "the keys of PRRTE and PMIx it is pmix-mca-params-override.conf that does. A "
    "bandwidth or latency list there also masks the values of the interfaces that it names. An "
    "env. key loses to a variable that mpirun sets from mca_base_env_list, or on 4.1 from a -x "
    "line, in the system's flat files.",
};

static void report_masked(Lint *lint, const char *key, struct location at, const Assignment *by)
{
    const char *source =
        param_key_env_name(key) ? "under mpirun, a flat file" : "the override file";
    finding_cite(findings_add(&lint->findings, &RULE_OVERRIDDEN, at, "%s masks this value of %s",
                              source, EXCERPT_STR(key)),
                 by->settings);
}

/* Saved output shows a list as the 0 that Open MPI reads it as, and not its interfaces. */
static void check_hidden_list(Lint *lint, const Outcome *outcome, const struct setting *setting)
{
    struct link_key link;
    g_autofree char *list =
        link_key_parse(setting->key, &link) && link.interface ? span_dup(link.list) : NULL;
    const struct setting *flat = list ? outcome_winner(outcome, list) : NULL;
    if (!flat || level_of(flat->assignment) < LEVEL_OVERRIDE_FILE ||
        strcmp(flat->value, "0") != 0 || flat->assignment->other->is_list)
        return;
    struct finding *finding = findings_add(
        &lint->findings, &RULE_OVERRIDDEN, at_setting(setting),
        "the override file masks this value if its %s is a list that names the interface", list);
    finding->severity = SEVERITY_NOTE;
    finding_hint(finding, "saved output shows a list as 0; --ompi-info reads the file itself");
    finding_cite(finding, flat);
}

void check_override(Lint *lint, const Assignment *assignment)
{
    if (!has_value_above_ini(lint->flat_values))
        return;
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    g_ptr_array_add(line, (void *)assignment);
    g_autoptr(Outcome) outcome = outcome_decide(line, lint->flat_values);

    const Assignment *higher = outcome_decision(outcome, assignment->key)->assigned_by;
    if (higher && higher != assignment) {
        report_masked(lint, assignment->key, at_key(assignment), higher);
        return;
    }
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const struct setting *setting = &assignment->settings[i];
        const Assignment *victor = line_that_overrides(outcome, setting);
        if (victor)
            report_masked(lint, setting->key, at_setting(setting), victor);
        else
            check_hidden_list(lint, outcome, setting);
    }
}

const struct rule RULE_DUPLICATE_KEY = {
    "duplicate-key",
    SEVERITY_WARNING,
    0,
    "a key twice in one section",
    "Only the last one counts. Synonyms, and names with their project in front, are one key.",
};

static void report_duplicate(Lint *lint, const Assignment *first, const Assignment *second)
{
    struct finding *finding = findings_add(
        &lint->findings, &RULE_DUPLICATE_KEY, at_key(second),
        "'%s' is set twice in this section, and only this one counts", EXCERPT_STR(second->key));
    if (strcmp(first->key, second->key) != 0)
        finding_hint(finding, "'%s' is another name of the same parameter",
                     EXCERPT_STR(first->key));
    finding_cite_line(finding, at_key(first));
}

const struct rule RULE_INCLUDE_EXCLUDE_CONFLICT = {
    "include-exclude-conflict",
    SEVERITY_WARNING,
    0,
    "an include list and an exclude list in one section",
    "Open MPI cannot use both, so the later one withdraws the earlier. Between sections, or "
    "against a flat file, that is how an exception is written, and nothing is reported.",
};

static void check_opposites(Lint *lint, GHashTable *earlier, const Assignment *line,
                            const char *name)
{
    struct opposites opposites = opposites_of(name, lint->flat_values->release);
    for (const char *const *other = opposites.names; *other; other++) {
        const Assignment *loser = g_hash_table_lookup(earlier, *other);
        if (!loser || !rules_out_opposites(*other, loser->value, lint->flat_values->release) ||
            !rules_out_opposites(name, line->value, lint->flat_values->release))
            continue;
        struct finding *finding = findings_add(&lint->findings, &RULE_INCLUDE_EXCLUDE_CONFLICT,
                                               at_key(line), "%s withdraws %s of the same section",
                                               EXCERPT_STR(line->key), EXCERPT_STR(loser->key));
        finding_hint(finding, "only one of them can be in force; remove the other");
        finding_cite_line(finding, at_key(loser));
    }
}

void check_duplicates(Lint *lint, const struct section *section)
{
    if (section->end - section->first < 2)
        return;
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = section->first; i < section->end; i++) {
        Assignment *assignment = lint->document->assignments->pdata[i];
        char *name = parameter_name(assignment->key, lint->flat_values->release);
        const Assignment *twin = g_hash_table_lookup(latest, name);
        if (twin)
            report_duplicate(lint, twin, assignment);

        check_opposites(lint, latest, assignment, name);
        g_hash_table_insert(latest, name, assignment);
    }
}

/* The model takes both names for one parameter, so renaming changes no winner. */
void offer_synonym_fixes(Lint *lint)
{
    for (guint i = 0; i < lint->findings.all->len; i++) {
        struct finding *finding = lint->findings.all->pdata[i];
        if (finding->rule != &RULE_DEPRECATED_PARAMETER)
            continue;
        g_autofree char *key =
            param_key_parse(lint_text(lint, finding->at), lint->document->diagnostics);
        if (is_synonym(key, lint->flat_values->release))
            finding->fix = parameter_name(key, lint->flat_values->release);
    }
}
