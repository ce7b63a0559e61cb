/*
 * The search over unknown facts. A scenario is one way in which they can turn out. The search
 * assumes only what its caller asks about, so one scenario stands for all that differ in nothing
 * asked:
 *
 *     do
 *         count += search_holds(&search, &a) && search_holds(&search, &b);
 *     while (search_next(&search));
 *
 * visits {a, b}, {a, !b} and {!a}. It skips what cannot be, such as {path=/a/b, !path=/a}.
 */
#pragma once

#include "format/evaluator.h"

typedef struct {
    Host host; /* what is known, and all that is assumed so far */
    Given *given;
    guint stated; /* how many of those statements are no assumptions */
    bool first_guess;
} Search;

/* Each condition is first assumed to hold, or else to fail. Borrows the host's parts. */
Search search_start(const Host *known, bool first_guess);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static inline guint search_depth(const Search *search)
{
    return given_count(search->given) - search->stated;
}

/* For a condition that is unknown so far. */
void search_assume(Search *search, struct condition condition);

/* Assumes an answer if there is none yet. */
bool search_holds(Search *search, const struct condition *condition);

/*
 * Assumes what it takes to decide the terms, but gives ANSWER_UNKNOWN past that depth. The
 * evaluator is one for the search's host, and must be reset after search_next().
 */
enum answer search_decide(Search *search, Evaluator *evaluator, struct span terms, guint depth_max);

/* Flips the latest assumption that has another answer left, and drops all after it. False if
 * there is none. */
bool search_next(Search *search);

/* As in "local_rank=[0-3], !path=/dev/nvidia0". The caller frees it. */
char *search_describe(const Search *search);
