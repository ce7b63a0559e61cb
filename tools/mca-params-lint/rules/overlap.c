#include "overlap.h"

#include "evaluator.h"
#include "given.h"
#include "inputs/name_classes.h"

enum {
    ASSUMPTIONS_MAX = 32
};

/* Its facts are the assumptions so far, and they note the first condition that those leave open. */
struct proof {
    struct facts facts;
    const Groups *groups;
    const GArray *headers;
    overlap_claim *claim;
    void *data;
    gssize *budget;

    gssize term_count;
    struct host_name host;
    GPtrArray *assumptions; /* as for given_add() */
    const Given *given;
    char *open_condition;
    bool *applies;
};

static enum answer ask(struct facts *facts, const struct condition *condition)
{
    struct proof *proof = (struct proof *)facts;
    /* To answer for a version or a rank is to try them all. */
    *proof->budget -= condition_has_one_value(condition->kind) ? 1000 : 1;
    enum answer answer = given_answer(proof->given, condition);
    if (answer == ANSWER_UNKNOWN && !proof->open_condition)
        proof->open_condition = condition_to_string(condition);
    return answer;
}

/* NULL if they contradict each other. */
static Given *state_assumptions(const GPtrArray *assumptions)
{
    g_autoptr(Given) given = given_new();
    for (guint i = 0; i < assumptions->len; i++) {
        g_autofree char *fault = given_add(given, assumptions->pdata[i]);
        if (fault)
            return NULL;
    }
    return g_steal_pointer(&given);
}

/* Whether the claim holds for this host under the assumptions so far. */
static enum answer judge(struct proof *proof)
{
    g_autoptr(Given) given = state_assumptions(proof->assumptions);
    *proof->budget -= 16 + proof->term_count * (1 + (gssize)proof->assumptions->len);
    if (!given || *proof->budget <= 0)
        return ANSWER_NO;
    proof->given = given;
    g_autoptr(Evaluator) evaluator = evaluator_new(proof->groups, &proof->host, &proof->facts);
    for (guint i = 0; i < proof->headers->len; i++) {
        enum answer answer =
            evaluator_answer(evaluator, g_array_index(proof->headers, struct span, i));
        if (answer == ANSWER_UNKNOWN)
            return ANSWER_UNKNOWN;
        if (answer == ANSWER_NO && i == 0)
            return ANSWER_YES;
        proof->applies[i] = answer == ANSWER_YES;
    }
    return answer_of(proof->claim && proof->claim(proof->applies, proof->data));
}

/* Turns the latest assumption that a condition holds into its opposite. False if there is none. */
static bool try_other_outcome(GPtrArray *assumptions)
{
    while (assumptions->len && *(char *)assumptions->pdata[assumptions->len - 1] == '!')
        g_ptr_array_set_size(assumptions, (int)assumptions->len - 1);
    if (assumptions->len == 0)
        return false;
    g_autofree char *latest = assumptions->pdata[assumptions->len - 1];
    assumptions->pdata[assumptions->len - 1] = g_strconcat("!", latest, NULL);
    return true;
}

static bool holds_for_host(struct proof *proof)
{
    for (;;) {
        enum answer answer = judge(proof);
        g_autofree char *open = g_steal_pointer(&proof->open_condition);
        if (answer == ANSWER_UNKNOWN && open && proof->assumptions->len < ASSUMPTIONS_MAX)
            g_ptr_array_add(proof->assumptions, g_steal_pointer(&open));
        else if (answer != ANSWER_YES)
            return false;
        else if (!try_other_outcome(proof->assumptions))
            return true;
    }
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
    g_autoptr(GPtrArray) assumptions = g_ptr_array_new_with_free_func(g_free);
    g_autofree bool *applies = g_new(bool, headers->len);
    struct proof proof = {
        {ask, NULL},       groups, headers, claim, data, budget, .assumptions = assumptions,
        .applies = applies};
    g_autoptr(GArray) patterns = collect_patterns(&proof);
    g_autoptr(GPtrArray) names = name_classes(patterns, budget);
    for (guint i = 0; names && i < names->len; i++) {
        host_name_init(&proof.host, names->pdata[i]);
        if (!holds_for_host(&proof))
            return false;
    }
    return names != NULL;
}
