/* Weighs each finding by the builds and the scenarios in which it holds. */
#include "class_view.h"
#include "format/evaluator.h"
#include "lint.h"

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
    for (guint i = 0; i < cluster->classes->len && lint->builds->len < BUILDS_MAX; i++) {
        const char *version = cluster_class(cluster, i)->scenario.openmpi;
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

/* A key that is equal for one finding in several builds. A message may name the version, so it is
 * part of the key only for findings about a whole file. */
static char *cause_of(Lint *lint, const struct finding *finding)
{
    const char *hosts =
        finding->classes ? lint_hosts(lint, finding->cluster, finding->classes) : "";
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

/* Up to so many classes, all are tried for a line that may be wrong wherever it takes effect. */
enum {
    CLASSES_TRIED_MAX = 1024
};

static bool same_facts(const struct host_class *a, const struct host_class *b)
{
    return a->first_scenario == b->first_scenario && a->scenario.holding == b->scenario.holding;
}

/* Whether the classes cover every scenario of these hosts. All local ranks really run, so one rank
 * for each scenario of the other facts will do. */
static bool has_every_scenario(const Lint *lint, const GArray *classes,
                               const struct host_class *some)
{
    g_autoptr(GHashTable) scenarios = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (guint i = some->first_scenario; i < some->end_scenario; i++) {
        void *scenario = (void *)cluster_class(lint->cluster, i)->scenario.holding;
        g_hash_table_add(scenarios, scenario);
        if (index_list_contains(classes, i))
            g_hash_table_add(found, scenario);
    }
    return g_hash_table_size(found) == g_hash_table_size(scenarios);
}

/* One of the classes whose hosts are among them however the facts turn out, or NULL. */
static const struct host_class *find_sure(const Lint *lint, const GArray *classes)
{
    guint end = 0;
    for (guint i = 0; i < classes->len; i++) {
        const struct host_class *class = cluster_class(lint->cluster, index_at(classes, i));
        if (!class->scenario.holding ||
            (index_at(classes, i) >= end && has_every_scenario(lint, classes, class)))
            return class;
        end = class->end_scenario;
    }
    return NULL;
}

static bool differ_by_rank(const Lint *lint, const struct finding *finding,
                           const struct host_class **here, const struct host_class **there)
{
    for (guint i = 0; i < finding->classes->len; i++) {
        const struct host_class *class =
            cluster_class(lint->cluster, index_at(finding->classes, i));
        for (guint j = class->first_scenario; j < class->end_scenario; j++) {
            if (same_facts(class, cluster_class(lint->cluster, j)) &&
                index_list_contains(finding->other_classes, j)) {
                *here = class;
                *there = cluster_class(lint->cluster, j);
                return true;
            }
        }
    }
    return false;
}

static const Assignment *assignment_at(const Lint *lint, const char *file, unsigned line)
{
    const struct section *section = lint_section_at(lint, (struct location){file, line, {0}});
    for (guint low = section ? section->first : 0, high = section ? section->end : 0; low < high;) {
        const Assignment *middle = lint->document->assignments->pdata[(low + high) / 2];
        if (middle->line == line)
            return middle;
        if (middle->line < line)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return NULL;
}

static bool wins_only_in(const Lint *lint, ClassView *view, const Assignment *line,
                         const GArray *classes)
{
    for (guint i = 0; line && i < lint->cluster->classes->len; i++) {
        if (index_list_contains(classes, i))
            continue;
        class_view_move(view, cluster_class(lint->cluster, i));
        if (class_view_last_line(view, line->key) == line)
            return false;
    }
    return line != NULL;
}

/* A condition may well pick out just the hosts that have the hardware, though none is listed. */
static bool rests_on_hardware(const Lint *lint, const struct finding *finding)
{
    return lint->target->inventory && finding->rule != &RULE_UNKNOWN_INTERFACE &&
           finding->rule != &RULE_MISSING_SELF && finding->rule != &RULE_LOOPBACK_NOT_EXCLUDED;
}

/* True if the line wins only in the classes of the finding. It is then either wrong or useless,
 * whatever the facts are. */
static bool is_wrong_wherever_it_wins(const Lint *lint, ClassView *view,
                                      const struct finding *finding)
{
    if (lint->cluster->classes->len > CLASSES_TRIED_MAX || rests_on_hardware(lint, finding))
        return false;
    const Assignment *here = assignment_at(lint, finding->at.file, finding->at.line);
    const Assignment *there =
        finding->other_text ? NULL : assignment_at(lint, finding->other_file, finding->other_line);
    return wins_only_in(lint, view, here, finding->classes) ||
           wins_only_in(lint, view, there, finding->classes);
}

/* NULL if the classes hold all the scenarios of that class's hosts. */
static char *describe(const Lint *lint, const GArray *classes, const struct host_class *class)
{
    for (guint i = class->first_scenario; i < class->end_scenario; i++) {
        if (!index_list_contains(classes, i))
            return cluster_describe_scenario(lint->cluster, class);
    }
    return NULL;
}

static void weigh(const Lint *lint, ClassView *view, struct finding *finding)
{
    const GArray *others = finding->other_classes;
    const struct host_class *here = find_sure(lint, finding->classes);
    const struct host_class *there = others ? find_sure(lint, others) : NULL;
    bool is_certain = others ? (here && there) || differ_by_rank(lint, finding, &here, &there)
                             : here || is_wrong_wherever_it_wins(lint, view, finding);
    if (!is_certain)
        finding->severity = SEVERITY_NOTE;

    finding->assumed =
        describe(lint, finding->classes,
                 here ? here : cluster_class(lint->cluster, index_at(finding->classes, 0)));
    if (others && others->len)
        finding->other_assumed = describe(
            lint, others, there ? there : cluster_class(lint->cluster, index_at(others, 0)));
}

void weigh_certainty(Lint *lint)
{
    if (lint->cluster->conditions->len == 0)
        return;
    g_autoptr(ClassView) view = class_view_new(lint->cluster, lint->flat_values);
    g_autoptr(GHashTable) sorted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < lint->findings.all->len; i++) {
        struct finding *finding = lint->findings.all->pdata[i];
        if (!finding->classes || finding->classes->len == 0)
            continue;
        if (g_hash_table_add(sorted, finding->classes))
            index_list_sort(finding->classes);
        if (finding->other_classes && g_hash_table_add(sorted, finding->other_classes))
            index_list_sort(finding->other_classes);
        weigh(lint, view, finding);
    }
}
