#include "rank_table.h"

#include "base/text.h"
#include "class_view.h"
#include "cli.h"

#include <stdlib.h>

struct row {
    int first_rank;
    int last_rank;
    GHashTable *values; /* key -> value; it owns both */
};

struct rank_table {
    GPtrArray *keys; /* sorted; they belong to the rows */
    GArray *rows;
};

static void clear_row(void *row)
{
    g_hash_table_unref(((struct row *)row)->values);
}

static void rank_table_free(void *data)
{
    RankTable *table = data;
    if (!table)
        return;
    g_ptr_array_unref(table->keys);
    g_array_unref(table->rows);
    g_free(table);
}

static struct row *row_at(const RankTable *table, guint index)
{
    return &g_array_index(table->rows, struct row, index);
}

static const char *cell_at(const RankTable *table, guint row, guint column)
{
    return g_hash_table_lookup(row_at(table, row)->values, table->keys->pdata[column]);
}

/* Adds the keys whose value the second table lacks. Returns whether there was one. */
static bool add_differing_keys(GHashTable *keys, GHashTable *values, GHashTable *others)
{
    bool found = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, values);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        if (g_strcmp0(value, g_hash_table_lookup(others, key)) != 0) {
            g_hash_table_add(keys, key);
            found = true;
        }
    }
    return found;
}

/* A rank that gets the same as the one before it joins that one's row. */
static void add_rank(RankTable *table, GHashTable *keys, ClassView *view)
{
    int rank = view->class->scenario.local_rank;
    struct row row = {rank, rank, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    class_view_complete(view);
    for (guint i = 0; i < view->settings->len; i++) {
        const struct setting *setting = view->settings->pdata[i];
        g_hash_table_insert(row.values, g_strdup(setting->key),
                            g_strdup(setting->is_open ? "?" : setting->value));
    }
    struct row *last = table->rows->len ? row_at(table, table->rows->len - 1) : NULL;
    bool gains = last && add_differing_keys(keys, row.values, last->values);
    bool loses = last && add_differing_keys(keys, last->values, row.values);
    if (last && !gains && !loses && last->last_rank + 1 == rank) {
        last->last_rank = rank;
        clear_row(&row);
    } else {
        g_array_append_val(table->rows, row);
    }
}

static void add_key(void *key, G_GNUC_UNUSED void *same, void *keys)
{
    g_ptr_array_add(keys, key);
}

static RankTable *table_for(ClassView *view, const struct host_class *first)
{
    if (first->scenario.local_rank == ANY_LOCAL_RANK || first->scenario.open ||
        first->scenario.openmpi || first->is_sampled)
        return NULL;
    RankTable *table = g_new(RankTable, 1);
    *table = (RankTable){g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(struct row))};
    g_array_set_clear_func(table->rows, clear_row);
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = first->first_scenario; i < first->end_scenario; i++) {
        class_view_move(view, cluster_class(view->cluster, i));
        add_rank(table, keys, view);
    }
    g_hash_table_foreach(keys, add_key, table->keys);
    g_ptr_array_sort(table->keys, compare_strings);
    if (table->keys->len == 0)
        g_clear_pointer(&table, rank_table_free);
    return table;
}

static bool ranks_can_differ(const Cluster *cluster)
{
    bool found = false;
    for (guint i = 0; !found && i < cluster->conditions->len; i++)
        found = condition_of(span_of(cluster->conditions->pdata[i])).kind == CONDITION_LOCAL_RANK;
    for (guint i = 0; !found && i < cluster->document->assignments->len; i++)
        found =
            ((const Assignment *)cluster->document->assignments->pdata[i])->prefixes & PREFIX_EACH;
    return found;
}

GPtrArray *rank_tables_of(const Cluster *cluster, const HostSet *hosts,
                          struct cluster_options options, const OtherSources *names)
{
    GPtrArray *tables = g_ptr_array_new_with_free_func(rank_table_free);
    g_ptr_array_set_size(tables, (gint)cluster->classes->len);
    if (!ranks_can_differ(cluster))
        return tables;
    g_autoptr(GArray) classes = cluster_class_of_each_host(cluster, hosts);
    options.tags = classes;
    options.try_scenarios = options.lists_every_rank = true;
    g_autoptr(Cluster) by_rank = cluster_build(cluster->document, hosts, &options);
    g_autoptr(ClassView) view = class_view_new(by_rank, names);
    for (guint i = 0; i < by_rank->classes->len; i = cluster_class(by_rank, i)->end_scenario)
        tables->pdata[cluster_class(by_rank, i)->tag] = table_for(view, cluster_class(by_rank, i));
    return tables;
}

bool rank_table_has_key(const RankTable *table, const char *key)
{
    return table &&
           bsearch(&key, table->keys->pdata, table->keys->len, sizeof key, compare_strings);
}

static char *cell_text(const char *value)
{
    return printable(!value ? "-" : *value ? value : "\"\"");
}

void rank_table_display(GString *out, const RankTable *table)
{
    g_autofree size_t *widths = g_new(size_t, table->keys->len);
    g_string_append(out, "  local rank");
    for (guint column = 0; column < table->keys->len; column++) {
        bool is_last = column + 1 == table->keys->len;
        widths[column] = is_last ? 0 : strlen(table->keys->pdata[column]);
        for (guint row = 0; !is_last && row < table->rows->len; row++) {
            g_autofree char *text = cell_text(cell_at(table, row, column));
            widths[column] = MAX(widths[column], strlen(text));
        }
        g_string_append_printf(out, "  %-*s", (int)widths[column],
                               (char *)table->keys->pdata[column]);
    }
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = row_at(table, i);
        g_autofree char *ranks = row->last_rank > row->first_rank
                                     ? g_strdup_printf("%d-%d", row->first_rank, row->last_rank)
                                     : g_strdup_printf("%d", row->first_rank);
        g_string_append_printf(out, "\n  %-10s", ranks);
        for (guint column = 0; column < table->keys->len; column++) {
            g_autofree char *text = cell_text(cell_at(table, i, column));
            g_string_append_printf(out, "  %-*s", (int)widths[column], text);
        }
    }
    g_string_append_c(out, '\n');
}

json_t *rank_table_as_json(const RankTable *table)
{
    json_t *rows = json_array();
    for (guint i = 0; i < table->rows->len; i++) {
        json_t *values = json_object();
        for (guint column = 0; column < table->keys->len; column++)
            json_object_set_new(values, table->keys->pdata[column],
                                json_text(cell_at(table, i, column)));
        json_array_append_new(rows,
                              json_pack("{si si so}", "first", row_at(table, i)->first_rank, "last",
                                        row_at(table, i)->last_rank, "values", values));
    }
    return rows;
}
