/* Goes from host to host, and tells which patterns begin or cease to match. */
#include "indexes.h"
#include "patterns.h"

/* --- Series: patterns that differ in one bracket of numbers, as n[1-50] and n[20-70] do --- */

/* From this number on, one of a pattern's ranges begins (+1) or has ended (-1). */
struct range_edge {
    guint64 number;
    guint pattern;
    int change;
};

/* The ranges of one width in the patterns of one series. */
struct pattern_series {
    char *hull; /* a pattern with every number of that width in the bracket */
    /* Where the number stands in a name that the hull matches. */
    size_t offset;
    unsigned width;
    GArray *edges; /* ascending */
};

enum {
    MEMBERS_MIN = 4
};

/* A bracket of numbers that stands at one offset in every name that its pattern matches. */
struct bracket {
    struct span numbers;
    size_t offset;
};

/* The token's length in a name, or 0 if that varies. */
static size_t fixed_length(struct token token)
{
    if (token.kind != TOKEN_NUMBERS)
        return token.kind == TOKEN_LITERAL ? span_length(token.text) : token.kind != TOKEN_STAR;
    unsigned width = 0;
    for (struct number_range range, fixed; numbers_next_range(&token.text, &range);) {
        while (number_range_take_fixed(&range, &fixed)) {
            if (width && fixed.width != width)
                return 0;
            width = fixed.width;
        }
    }
    return width;
}

static guint find_brackets(struct span pattern, struct bracket brackets[PATTERN_NUMBERS_MAX])
{
    guint count = 0;
    size_t offset = 0;
    for (struct token token; pattern_next_token(&pattern, &token);) {
        if (token.kind == TOKEN_NUMBERS)
            brackets[count++] = (struct bracket){token.text, offset};
        size_t length = fixed_length(token);
        if (length == 0)
            break;
        offset += length;
    }
    return count;
}

static char *with_numbers(struct span pattern, const struct bracket *bracket, const char *numbers)
{
    GString *text = g_string_new_len(pattern.start, bracket->numbers.start - pattern.start);
    g_string_append(text, numbers);
    g_string_append_len(text, bracket->numbers.end, pattern.end - bracket->numbers.end);
    return g_string_free(g_string_ascii_down(text), FALSE);
}

/* Adds to the count of patterns that are like this one but for the bracket, and returns it. */
static guint count_alike(GHashTable *counts, struct span pattern, const struct bracket *bracket,
                         guint more)
{
    char *rest = with_numbers(pattern, bracket, "");
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, rest)) + more;
    g_hash_table_insert(counts, rest, GUINT_TO_POINTER(count));
    return count;
}

static bool choose_bracket(GHashTable *counts, struct span pattern, struct bracket *best)
{
    struct bracket brackets[PATTERN_NUMBERS_MAX];
    guint most = 0;
    for (guint i = find_brackets(pattern, brackets); i-- > 0;) {
        guint count = count_alike(counts, pattern, &brackets[i], 0);
        if (count > most) {
            most = count;
            *best = brackets[i];
        }
    }
    return most >= MEMBERS_MIN;
}

static struct pattern_series *series_for(GPtrArray *all, GHashTable *by_hull, struct span pattern,
                                         const struct bracket *bracket, unsigned width)
{
    g_autofree char *nines = g_strnfill(width, '9');
    g_autofree char *every_number = g_strdup_printf("%0*d-%s", (int)width, 0, nines);
    g_autofree char *hull = with_numbers(pattern, bracket, every_number);
    /* Two brackets of one pattern may give the same hull. */
    char *key = g_strdup_printf("%zu %s", bracket->offset, hull);
    struct pattern_series *series = g_hash_table_lookup(by_hull, key);
    if (!series) {
        series = g_new(struct pattern_series, 1);
        *series = (struct pattern_series){g_steal_pointer(&hull), bracket->offset, width,
                                          g_array_new(FALSE, FALSE, sizeof(struct range_edge))};
        g_ptr_array_add(all, series);
    }
    g_hash_table_insert(by_hull, key, series);
    return series;
}

static void add_ranges(GPtrArray *all, GHashTable *by_hull, struct span pattern, guint index,
                       const struct bracket *bracket)
{
    struct pattern_series *by_width[NUMBER_DIGITS_MAX + 1] = {NULL};
    struct span rest = bracket->numbers;
    for (struct number_range range, fixed; numbers_next_range(&rest, &range);) {
        while (number_range_take_fixed(&range, &fixed)) {
            if (!by_width[fixed.width])
                by_width[fixed.width] = series_for(all, by_hull, pattern, bracket, fixed.width);
            struct range_edge edges[] = {{fixed.low, index, 1}, {fixed.high + 1, index, -1}};
            g_array_append_vals(by_width[fixed.width]->edges, edges, 2);
        }
    }
}

static int compare_edges(const void *left, const void *right)
{
    guint64 a = ((const struct range_edge *)left)->number;
    guint64 b = ((const struct range_edge *)right)->number;
    return (a > b) - (a < b);
}

static void series_free(void *data)
{
    struct pattern_series *series = data;
    g_free(series->hull);
    g_array_unref(series->edges);
    g_free(series);
}

/*
 * Takes checked patterns (struct span), and appends the indexes of those that are in no series.
 * Returns an array that owns its struct pattern_series.
 */
static GPtrArray *pattern_series_find(const GArray *patterns, GArray *single)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < patterns->len; i++) {
        struct span pattern = g_array_index(patterns, struct span, i);
        struct bracket brackets[PATTERN_NUMBERS_MAX];
        for (guint j = find_brackets(pattern, brackets); j-- > 0;)
            count_alike(counts, pattern, &brackets[j], 1);
    }

    GPtrArray *all = g_ptr_array_new_with_free_func(series_free);
    g_autoptr(GHashTable) by_hull = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < patterns->len; i++) {
        struct span pattern = g_array_index(patterns, struct span, i);
        struct bracket bracket = {0};
        if (choose_bracket(counts, pattern, &bracket))
            add_ranges(all, by_hull, pattern, i, &bracket);
        else
            index_list_add(single, i);
    }
    for (guint i = 0; i < all->len; i++)
        g_array_sort(((struct pattern_series *)all->pdata[i])->edges, compare_edges);
    return all;
}

/* --- The sweep --- */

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
    /* For each host, the first one whose name differs from its own in digits only. */
    GArray *shapes;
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
