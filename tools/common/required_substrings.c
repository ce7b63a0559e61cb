#include "required_substrings.h"

#include "host_pattern.h"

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

GPtrArray *required_substrings(struct span pattern)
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
