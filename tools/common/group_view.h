/* What one group of a cluster gets. A view moves from group to group, and pays for what differs. */
#pragma once

#include "cluster.h"
#include "model/levels.h"

/* A parameter whose winner is another than in the group before. Either setting may be NULL. */
struct winner_change {
    const char *name; /* lives as long as the view */
    const struct setting *before;
    const struct setting *after;
};

struct group_view {
    const struct cluster *cluster;
    const struct host_group *group;
    guint section_count; /* the lines before each file's first header count as a section */
    /* For outcome_winner() and outcome_decision(). Of one parameter's lines it sees only the last.
     */
    Outcome *outcome;

    /* What the latest move did. The first one starts from nothing, not even the other sources. */
    GArray *changes; /* struct winner_change */
    GArray *entered; /* the sections that have begun to apply, ascending */
    GArray *left;    /* those that have ceased to */
    GArray
        *reweighed; /* each parameter's last line, where it is new or its fate may have changed */

    /* These and the outcome's two arrays are NULL until group_view_complete(). */
    GArray *assignments; /* each parameter's last line, as indexes into the document, in order */
    GPtrArray *settings; /* the winners that are lines of the document, by key */

    struct view_state *state;
};

/* Borrows both. The view shows no group until it has moved. */
struct group_view *group_view_new(const struct cluster *cluster, const OtherSources *others);
void group_view_free(struct group_view *view);

/* Goes to any group. Settings stay valid; decisions do not. */
void group_view_move(struct group_view *view, const struct host_group *group);
/* Lists all that the group gets, until the next move. Unlike a move, it pays for every key. */
void group_view_complete(struct group_view *view);

/* The last line that applies and sets or unsets the key's parameter, or NULL. */
const Assignment *group_view_last_line(const struct group_view *view, const char *key);

typedef struct group_view GroupView;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GroupView, group_view_free)
