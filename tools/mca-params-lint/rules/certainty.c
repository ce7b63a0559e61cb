#include "certainty.h"

#include "group_view.h"
#include "index_list.h"

/* Up to so many groups, all are tried for a line that may be wrong wherever it takes effect. */
enum {
    GROUPS_TRIED_MAX = 1024
};

static bool same_facts(const struct host_group *a, const struct host_group *b)
{
    return a->first_case == b->first_case && a->assumed.holding == b->assumed.holding;
}

/* A local rank is no guess: all of them run. So one rank for each outcome of the facts will do. */
static bool has_every_outcome(const Lint *lint, const GArray *groups, const struct host_group *some)
{
    g_autoptr(GHashTable) outcomes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (guint i = some->first_case; i < some->end_case; i++) {
        void *outcome = (void *)cluster_group(lint->cluster, i)->assumed.holding;
        g_hash_table_add(outcomes, outcome);
        if (index_list_contains(groups, i))
            g_hash_table_add(found, outcome);
    }
    return g_hash_table_size(found) == g_hash_table_size(outcomes);
}

/* One of the groups whose hosts are among them however the facts turn out, or NULL. */
static const struct host_group *find_sure(const Lint *lint, const GArray *groups)
{
    guint end = 0;
    for (guint i = 0; i < groups->len; i++) {
        const struct host_group *group = cluster_group(lint->cluster, index_at(groups, i));
        if (!group->assumed.holding ||
            (index_at(groups, i) >= end && has_every_outcome(lint, groups, group)))
            return group;
        end = group->end_case;
    }
    return NULL;
}

static bool differ_by_rank(const Lint *lint, const struct finding *finding,
                           const struct host_group **here, const struct host_group **there)
{
    for (guint i = 0; i < finding->groups->len; i++) {
        const struct host_group *group = cluster_group(lint->cluster, index_at(finding->groups, i));
        for (guint j = group->first_case; j < group->end_case; j++) {
            if (same_facts(group, cluster_group(lint->cluster, j)) &&
                index_list_contains(finding->other_groups, j)) {
                *here = group;
                *there = cluster_group(lint->cluster, j);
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

static bool wins_only_in(const Lint *lint, GroupView *view, const Assignment *line,
                         const GArray *groups)
{
    for (guint i = 0; line && i < lint->cluster->groups->len; i++) {
        if (index_list_contains(groups, i))
            continue;
        group_view_move(view, cluster_group(lint->cluster, i));
        if (group_view_last_line(view, line->key) == line)
            return false;
    }
    return line != NULL;
}

/* A condition may well pick out just the hosts that have the hardware, though none is listed. */
static bool rests_on_hardware(const Lint *lint, const struct finding *finding)
{
    return lint->target->interfaces && finding->rule != &rules[RULE_UNKNOWN_INTERFACE] &&
           finding->rule != &rules[RULE_MISSING_SELF] &&
           finding->rule != &rules[RULE_LOOPBACK_NOT_EXCLUDED];
}

/* Then the line is either wrong or useless, whatever the facts are. */
static bool is_wrong_wherever_it_wins(const Lint *lint, GroupView *view,
                                      const struct finding *finding)
{
    if (lint->cluster->groups->len > GROUPS_TRIED_MAX || rests_on_hardware(lint, finding))
        return false;
    const Assignment *here = assignment_at(lint, finding->at.file, finding->at.line);
    const Assignment *there =
        finding->other_text ? NULL : assignment_at(lint, finding->other_file, finding->other_line);
    return wins_only_in(lint, view, here, finding->groups) ||
           wins_only_in(lint, view, there, finding->groups);
}

/* NULL if the groups hold all the cases of that group's hosts. */
static char *describe(const Lint *lint, const GArray *groups, const struct host_group *group)
{
    for (guint i = group->first_case; i < group->end_case; i++) {
        if (!index_list_contains(groups, i))
            return cluster_describe_assumption(lint->cluster, group);
    }
    return NULL;
}

static void weigh(const Lint *lint, GroupView *view, struct finding *finding)
{
    const GArray *others = finding->other_groups;
    const struct host_group *here = find_sure(lint, finding->groups);
    const struct host_group *there = others ? find_sure(lint, others) : NULL;
    bool is_certain = others ? (here && there) || differ_by_rank(lint, finding, &here, &there)
                             : here || is_wrong_wherever_it_wins(lint, view, finding);
    if (!is_certain)
        finding->severity = SEVERITY_NOTE;

    finding->assumed =
        describe(lint, finding->groups,
                 here ? here : cluster_group(lint->cluster, index_at(finding->groups, 0)));
    if (others && others->len)
        finding->other_assumed = describe(
            lint, others, there ? there : cluster_group(lint->cluster, index_at(others, 0)));
}

void weigh_certainty(Lint *lint)
{
    if (lint->cluster->conditions->len == 0)
        return;
    g_autoptr(GroupView) view = group_view_new(lint->cluster, lint->flat_values);
    g_autoptr(GHashTable) sorted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < lint->findings.all->len; i++) {
        struct finding *finding = lint->findings.all->pdata[i];
        if (!finding->groups || finding->groups->len == 0)
            continue;
        if (g_hash_table_add(sorted, finding->groups))
            index_list_sort(finding->groups);
        if (finding->other_groups && g_hash_table_add(sorted, finding->other_groups))
            index_list_sort(finding->other_groups);
        weigh(lint, view, finding);
    }
}
