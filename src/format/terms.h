/*
 * The terms of a header or of a group line, and the rule that joins them:
 *
 *   terms = term { (',' | blank) term }
 *   term  = ['!'] (pattern | '@' name | condition-name '=' value)
 */
#pragma once

#include "condition.h"

enum term_kind {
    TERM_PATTERN,
    TERM_GROUP,
    TERM_CONDITION,
};

struct term {
    enum term_kind kind;
    bool excludes;
    struct span text; /* without the '!', with the '@' */
};

bool terms_next(struct span *rest, struct term *term);
bool terms_are_empty(struct span terms);
/* These two report every fault of the text. They do not know which groups exist. */
bool term_check(const struct term *term, Diagnostics *diagnostics);
bool group_name_check(struct span name, Diagnostics *diagnostics);

static inline struct span term_group_name(const struct term *term)
{
    return (struct span){term->text.start + 1, term->text.end};
}

/* A header needs only one such term to match. Exclusions and conditions can only
 * rule a host out. */
static inline bool term_includes(const struct term *term)
{
    return !term->excludes && term->kind != TERM_CONDITION;
}

/* How many terms give each answer. */
struct tally {
    guint includes[ANSWER_YES + 1];
    guint demands[ANSWER_YES + 1]; /* the other terms, with their '!' applied */
};

/* The answer is that of the term without its '!'. A count of -1 takes it back. */
static inline void tally_add(struct tally *tally, const struct term *term, enum answer answer,
                             int count)
{
    guint *counts = term_includes(term) ? tally->includes : tally->demands;
    counts[term->excludes ? ANSWER_YES - answer : answer] += (guint)count;
}

static inline enum answer tally_included(const struct tally *tally)
{
    if (tally->includes[ANSWER_YES])
        return ANSWER_YES;
    return tally->includes[ANSWER_UNKNOWN] ? ANSWER_UNKNOWN
                                           : answer_of(!tally->includes[ANSWER_NO]);
}

/* Whether the terms apply. */
static inline enum answer tally_answer(const struct tally *tally)
{
    if (tally->demands[ANSWER_NO])
        return ANSWER_NO;
    return MIN(tally_included(tally), tally->demands[ANSWER_UNKNOWN] ? ANSWER_UNKNOWN : ANSWER_YES);
}
