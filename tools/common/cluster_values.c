#include "cluster_values.h"

#include "index_list.h"

GPtrArray *distinct_values(const struct graph *graph, enum condition_kind kind, const Given *given,
                           bool *is_whole)
{
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    for (guint i = 0; i < graph->conditions->len; i++) {
        if (graph_condition(graph, i)->condition.kind == kind)
            g_ptr_array_add(conditions, (void *)&graph_condition(graph, i)->condition);
    }
    if (conditions->len > VALUE_CONDITIONS_MAX) {
        g_ptr_array_set_size(conditions, VALUE_CONDITIONS_MAX);
        *is_whole = false;
    }

    g_autoptr(GPtrArray) own_values = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < conditions->len; i++)
        g_ptr_array_add(own_values, condition_own_value(conditions->pdata[i]));
    const GPtrArray *likely = given_values(given, kind);

    GPtrArray *distinct = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) classes = index_list_table_new(NULL);
    for (guint i = 0; i < likely->len + own_values->len; i++) {
        const char *value = i < likely->len ? likely->pdata[i] : own_values->pdata[i - likely->len];
        if (!value || !given_allows(given, kind, value))
            continue;
        GArray *met = index_list_new();
        for (guint j = 0; j < conditions->len; j++) {
            if (condition_matches(conditions->pdata[j], value))
                index_list_add(met, j);
        }
        if (g_hash_table_add(classes, met))
            g_ptr_array_add(distinct, g_strdup(value));
    }
    return distinct;
}
