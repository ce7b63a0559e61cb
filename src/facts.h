/* What is known about one host and process. Conditions are decided by asking this. */
#pragma once

#include "condition.h"

/* In this order "and" is the least of two answers, and "or" the greatest. */
enum answer {
    ANSWER_NO,
    ANSWER_UNKNOWN,
    ANSWER_YES,
};

static inline enum answer answer_of(bool holds)
{
    return holds ? ANSWER_YES : ANSWER_NO;
}

/* The first member of each kind of facts. */
struct facts {
    enum answer (*ask)(struct facts *facts, const struct condition *condition);
    void (*destroy)(struct facts *facts);
};

/* NULL stands for no facts at all. */
static inline enum answer facts_ask(struct facts *facts, const struct condition *condition)
{
    return facts ? facts->ask(facts, condition) : ANSWER_UNKNOWN;
}

static inline void facts_free(struct facts *facts)
{
    if (facts)
        facts->destroy(facts);
}

typedef struct facts Facts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)
