/* The edits to its sources after which Open MPI, by its own rules, finds the model's winners. */
#pragma once

#include "levels.h"

/* Gives a key the setting's value, in the environment or among the values of files. */
struct planned_value {
    const char *key;
    const struct setting *setting;
    bool in_environment;
};

/* All of it borrows from the outcome. The edits are made in the order of the fields. */
struct plan {
    /* The struct other_assignment that Open MPI must not find: losers, and lists as they stand. */
    GPtrArray *removals;
    GArray *values;           /* struct planned_value */
    GPtrArray *variables;     /* struct setting: the "env." keys to set */
    GPtrArray *changed;       /* struct decision: a variable that has registered must look again */
    GPtrArray *per_interface; /* struct decision */
    /* A list that counts and cannot be read, or NULL. */
    const struct other_assignment *bad_list;
};

/*
 * A launcher passes its environment on to other hosts. Its plan adds nothing to that, and leaves
 * all lists to the ranks.
 */
struct plan *plan_new(const Outcome *outcome, const OtherSources *others, bool for_launcher);
void plan_free(struct plan *plan);

typedef struct plan Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)
