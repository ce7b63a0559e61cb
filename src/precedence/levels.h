/*
 * Who wins. Every rule of precedence stands here, and the plug-ins and all tools ask this.
 *
 * - A higher level beats a lower one, under any of a parameter's names.
 * - Among INI lines the later one wins, and `unset` withdraws the earlier ones.
 * - A variable's last line beats every level if it has `force`.
 * - A value for a list's key replaces a lower list whole; the items then compete one by one.
 * - Of two parameters that exclude each other, the higher or later one withdraws the other.
 * - Within one flat file or the environment, Open MPI's own choice between two spellings stands.
 */
#pragma once

#include "other_sources.h"

/* What became of one parameter, or of one "env." key. */
struct decision {
    char *name;
    const struct setting *winner; /* NULL if no value is left */
    GPtrArray *losers;            /* struct setting, highest first; NULL if there are none */
    /* Where no value is left: the `unset`, or the list without it, that took the highest away. */
    const Assignment *withdrawn_by;

    /* The highest assignments to this very name. They are what decides over the lower ones. */
    const Assignment *assigned_by;
    const Assignment *unset_by;
};

/* False for NULL too. */
static inline bool is_from_ini(const struct setting *setting)
{
    return setting && level_of(setting->assignment) == LEVEL_INI;
}

/* "FILE:LINE: key = value", then the effect. The line is safe to print. The caller frees it. */
char *describe_line(const struct setting *line, const char *effect);

static inline guint loser_count(const struct decision *decision)
{
    return decision->losers ? decision->losers->len : 0;
}

struct outcome {
    Release release;
    GPtrArray *decisions; /* by name */
    GPtrArray *winners;   /* struct setting, by the key as it was written */
    GHashTable *by_name;
};

/* Takes the INI lines of one host, in order. The result borrows from both arguments. */
struct outcome *outcome_decide(const GPtrArray *ini_assignments, const OtherSources *others);
struct outcome *outcome_without_ini(const OtherSources *others);
void outcome_free(struct outcome *outcome);
/* For an outcome that is put together from others: sorts its decisions, and makes its winners. */
void outcome_sort(struct outcome *outcome);

/* These two take any spelling, and give NULL if there is nothing. */
const struct decision *outcome_decision(const struct outcome *outcome, const char *key);
const struct setting *outcome_winner(const struct outcome *outcome, const char *key);

/* The variable's value that a winner with `force` has replaced, or NULL. */
const struct setting *decision_replaced_value(const struct decision *decision);

/* The highest value that an INI file gives the parameter, whether it has won or lost; or NULL. */
const struct setting *decision_ini_line(const struct decision *decision);
/*
 * True for a loser under another synonym than the winner's, in the same file or the environment.
 * Open MPI by itself takes whichever registers last, and that differs from program to program.
 */
bool decision_has_rival_synonym(const struct decision *decision, const struct setting *loser);

/* True if an INI file gives a value to the parameter, or to one that excludes it. */
bool ini_has_a_say(const struct outcome *outcome, const char *name);

typedef struct outcome Outcome;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

/* The parameters whose lines can decide this one: itself first, its list, and its opposites. */
GPtrArray *deciding_parameters(const char *name, Release release);

/*
 * One name for all parameters that bear on each other in those ways. Each such family is decided
 * without a look at any other. The caller frees the results of both calls.
 */
char *parameter_family(const char *name, Release release);

/*
 * True if the line gives a winner, or would but for a higher source. An `unset` counts while no
 * later line follows it, since the files beside this one may need it.
 */
bool line_takes_effect(const Outcome *outcome, const Assignment *line);
