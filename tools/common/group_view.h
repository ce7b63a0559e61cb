/*
 * An iterator over a cluster's host classes, which shows what each one gets. It keeps its work from
 * class to class, and pays only for what differs.
 */
#pragma once

#include "cluster.h"
#include "model/levels.h"

typedef struct group_view {
    const struct cluster *cluster;
    const struct host_group *group; /* NULL before the first step */
    guint index;                    /* of that class, after group_view_next() */

    /* For outcome_winner() and outcome_decision(). Of one parameter's lines it sees only the last.
     */
    Outcome *outcome;

    /* The names of the parameters whose winner or last line is another than before this step. */
    GPtrArray *changed;

    /* If the caller sets this, each line of the document that takes effect gets a true here. */
    bool *takes_effect;

    /* The winners that are lines of the document, by key. NULL until group_view_complete(). */
    GPtrArray *settings;

    struct view_state *state;
} GroupView;

/* Borrows both. */
GroupView *group_view_new(const struct cluster *cluster, const OtherSources *others);
void group_view_free(GroupView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GroupView, group_view_free)

/* The first goes to the next class, and the second to any. Settings stay valid; decisions do not.
 */
bool group_view_next(GroupView *view);
void group_view_move(GroupView *view, const struct host_group *group);

/* Makes `settings` and the outcome's two arrays, until the next step. It pays for every key. */
void group_view_complete(GroupView *view);

/* These two take any spelling of the key, and may give NULL. */
const struct setting *group_view_winner(const GroupView *view, const char *key);
const Assignment *group_view_last_line(const GroupView *view, const char *key);
