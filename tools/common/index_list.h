/* Arrays of guint that stand for hosts, groups, sections or patterns, and may key a hash table. */
#pragma once

#include <glib.h>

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
