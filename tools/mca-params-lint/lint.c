#include "lint.h"

#include "ini_lines.h"
#include "inputs/samples.h"
#include "param_key.h"
#include "rules/agreement.h"
#include "rules/deployment.h"
#include "rules/interfaces.h"
#include "rules/lists.h"
#include "rules/liveness.h"
#include "rules/merged.h"
#include "rules/names.h"
#include "rules/patterns.h"
#include "rules/precedence.h"
#include "rules/reachability.h"
#include "rules/suppressions.h"
#include "rules/values.h"
#include "rules/variables.h"

enum {
    SUGGESTION_BUDGET = 500000
};

static GArray *find_line_starts(const File *file)
{
    GArray *starts = index_list_new();
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&reader, &line);)
        g_array_append_vals(starts, &(guint){(guint)(line.start - file->bytes)}, 1);
    return g_array_append_vals(starts, &(guint){(guint)file->size}, 1);
}

static void report_faults(Lint *lint)
{
    const Diagnostics *diagnostics = lint->document->diagnostics;
    const struct mca_params_diagnostic *fault;
    for (size_t i = 0; (fault = mca_params_diagnostics_get(diagnostics, i)); i++) {
        struct location at = {fault->line, {fault->column, fault->length}};
        struct finding *finding =
            findings_add(&lint->findings, (enum rule_id)(rule_find(fault->rule) - rules), at, "%s",
                         fault->message);
        finding->hint = g_strdup(fault->hint);
        finding->fix = g_strdup(fault->fix);
    }
    if (diagnostics->seen >= diagnostics->limit)
        findings_add(&lint->findings, RULE_LIMIT, AT_FILE,
                     "stopped reading after %zu errors; the rest is unchecked", diagnostics->limit);
}

static void check_lines(Lint *lint)
{
    check_patterns(lint);
    for (guint i = 0; i < lint->document->assignments->len; i++) {
        const Assignment *assignment = lint->document->assignments->pdata[i];
        const char *variable = param_key_env_name(assignment->key);
        if (variable) {
            check_variable(lint, assignment, variable);
        } else if (check_name(lint, assignment) && assignment->value) {
            check_value(lint, assignment);
            check_lists(lint, assignment);
            check_override(lint, assignment);
        }
    }
    offer_synonym_fixes(lint);
}

static void check_hosts(Lint *lint)
{
    const struct target *target = lint->target;
    lint->hosts = target->hosts;
    if (!lint->hosts)
        lint->hosts = lint->samples = sample_hosts(lint->document);
    g_autoptr(GArray) tags =
        target->interfaces ? interfaces_tags(target->interfaces, lint->hosts) : NULL;
    lint->cluster = cluster_new(lint->document, lint->hosts, tags);

    struct agreement *agreement = agreement_new();
    struct reachability *reachability = reachability_new(lint);
    struct liveness *liveness = liveness_new(lint);
    for (guint group = 0; group < lint->cluster->groups->len; group++) {
        g_auto(GroupView) view =
            cluster_view(lint->cluster, cluster_group(lint->cluster, group), lint->flat_values);
        check_interfaces(lint, &view, group);
        check_merged(lint, &view, group);
        agreement_see(agreement, lint, &view, group);
        reachability_see(reachability, lint, &view, group);
        liveness_see(liveness, lint, &view, group);
    }
    agreement_finish(agreement, lint);
    reachability_finish(reachability, lint);
    liveness_finish(liveness, lint);
}

Lint *lint_run(const struct target *target, const File *file)
{
    Lint *lint = g_new(Lint, 1);
    *lint = (Lint){
        .target = target,
        .registry = target->registry,
        .file = file,
        .document = document_new(DIAGNOSTICS_MAX),
        .suggestion_budget = SUGGESTION_BUDGET,
        .folded_by_address = g_hash_table_new(NULL, NULL),
        .folded = index_list_table_new(g_free),
    };
    lint->no_flat_values = other_sources_new(OMPI_ANY);
    lint->flat_values = lint->registry ? lint->registry->flat_values : lint->no_flat_values;
    findings_init(&lint->findings);
    document_append(lint->document, file);
    /* A file that was refused whole has no sections, and its lines are not worth finding. */
    lint->line_starts = lint->document->sections->len ? find_line_starts(file) : index_list_new();

    report_faults(lint);
    check_lines(lint);
    check_hosts(lint);
    check_deployment(lint);
    apply_suppressions(lint);
    findings_sort(&lint->findings);
    return lint;
}

void lint_free(Lint *lint)
{
    if (!lint)
        return;
    findings_clear(&lint->findings);
    g_hash_table_unref(lint->folded_by_address);
    g_hash_table_unref(lint->folded);
    other_sources_free(lint->no_flat_values);
    cluster_free(lint->cluster);
    host_set_free(lint->samples);
    document_free(lint->document);
    g_array_unref(lint->line_starts);
    g_free(lint);
}
