/* Finds the patterns that match a host, through a trie of strings that their names must contain. */
#include "indexes.h"
#include "patterns.h"

/* --- The substrings that a matching name must contain --- */

/* Brackets are spelt out while that gives no more strings than this. */
enum {
    SPELT_OUT_MAX = 16
};

static GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static char *padded(guint64 number, unsigned width)
{
    char *text = g_strnfill(width, '0');
    for (; number; number /= 10)
        text[--width] = (char)('0' + number % 10);
    return text;
}

/* Every text that the token can match, or NULL if there are more than so many. */
static GPtrArray *spell_out(struct token token, guint most)
{
    g_autoptr(GPtrArray) texts = strings_new();
    if (token.kind == TOKEN_LITERAL) {
        size_t length = MIN(span_length(token.text), HOST_NAME_BYTES_MAX + 1);
        g_ptr_array_add(texts, g_ascii_strdown(token.text.start, (gssize)length));
    } else if (token.kind == TOKEN_NUMBERS) {
        for (struct number_range range, fixed; numbers_next_range(&token.text, &range);) {
            if (texts->len + (range.high - range.low) >= most)
                return NULL;
            while (number_range_take_fixed(&range, &fixed)) {
                for (guint64 number = fixed.low; number <= fixed.high; number++)
                    g_ptr_array_add(texts, padded(number, fixed.width));
            }
        }
    } else if (token.kind == TOKEN_CLASS) {
        for (int c = ' '; c <= '~'; c++) {
            if (class_contains(token.text, (char)c))
                g_ptr_array_add(texts, g_strnfill(1, (char)c));
        }
    }
    return texts->len > 0 && texts->len <= most ? g_steal_pointer(&texts) : NULL;
}

/* For each range, the digits that all of its numbers start with. */
static GPtrArray *leading_digits(struct span numbers)
{
    GPtrArray *texts = strings_new();
    for (struct number_range range, fixed; numbers_next_range(&numbers, &range);) {
        while (number_range_take_fixed(&range, &fixed)) {
            for (; fixed.low != fixed.high; fixed.width--) {
                fixed.low /= 10;
                fixed.high /= 10;
            }
            g_ptr_array_add(texts, padded(fixed.low, fixed.width));
        }
    }
    return texts;
}

/* Joins each start with each end, and frees both arrays. */
static GPtrArray *combine(GPtrArray *starts, GPtrArray *ends)
{
    GPtrArray *texts = strings_new();
    for (guint i = 0; i < starts->len; i++) {
        for (guint j = 0; j < ends->len; j++)
            g_ptr_array_add(texts, g_strconcat(starts->pdata[i], ends->pdata[j], NULL));
    }
    g_ptr_array_unref(starts);
    g_ptr_array_unref(ends);
    return texts;
}

/* Spells out tokens up to and with the first that is too wide. */
static GPtrArray *take_run(struct span *pattern)
{
    GPtrArray *substrings = strings_new();
    g_ptr_array_add(substrings, g_strdup(""));
    struct token token;
    while (strlen(substrings->pdata[0]) <= HOST_NAME_BYTES_MAX &&
           pattern_next_token(pattern, &token)) {
        GPtrArray *texts = spell_out(token, SPELT_OUT_MAX / substrings->len);
        if (!texts)
            return token.kind == TOKEN_NUMBERS ? combine(substrings, leading_digits(token.text))
                                               : substrings;
        substrings = combine(substrings, texts);
    }
    return substrings;
}

/*
 * Returns one or more choices, each an array of lower-case strings. Whichever is chosen, a name
 * that matches the pattern contains one of its strings. A string may be empty.
 */
static GPtrArray *required_substrings(struct span pattern)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (!span_is_empty(pattern) && choices->len <= HOST_NAME_BYTES_MAX) {
        GPtrArray *substrings = take_run(&pattern);
        bool says_nothing = substrings->len == 1 && !*(char *)substrings->pdata[0];
        if (says_nothing && (choices->len > 0 || !span_is_empty(pattern)))
            g_ptr_array_unref(substrings);
        else
            g_ptr_array_add(choices, substrings);
    }
    return choices;
}

/* --- The trie --- */

/* Links are indexes into the arrays; 0 is the root or a dummy, and means none. */
struct node {
    guint child;
    guint sibling;
    guint entry;
    char character;
};

struct entry {
    guint pattern;
    guint next;
};

struct candidate {
    struct matcher matcher;
    guint last_tried;
};

struct pattern_index {
    GArray *nodes;
    GArray *entries;
    GArray *candidates;
    guint attempt;
};

static struct node *node_at(const struct pattern_index *index, guint node)
{
    return &g_array_index(index->nodes, struct node, node);
}

