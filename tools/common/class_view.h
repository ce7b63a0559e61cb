/*
 * An iterator over a cluster's host classes, which shows what each one gets. It keeps its work from
 * class to class, and pays only for what differs.
 */
#pragma once

#include "cluster.h"
#include "precedence/levels.h"

typedef struct class_view {
    const struct cluster *cluster;
    const struct host_class *class; /* NULL before the first step */
    guint index;                    /* of that class, after class_view_next() */

    /* For outcome_winner() and outcome_decision(). Of one parameter's lines it sees
     * only the last. */
    Outcome *outcome;

    /* The names of the parameters whose winner or last line is another than before this step. */
    GPtrArray *changed;

    /* If the caller sets this, each line of the document that takes effect gets a true here. */
    bool *takes_effect;

    /* The winners that are lines of the document, by key. NULL until class_view_complete(). */
    GPtrArray *settings;

    struct view_state *state;
} ClassView;

/* Borrows both. */
ClassView *class_view_new(const struct cluster *cluster, const OtherSources *others);
void class_view_free(ClassView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassView, class_view_free)

/* The first call goes to the next class, and the second to any. Pointers to settings stay valid,
 * but those to decisions do not. */
bool class_view_next(ClassView *view);
void class_view_move(ClassView *view, const struct host_class *class);

/* Fills in `settings` and the outcome's two arrays, until the next step. Its cost grows with the
 * number of keys. */
void class_view_complete(ClassView *view);

/* These two take any spelling of the key, and may give NULL. */
const struct setting *class_view_winner(const ClassView *view, const char *key);
const Assignment *class_view_last_line(const ClassView *view, const char *key);
