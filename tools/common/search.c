#include "search.h"

Search search_start(const Host *known, bool first_guess)
{
    Search search = {*known, given_new(), given_count(known->given), first_guess};
    for (guint i = 0; i < search.stated; i++)
        given_push(search.given, *given_statement(known->given, i));
    search.host.given = search.given;
    return search;
}

void search_clear(Search *search)
{
    given_free(search->given);
}

void search_assume(Search *search, struct condition condition)
{
    given_push(search->given, (struct statement){condition, search->first_guess &&
                                                                condition_can_hold(&condition)});
}

bool search_holds(Search *search, const struct condition *condition)
{
    if (host_answer(&search->host, condition) == ANSWER_UNKNOWN)
        search_assume(search, *condition);
    return host_answer(&search->host, condition) == ANSWER_YES;
}

enum answer search_decide(Search *search, Evaluator *evaluator, struct span terms, guint depth_max)
{
    enum answer answer;
    while ((answer = evaluator_answer(evaluator, terms)) == ANSWER_UNKNOWN &&
           search_depth(search) < depth_max) {
        search_assume(search, evaluator_open_condition(evaluator, terms));
        evaluator_reset(evaluator);
    }
    return answer;
}

bool search_next(Search *search)
{
    while (search_depth(search) > 0) {
        struct statement latest = given_pop(search->given);
        if (latest.holds == search->first_guess && condition_can_hold(&latest.condition)) {
            given_push(search->given, (struct statement){latest.condition, !latest.holds});
            return true;
        }
    }
    return false;
}

/* Sets to NULL the earlier statements that follow from this one, as "!local_rank=1"
 * does from "local_rank=0". */
static void drop_implied(const struct statement **statements, guint index)
{
    g_autoptr(Given) alone = given_new();
    given_push(alone, *statements[index]);
    for (guint i = 0; i < index; i++) {
        if (statements[i] &&
            given_answer(alone, &statements[i]->condition) == answer_of(statements[i]->holds))
            statements[i] = NULL;
    }
}

char *search_describe(const Search *search)
{
    guint count = search_depth(search);
    g_autofree const struct statement **statements = g_new(const struct statement *, count);
    for (guint i = 0; i < count; i++)
        statements[i] = given_statement(search->given, search->stated + i);

    GString *text = g_string_new(NULL);
    for (guint i = count; i-- > 0;) {
        if (!statements[i] || !condition_can_hold(&statements[i]->condition))
            continue;
        drop_implied(statements, i);
        g_autofree char *condition = condition_to_string(&statements[i]->condition);
        g_string_prepend(g_string_prepend(text, text->len ? ", " : ""), condition);
        g_string_prepend(text, statements[i]->holds ? "" : "!");
    }
    return g_string_free(text, FALSE);
}