static guint find_child(const struct pattern_index *index, guint parent, char character)
{
    guint child = node_at(index, parent)->child;
    while (child && node_at(index, child)->character != character)
        child = node_at(index, child)->sibling;
    return child;
}

static void index_under(struct pattern_index *index, const char *substring, guint pattern)
{
    guint node = 0;
    for (; *substring; substring++) {
        guint child = find_child(index, node, *substring);
        if (!child) {
            struct node fresh = {.sibling = node_at(index, node)->child, .character = *substring};
            child = node_at(index, node)->child = index->nodes->len;
            g_array_append_val(index->nodes, fresh);
        }
        node = child;
    }
    struct entry entry = {pattern, node_at(index, node)->entry};
    if (entry.next && g_array_index(index->entries, struct entry, entry.next).pattern == pattern)
        return;
    node_at(index, node)->entry = index->entries->len;
    g_array_append_val(index->entries, entry);
}

/* Counts by hash: a collision costs a poorer choice at most. */
static guint popularity(GHashTable *counts, const GPtrArray *substrings, guint increment)
{
    guint most = 0;
    for (guint i = 0; i < substrings->len; i++) {
        void *key = GUINT_TO_POINTER(g_str_hash(substrings->pdata[i]));
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + increment;
        if (increment)
            g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
        most = MAX(most, *(char *)substrings->pdata[i] ? count : G_MAXUINT);
    }
    return most;
}

/* The substrings that the fewest other patterns share; of equals, the longer ones. */
static const GPtrArray *rarest(GHashTable *counts, const GPtrArray *choices)
{
    const GPtrArray *best = choices->pdata[0];
    guint best_count = popularity(counts, best, 0);
    for (guint i = 1; i < choices->len; i++) {
        const GPtrArray *substrings = choices->pdata[i];
        guint count = popularity(counts, substrings, 0);
        if (count < best_count ||
            (count == best_count && strlen(substrings->pdata[0]) > strlen(best->pdata[0]))) {
            best = substrings;
            best_count = count;
        }
    }
    return best;
}

static void index_pattern(struct pattern_index *index, const GPtrArray *substrings, guint pattern)
{
    for (guint i = 0; i < substrings->len; i++)
        index_under(index, substrings->pdata[i], pattern);
}

static void clear_candidate(void *candidate)
{
    matcher_clear(&((struct candidate *)candidate)->matcher);
}

struct pattern_index *pattern_index_new(const GArray *patterns)
{
    struct pattern_index *index = g_new0(struct pattern_index, 1);
    index->nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct node)), 1);
    index->entries = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct entry)), 1);
    index->candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_array_set_clear_func(index->candidates, clear_candidate);

    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) undecided = index_list_new();
    for (guint i = 0; i < patterns->len; i++) {
        struct candidate candidate = {.matcher.pattern = g_array_index(patterns, struct span, i)};
        g_array_append_val(index->candidates, candidate);
        g_autoptr(GPtrArray) choices = required_substrings(candidate.matcher.pattern);
        if (choices->len == 1) {
            index_pattern(index, choices->pdata[0], i);
            continue;
        }
        g_array_append_val(undecided, i);
        for (guint j = 0; j < choices->len; j++)
            popularity(counts, choices->pdata[j], 1);
    }
    for (guint i = 0; i < undecided->len; i++) {
        guint pattern = index_at(undecided, i);
        g_autoptr(GPtrArray) choices =
            required_substrings(g_array_index(patterns, struct span, pattern));
        index_pattern(index, rarest(counts, choices), pattern);
    }
    return index;
}

void pattern_index_free(struct pattern_index *index)
{
    g_array_unref(index->nodes);
    g_array_unref(index->entries);
    g_array_unref(index->candidates);
    g_free(index);
}

static void try_node(struct pattern_index *index, guint node, const struct host_name *host,
                     GArray *matches)
{
    for (guint next = node_at(index, node)->entry; next;) {
        const struct entry *entry = &g_array_index(index->entries, struct entry, next);
        struct candidate *candidate =
            &g_array_index(index->candidates, struct candidate, entry->pattern);
        if (candidate->last_tried != index->attempt && matcher_matches(&candidate->matcher, host))
            g_array_append_val(matches, entry->pattern);
        candidate->last_tried = index->attempt;
        next = entry->next;
    }
}

void pattern_index_match(struct pattern_index *index, const struct host_name *host, GArray *matches)
{
    index->attempt++;
    try_node(index, 0, host, matches);
    for (const char *start = host->text; *start; start++) {
        guint node = 0;
        for (const char *p = start; *p && (node = find_child(index, node, *p)); p++)
            try_node(index, node, host, matches);
    }
    index_list_sort(matches);
}
