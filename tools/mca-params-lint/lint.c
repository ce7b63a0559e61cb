#include "lint.h"

#include "inputs/samples.h"
#include "param_key.h"
#include "rules/agreement.h"
#include "rules/builds.h"
#include "rules/certainty.h"
#include "rules/coverage.h"
#include "rules/daemon_lines.h"
#include "rules/deployment.h"
#include "rules/faults.h"
#include "rules/headers.h"
#include "rules/lists.h"
#include "rules/liveness.h"
#include "rules/names.h"
#include "rules/permissions.h"
#include "rules/precedence.h"
#include "rules/suppressions.h"
#include "rules/transports.h"
#include "rules/values.h"
#include "rules/variables.h"

enum {
    SUGGESTION_BUDGET = 500000,
    PROOF_BUDGET = 30000000
};

static void check_line(Lint *lint, struct transports *transports, const Assignment *assignment)
{
    const char *variable = param_key_env_name(assignment->key);
    bool is_as_meant = transports_check_line(transports, assignment);
    if (variable) {
        check_variable(lint, assignment, variable);
        if (assignment->value)
            check_override(lint, assignment);
    } else if (check_name(lint, assignment) && assignment->value && is_as_meant) {
        check_value(lint, assignment);
        check_lists(lint, assignment);
        check_override(lint, assignment);
    }
}

static void check_lines(Lint *lint, struct transports *transports, guint build)
{
    for (guint i = 0; i < lint->document->sections->len; i++) {
        const struct section *section = document_section(lint->document, i);
        if (!(lint->section_builds[i] >> build & 1))
            continue;
        for (guint j = section->first; j < section->end; j++)
            check_line(lint, transports, lint->document->assignments->pdata[j]);
        check_duplicates(lint, section);
    }
    check_daemon_lines(lint, build);
    offer_synonym_fixes(lint);
}

static void check_hosts(Lint *lint, struct transports *transports, struct liveness *liveness)
{
    struct agreement *agreement = agreement_new();
    g_autoptr(GroupView) view = group_view_new(lint->cluster, lint->flat_values);
    for (guint group = 0; group < lint->cluster->groups->len; group++) {
        group_view_move(view, cluster_group(lint->cluster, group));
        transports_see(transports, view, group);
        agreement_see(agreement, lint, view, group);
        liveness_see(liveness, view);
    }
    agreement_finish(agreement, lint);
    transports_finish(transports);
}

static void enter_cluster(Lint *lint, const Given *given, const char *version)
{
    struct cluster_options options = {.known = {given, lint->target->interfaces, version},
                                      .try_outcomes = true};
    Cluster *cluster = cluster_build(lint->document, lint->hosts, &options);
    g_ptr_array_add(lint->clusters, cluster);
    lint->cluster = cluster;
}

static void label_findings(Lint *lint, guint32 builds)
{
    for (guint i = 0; i < lint->findings.all->len; i++) {
        struct finding *finding = lint->findings.all->pdata[i];
        finding->cluster = lint->cluster;
        finding->builds = builds;
    }
}

/* Moves its findings to the array. */
static void check_build(Lint *lint, guint index, struct liveness *liveness, GPtrArray *findings)
{
    const struct build *build = lint_build(lint, index);
    lint->registry = build->registry;
    lint->flat_values = build->registry ? build->registry->flat_values : lint->no_flat_values;
    struct transports *transports = transports_new(lint);
    /* The networks in a build's interface lists may tell more hosts apart. */
    if (lint->target->interfaces || lint->target->given ||
        headers_ask_for_version(lint->clusters->pdata[0]))
        enter_cluster(lint, lint->target->given, build->version);

    findings_init(&lint->findings);
    check_lines(lint, transports, index);
    check_hosts(lint, transports, liveness);
    check_deployment(lint);
    weigh_certainty(lint);
    label_findings(lint, 1U << index);
    findings_move(&lint->findings, findings);
}

static void check_builds(Lint *lint)
{
    struct findings of_text = lint->findings;
    struct liveness *liveness = liveness_new(lint);
    GPtrArray *of_builds = g_ptr_array_new();
    for (guint i = 0; i < lint->builds->len; i++)
        check_build(lint, i, liveness, of_builds);
    lint->findings = of_text;
    builds_merge_findings(lint, of_builds);
    lint->cluster = lint->clusters->pdata[0];
    liveness_finish(liveness);
}

/* The files may serve other builds and other facts than those at hand, so these go by neither. */
static void check_text(Lint *lint)
{
    report_faults(lint);
    check_headers(lint);
    check_coverage(lint);
    check_permissions(lint);
    label_findings(lint, 0);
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

Lint *lint_run(const struct target *target, const Whole *whole)
{
    Lint *lint = g_new(Lint, 1);
    *lint = (Lint){
        .target = target,
        .whole = whole,
        .document =
            document_read((File *const *)whole->files->pdata, whole->files->len, DIAGNOSTICS_MAX),
        .hosts = target->hosts,
        .builds = g_array_new(FALSE, FALSE, sizeof(struct build)),
        .suggestion_budget = SUGGESTION_BUDGET,
        .proof_budget = PROOF_BUDGET,
        .clusters = g_ptr_array_new_with_free_func((GDestroyNotify)cluster_free),
        .no_flat_values = other_sources_new(ANY_RELEASE),
        .folded = index_list_table_new(g_free),
        .folded_by_address = g_hash_table_new_full(NULL, NULL, index_list_free, NULL),
    };
    findings_init(&lint->findings);
    if (!lint->hosts)
        lint->hosts = lint->samples = sample_hosts(lint->document);
    enter_cluster(lint, NULL, NULL);
    builds_choose(lint, lint->cluster);

    check_text(lint);
    check_builds(lint);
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
    g_ptr_array_unref(lint->clusters);
    g_free(lint->section_builds);
    g_array_unref(lint->builds);
    host_set_free(lint->samples);
    document_free(lint->document);
    g_free(lint);
}
