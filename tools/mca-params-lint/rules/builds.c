#include "builds.h"

#include "evaluator.h"

bool headers_ask_for_version(const Cluster *cluster)
{
    for (guint i = 0; i < cluster->conditions->len; i++) {
        if (condition_of(span_of(cluster->conditions->pdata[i])).kind == CONDITION_OPENMPI)
            return true;
    }
    return false;
}

/* No job mixes versions, so each that the headers tell apart is checked on its own. */
static void assume_versions(Lint *lint, const Cluster *cluster)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < cluster->groups->len && lint->builds->len < BUILDS_MAX; i++) {
        const char *version = cluster_group(cluster, i)->assumed.openmpi;
        if (version && g_hash_table_add(seen, (char *)version) &&
            given_allows(lint->target->given, CONDITION_OPENMPI, version))
            g_array_append_vals(lint->builds, &(struct build){NULL, version}, 1);
    }
}

static void mark_sections(Lint *lint, guint build)
{
    Host host = {.given = lint->target->given, .openmpi = lint_build(lint, build)->version};
    g_autoptr(Evaluator) evaluator = evaluator_new(lint->document->groups, &host);
    for (guint i = 0; i < lint->document->sections->len; i++) {
        if (evaluator_answer(evaluator, document_section(lint->document, i)->patterns) != ANSWER_NO)
            lint->section_builds[i] |= 1U << build;
    }
}

void builds_choose(Lint *lint, const Cluster *cluster)
{
    const GPtrArray *registries = lint->target->registries;
    for (guint i = 0; registries && i < registries->len; i++) {
        const struct registry *registry = registries->pdata[i];
        g_array_append_vals(lint->builds, &(struct build){registry, registry->version}, 1);
    }
    if (lint->builds->len == 0)
        assume_versions(lint, cluster);
    if (lint->builds->len == 0)
        g_array_append_vals(lint->builds, &(struct build){0}, 1);

    lint->section_builds = g_new0(guint32, lint->document->sections->len);
    for (guint i = 0; i < lint->builds->len; i++)
        mark_sections(lint, i);
}

/* A message may name the version, so it tells only the findings about a whole file apart. */
static char *cause_of(Lint *lint, const struct finding *finding)
{
    const char *hosts = finding->groups ? lint_hosts(lint, finding->cluster, finding->groups) : "";
    return g_strdup_printf(
        "%s %s:%u:%u %s:%u %u %s", finding->rule->name, finding->at.file ? finding->at.file : "",
        finding->at.line, finding->at.place.column, finding->other_line ? finding->other_file : "",
        finding->other_line, g_str_hash(hosts), finding->at.line ? "" : finding->message);
}

static void absorb(struct finding *finding, struct finding *twin)
{
    finding->builds |= twin->builds;
    finding->severity = MAX(finding->severity, twin->severity);
    if (g_strcmp0(finding->fix, twin->fix) != 0)
        g_clear_pointer(&finding->fix, g_free);
    finding_free(twin);
}

/* A correction for some builds could break the others, and an assumed version may be nobody's. */
static void weigh_partial(const Lint *lint, struct finding *finding)
{
    guint32 concerned = lint_builds_at(lint, finding->at);
    if (finding->other_line && !finding->other_text)
        concerned &=
            lint_builds_at(lint, (struct location){finding->other_file, finding->other_line, {0}});
    if ((concerned & ~finding->builds) == 0)
        return;
    g_clear_pointer(&finding->fix, g_free);
    if (!lint_build(lint, 0)->registry)
        finding->severity = SEVERITY_NOTE;
}

void builds_merge_findings(Lint *lint, GPtrArray *findings)
{
    g_autoptr(GHashTable) by_cause = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *all = lint->findings.all;
    guint first = all->len;
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        char *cause = lint->builds->len > 1 ? cause_of(lint, finding) : NULL;
        struct finding *known = cause ? g_hash_table_lookup(by_cause, cause) : NULL;
        if (known && !(known->builds & finding->builds)) {
            absorb(known, finding);
            g_free(cause);
            continue;
        }
        g_ptr_array_add(all, finding);
        if (cause)
            g_hash_table_insert(by_cause, cause, finding);
    }
    for (guint i = first; lint->builds->len > 1 && i < all->len; i++)
        weigh_partial(lint, all->pdata[i]);
    g_ptr_array_unref(findings);
}
