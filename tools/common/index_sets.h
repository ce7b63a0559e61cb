/*
 * Many sets of indexes that differ little from each other. They share their equal parts, so that
 * making one from another, and comparing two, costs only what differs.
 */
#pragma once

#include <glib.h>

/* Equal sets have equal numbers. */
typedef guint32 IndexSet;

enum {
    EMPTY_SET = 0
};

struct index_sets;

/* For indexes below the limit. */
struct index_sets *index_sets_new(guint limit);
void index_sets_free(struct index_sets *sets);

/* Adds each index that the set lacks, and removes each that it has. It sorts the list. */
IndexSet index_set_toggle(struct index_sets *sets, IndexSet set, GArray *indexes);
gboolean index_set_contains(const struct index_sets *sets, IndexSet set, guint index);
/* Appends, in ascending order, the indexes that the first set has and the second lacks. */
void index_set_subtract(const struct index_sets *sets, IndexSet first, IndexSet second,
                        GArray *indexes);
/* The set's indexes, ascending. The caller frees the list. */
GArray *index_set_list(const struct index_sets *sets, IndexSet set);

typedef struct index_sets IndexSets;
