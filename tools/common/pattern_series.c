#include "pattern_series.h"

#include "host_pattern.h"
#include "index_list.h"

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

GPtrArray *pattern_series_find(const GArray *patterns, GArray *single)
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
