#include "lint.h"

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

static void report_faults(Lint *lint)
{
    const Diagnostics *diagnostics = lint->document->diagnostics;
    const struct mca_params_diagnostic *fault;
    for (size_t i = 0; (fault = mca_params_diagnostics_get(diagnostics, i)); i++) {
        const File *file = whole_file(lint->whole, (guint)whole_index_of(lint->whole, fault->file));
        struct location at = {file->name, fault->line, {fault->column, fault->length}};
        struct finding *finding =
            findings_add(&lint->findings, (enum rule_id)(rule_find(fault->rule) - rules), at, "%s",
                         fault->message);
        finding->hint = g_strdup(fault->hint);
        finding->fix = g_strdup(fault->fix);
    }
    if (diagnostics->seen >= diagnostics->limit)
        findings_add(&lint->findings, RULE_LIMIT, AT_WHOLE,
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
    for (guint i = 0; i < lint->cluster->groups->len; i++) {
        const struct host_group *hosts = cluster_group(lint->cluster, i);
        g_array_append_vals(lint->groups, &(struct rank_group){hosts->hosts, hosts->tag, -1}, 1);
    }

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

/* Findings about a whole file follow its lines, and those about all files come last. */
static int compare_places(const void *left, const void *right, void *lint)
{
    struct location a = (*(const struct finding *const *)left)->at;
    struct location b = (*(const struct finding *const *)right)->at;
    if (!a.file || !b.file)
        return !a.file - !b.file;
    a.line--;
    b.line--;
    int order = lint_compare_lines(lint, a, b);
    return order ? order : (int)a.place.column - (int)b.place.column;
}

/* Goes once no check calls at_span() or sets other_line itself. */
static void assume_first_file(Lint *lint)
{
    for (guint i = 0; i < lint->findings.all->len; i++) {
        struct finding *finding = lint->findings.all->pdata[i];
        if (finding->at.line && !finding->at.file)
            finding->at.file = whole_file(lint->whole, 0)->name;
        if (finding->other_line && !finding->other_file)
            finding->other_file = whole_file(lint->whole, 0)->name;
    }
}

Lint *lint_run(const struct target *target, const Whole *whole)
{
    Lint *lint = g_new(Lint, 1);
    *lint = (Lint){
        .target = target,
        .registry = target->registry,
        .whole = whole,
        .groups = g_array_new(FALSE, FALSE, sizeof(struct rank_group)),
        .document = document_new(DIAGNOSTICS_MAX),
        .suggestion_budget = SUGGESTION_BUDGET,
        .folded_by_address = g_hash_table_new(NULL, NULL),
        .folded = index_list_table_new(g_free),
    };
    lint->no_flat_values = other_sources_new(OMPI_ANY);
    lint->flat_values = lint->registry ? lint->registry->flat_values : lint->no_flat_values;
    findings_init(&lint->findings);
    for (guint i = 0; i < whole->files->len; i++)
        document_append(lint->document, whole_file(whole, i));

    report_faults(lint);
    check_lines(lint);
    check_hosts(lint);
    check_deployment(lint);
    assume_first_file(lint);
    apply_suppressions(lint);
    g_ptr_array_sort_with_data(lint->findings.all, compare_places, lint);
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
    g_array_unref(lint->groups);
    g_free(lint);
}
