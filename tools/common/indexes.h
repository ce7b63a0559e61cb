/* Keeps lists and sets of the numbers that stand for hosts, host classes, sections or patterns. */
#pragma once

#include <glib.h>

/* An index list is an array of guint, which may key a hash table. */
static inline GArray *index_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(guint));
}

static inline guint index_at(const GArray *list, guint position)
{
    return g_array_index(list, guint, position);
}

static inline void index_list_add(GArray *list, guint index)
{
    g_array_append_val(list, index);
}

static inline GArray *index_list_extend(GArray *list, const GArray *more)
{
    return g_array_append_vals(list, more->data, more->len);
}

void index_list_free(void *list);
/* Compares two guint. */
int index_compare(const void *left, const void *right);
/* Also drops repeats. */
void index_list_sort(GArray *list);
/* The list is sorted. */
gboolean index_list_contains(const GArray *list, guint index);
/* A table that owns its keys, which are index lists. */
GHashTable *index_list_table_new(GDestroyNotify free_value);

/* One of many sets of indexes that differ little from each other. They share their equal
 * parts, so that making one from another, or comparing two, costs only what differs. Equal
 * sets have equal numbers. */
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

/* Indexes that have a text in common, in the order in which the texts first came. */
struct text_groups {
    GPtrArray *texts;
    GHashTable *members; /* text -> index list */
};

struct text_groups text_groups_new(void);
void text_groups_clear(struct text_groups *groups);
/* The groups take the text. */
void text_groups_add(struct text_groups *groups, char *text, guint index);
GArray *text_groups_members(const struct text_groups *groups, guint group);
