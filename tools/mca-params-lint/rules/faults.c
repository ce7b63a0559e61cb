/* Reports the faults that the reader found, with those corrections that are safe
 * where they stand. */
#include "checks.h"

/*
 * The reader sees one line at a time. But below "gpu01:" or "if [ $host = gpu01 ]; then", a line is
 * meant for some hosts only, and corrected it would reach all that its section does.
 */
struct scope {
    const struct section *section;
    guint first_finding;
    bool is_unclear;
};

static bool is_pasted_command(const Lint *lint, const struct finding *finding)
{
    struct span text = lint_text(lint, finding->at);
    struct span word = span_take_word(&text);
    return finding->rule == &RULE_FOREIGN_SYNTAX &&
           (span_equals(word, "export") || (span_length(word) > 1 && *word.start == '-'));
}

static bool may_name_hosts(const Lint *lint, const struct finding *finding)
{
    return !finding->fix && !is_pasted_command(lint, finding) &&
           (finding->rule == &RULE_FOREIGN_SYNTAX || finding->rule == &RULE_SYNTAX ||
            finding->rule == &RULE_ENCODING);
}

/* YAML may also name the hosts after the values, as in "hosts: gpu01". */
static void withdraw_earlier_pairs(Lint *lint, struct scope *scope)
{
    for (; scope->first_finding < lint->findings.all->len; scope->first_finding++) {
        struct finding *finding = lint->findings.all->pdata[scope->first_finding];
        if (finding->fix && !is_pasted_command(lint, finding))
            g_clear_pointer(&finding->fix, g_free);
    }
}

static void guard_fix(Lint *lint, struct scope *scope, struct finding *finding)
{
    const struct section *section = lint_section_at(lint, finding->at);
    if (!section)
        return;
    if (section != scope->section)
        *scope = (struct scope){section, lint->findings.all->len - 1, false};
    if (may_name_hosts(lint, finding)) {
        scope->is_unclear = true;
        if (span_find(file_set_line(lint->file_set, finding->at.file, finding->at.line), ':'))
            withdraw_earlier_pairs(lint, scope);
    }
    if (scope->is_unclear)
        g_clear_pointer(&finding->fix, g_free);
}

void report_faults(Lint *lint)
{
    const Diagnostics *diagnostics = lint->document->diagnostics;
    const struct mca_params_diagnostic *fault;
    struct scope scope = {0};
    for (size_t i = 0; (fault = mca_params_diagnostics_get(diagnostics, i)); i++) {
        /* A fault outlives its file, and so has a copy of the name. */
        const File *file =
            file_set_file(lint->file_set, (guint)file_set_index_of(lint->file_set, fault->file));
        struct location at = {file->name, fault->line, {fault->column, fault->length}};
        struct finding *finding =
            findings_add(&lint->findings, rule_find(fault->rule), at, "%s", fault->message);
        finding->hint = g_strdup(fault->hint);
        finding->fix = g_strdup(fault->fix);
        guard_fix(lint, &scope, finding);
    }
    if (diagnostics->seen >= diagnostics->limit)
        findings_add(&lint->findings, &RULE_LIMIT, AT_ALL_FILES,
                     "stopped reading after %zu errors; the rest is unchecked", diagnostics->limit);
}
