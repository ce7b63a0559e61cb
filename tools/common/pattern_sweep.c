#include "pattern_sweep.h"

#include "index_list.h"
#include "pattern_index.h"
#include "pattern_series.h"

/* Where the sweep stands in one series. It stays there while other hosts pass. */
struct cursor {
    guint edges_passed;
    GHashTable *inside; /* pattern -> how many of its ranges hold the number */
    bool counts;        /* the hull matches the host */
};

struct pattern_state {
    int reasons; /* to match: its ranges that hold the host, or 1 for a single pattern */
    bool matched;
};

struct pattern_sweep {
    GArray *single;
    GPtrArray *series;
    struct cursor *cursors;
    /* It holds the single patterns and then the hulls. Those are the entries. */
    struct pattern_index *index;
    GArray *entries; /* that match the host */
    GArray *earlier_entries;
    struct pattern_state *states;
    GArray *touched;
};

struct pattern_sweep *pattern_sweep_new(const GArray *patterns)
{
    struct pattern_sweep *sweep = g_new(struct pattern_sweep, 1);
    *sweep = (struct pattern_sweep){
        .single = index_list_new(),
        .entries = index_list_new(),
        .earlier_entries = index_list_new(),
        .states = g_new0(struct pattern_state, patterns->len),
        .touched = index_list_new(),
    };
    sweep->series = pattern_series_find(patterns, sweep->single);
    sweep->cursors = g_new0(struct cursor, sweep->series->len);

    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct span));
    for (guint i = 0; i < sweep->single->len; i++)
        g_array_append_val(entries,
                           g_array_index(patterns, struct span, index_at(sweep->single, i)));
    for (guint i = 0; i < sweep->series->len; i++) {
        struct span hull = span_of(((struct pattern_series *)sweep->series->pdata[i])->hull);
        g_array_append_val(entries, hull);
        sweep->cursors[i].inside = g_hash_table_new(NULL, NULL);
    }
    sweep->index = pattern_index_new(entries);
    return sweep;
}

void pattern_sweep_free(struct pattern_sweep *sweep)
{
    pattern_index_free(sweep->index);
    for (guint i = 0; i < sweep->series->len; i++)
        g_hash_table_unref(sweep->cursors[i].inside);
    g_free(sweep->cursors);
    g_ptr_array_unref(sweep->series);
    g_array_unref(sweep->single);
    g_array_unref(sweep->entries);
    g_array_unref(sweep->earlier_entries);
    g_array_unref(sweep->touched);
    g_free(sweep->states);
    g_free(sweep);
}

static void add_reasons(struct pattern_sweep *sweep, guint pattern, int count)
{
    sweep->states[pattern].reasons += count;
    index_list_add(sweep->touched, pattern);
}

static void cross_edge(struct pattern_sweep *sweep, struct cursor *cursor, guint pattern,
                       int change)
{
    void *key = GUINT_TO_POINTER(pattern);
    int ranges = GPOINTER_TO_INT(g_hash_table_lookup(cursor->inside, key)) + change;
    if (ranges)
        g_hash_table_insert(cursor->inside, key, GINT_TO_POINTER(ranges));
    else
        g_hash_table_remove(cursor->inside, key);
    if (cursor->counts)
        add_reasons(sweep, pattern, change);
}

static void move_cursor(struct pattern_sweep *sweep, guint index, const struct host_name *host)
{
    const struct pattern_series *series = sweep->series->pdata[index];
    struct cursor *cursor = &sweep->cursors[index];
    const char *digits = host->text + series->offset;
    guint64 number = span_to_number((struct span){digits, digits + series->width});
    const struct range_edge *edges = &g_array_index(series->edges, struct range_edge, 0);
    guint passed = cursor->edges_passed;
    for (; passed < series->edges->len && edges[passed].number <= number; passed++)
        cross_edge(sweep, cursor, edges[passed].pattern, edges[passed].change);
    for (; passed > 0 && edges[passed - 1].number > number; passed--)
        cross_edge(sweep, cursor, edges[passed - 1].pattern, -edges[passed - 1].change);
    cursor->edges_passed = passed;
}

