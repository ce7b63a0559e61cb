#include "index_list.h"

#include <stdlib.h>
#include <string.h>

void index_list_free(void *list)
{
    if (list)
        g_array_unref(list);
}

int index_compare(const void *left, const void *right)
{
    guint a = *(const guint *)left;
    guint b = *(const guint *)right;
    return (a > b) - (a < b);
}

void index_list_sort(GArray *list)
{
    g_array_sort(list, index_compare);
    guint kept = 0;
    for (guint i = 0; i < list->len; i++) {
        if (kept == 0 || index_at(list, i) != index_at(list, kept - 1))
            g_array_index(list, guint, kept++) = index_at(list, i);
    }
    g_array_set_size(list, kept);
}

gboolean index_list_contains(const GArray *list, guint index)
{
    return list->len && bsearch(&index, list->data, list->len, sizeof index, index_compare);
}

static guint hash(const void *data)
{
    const GArray *list = data;
    guint result = list->len;
    for (guint i = 0; i < list->len; i++)
        result = (result ^ index_at(list, i)) * 2654435761U + (result >> 15);
    return result;
}

static gboolean equal(const void *left, const void *right)
{
    const GArray *a = left;
    const GArray *b = right;
    return a->len == b->len &&
           (a->len == 0 || memcmp(a->data, b->data, a->len * sizeof(guint)) == 0);
}

GHashTable *index_list_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash, equal, index_list_free, free_value);
}
