#include "overlap.h"

#include "inputs/name_classes.h"
#include "search.h"

enum {
    ASSUMPTIONS_MAX = 32,
    COST_OF_AN_ASSUMPTION = 100,
};

struct proof {
    const Groups *groups;
    const GArray *headers;
    overlap_claim *claim;
    void *data;
    gssize *budget;

    gssize term_count;
    bool *applies; /* for each header */
};

static bool holds_in_scenario(struct proof *proof, Search *search)
{
    g_autoptr(Evaluator) evaluator = evaluator_new(proof->groups, &search->host);
    for (guint i = 0; i < proof->headers->len; i++) {
        enum answer answer = search_decide(
            search, evaluator, g_array_index(proof->headers, struct span, i), ASSUMPTIONS_MAX);
        if (answer == ANSWER_UNKNOWN || (answer == ANSWER_NO && i == 0))
            return answer == ANSWER_NO;
        proof->applies[i] = answer == ANSWER_YES;
    }
    return proof->claim && proof->claim(proof->applies, proof->data);
}

static bool holds_for_host(struct proof *proof, const char *name)
{
    g_auto(Search) search = search_start(&(Host){.name = name}, true);
    do {
        if (!holds_in_scenario(proof, &search))
            return false;
        *proof->budget -= 16 + proof->term_count +
                          (COST_OF_AN_ASSUMPTION + proof->term_count) * search_depth(&search);
    } while (*proof->budget > 0 && search_next(&search));
    return *proof->budget > 0;
}

/* Those of the headers, and of every group that they use. */
static GArray *collect_patterns(struct proof *proof)
{
    GArray *patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) lists = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_array_append_vals(lists, proof->headers->data, proof->headers->len);
    for (guint i = 0; i<lists->len && * proof->budget> 0; i++) {
        struct span rest = g_array_index(lists, struct span, i);
        for (struct term term; terms_next(&rest, &term); proof->term_count++, --*proof->budget) {
            if (term.kind == TERM_PATTERN)
                g_array_append_val(patterns, term.text);
            struct group *group =
                term.kind == TERM_GROUP ? groups_find(proof->groups, term_group_name(&term)) : NULL;
            if (!group || !g_hash_table_add(seen, group))
                continue;
            for (const struct group_line *line = groups_line(proof->groups, group->first_line);
                 line; line = groups_next_line(proof->groups, line)) {
                if (group_line_counts(line))
                    g_array_append_val(lists, line->terms);
            }
        }
    }
    return patterns;
}

bool overlap_proves(const Groups *groups, const GArray *headers, overlap_claim *claim, void *data,
                    gssize *budget)
{

    g_autofree bool *applies = g_new(bool, headers->len);
    struct proof proof = {groups, headers, claim, data, budget, .applies = applies};
    g_autoptr(GArray) patterns = collect_patterns(&proof);
    g_autoptr(GPtrArray) names = name_classes(patterns, budget);
    for (guint i = 0; names && i < names->len; i++) {
        if (!holds_for_host(&proof, names->pdata[i]))
            return false;
    }
    return names != NULL;
}