static void switch_entry(struct pattern_sweep *sweep, guint entry, int change)
{
    if (entry < sweep->single->len) {
        add_reasons(sweep, index_at(sweep->single, entry), change);
        return;
    }
    struct cursor *cursor = &sweep->cursors[entry - sweep->single->len];
    cursor->counts = change > 0;
    GHashTableIter inside;
    g_hash_table_iter_init(&inside, cursor->inside);
    for (void *pattern, *ranges; g_hash_table_iter_next(&inside, &pattern, &ranges);)
        add_reasons(sweep, GPOINTER_TO_UINT(pattern), change * GPOINTER_TO_INT(ranges));
}

/* Switches the entries that the first ascending list has and the second lacks. */
static void switch_entries(struct pattern_sweep *sweep, const GArray *first, const GArray *second,
                           int change)
{
    for (guint i = 0, j = 0; i < first->len; i++) {
        while (j < second->len && index_at(second, j) < index_at(first, i))
            j++;
        if (j == second->len || index_at(second, j) != index_at(first, i))
            switch_entry(sweep, index_at(first, i), change);
    }
}

static void collect_flips(struct pattern_sweep *sweep, GArray *flips)
{
    for (guint i = 0; i < sweep->touched->len; i++) {
        struct pattern_state *state = &sweep->states[index_at(sweep->touched, i)];
        if (state->matched != (state->reasons > 0)) {
            state->matched = !state->matched;
            index_list_add(flips, index_at(sweep->touched, i));
        }
    }
    g_array_set_size(sweep->touched, 0);
}

void pattern_sweep_move(struct pattern_sweep *sweep, const char *host, GArray *flips)
{
    GArray *earlier = sweep->entries;
    GArray *entries = sweep->entries = g_array_set_size(sweep->earlier_entries, 0);
    sweep->earlier_entries = earlier;
    struct host_name name;
    if (host_name_init(&name, host))
        pattern_index_match(sweep->index, &name, entries);

    switch_entries(sweep, earlier, entries, -1);
    for (guint i = entries->len; i-- > 0 && index_at(entries, i) >= sweep->single->len;)
        move_cursor(sweep, index_at(entries, i) - sweep->single->len, &name);
    switch_entries(sweep, entries, earlier, 1);
    collect_flips(sweep, flips);
}

struct host_order {
    const HostSet *hosts;
    const GArray *tags;
    bool by_name; /* only a series gains by it, and the given order may well be the better one */
    GArray
        *shapes; /* for each host, the first one whose name differs from its own in digits only */
};

/* A collision only makes the order worse. */
static guint hash_shape(const char *name)
{
    guint hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (g_ascii_isdigit(*name) ? '0' : (guchar)*name);
    return hash;
}

static GArray *find_shapes(const HostSet *hosts)
{
    GArray *shapes = index_list_new();
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (guint host = 0; host < hosts->names->len; host++) {
        void *hash = GUINT_TO_POINTER(hash_shape(hosts->names->pdata[host]));
        void *first;
        if (!g_hash_table_lookup_extended(firsts, hash, NULL, &first)) {
            first = GUINT_TO_POINTER(host);
            g_hash_table_insert(firsts, hash, first);
        }
        index_list_add(shapes, GPOINTER_TO_UINT(first));
    }
    return shapes;
}

static int compare_hosts(const void *left, const void *right, void *data)
{
    const struct host_order *order = data;
    guint a = *(const guint *)left;
    guint b = *(const guint *)right;
    if (order->tags && index_at(order->tags, a) != index_at(order->tags, b))
        return index_at(order->tags, a) < index_at(order->tags, b) ? -1 : 1;
    if (index_at(order->shapes, a) != index_at(order->shapes, b))
        return index_at(order->shapes, a) < index_at(order->shapes, b) ? -1 : 1;
    if (!order->by_name)
        return index_compare(&a, &b);
    return strcmp(order->hosts->names->pdata[a], order->hosts->names->pdata[b]);
}

GArray *pattern_sweep_order(const struct pattern_sweep *sweep, const HostSet *hosts,
                            const GArray *tags)
{
    g_autoptr(GArray) shapes = find_shapes(hosts);
    struct host_order order = {hosts, tags, sweep->series->len > 0, shapes};
    GArray *list = g_array_set_size(index_list_new(), hosts->names->len);
    bool is_sorted = true;
    for (guint host = 0; host < list->len; host++) {
        g_array_index(list, guint, host) = host;
        is_sorted = is_sorted && (!host || compare_hosts(&(guint){host - 1}, &host, &order) < 0);
    }
    if (!is_sorted)
        g_array_sort_with_data(list, compare_hosts, &order);
    return list;
}
