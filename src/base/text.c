#include "text.h"

#include <stdio.h>

enum {
    EXCERPT_BYTES = 80
};

/* The length of the printable character at the start of the text, or 0. */
static size_t printable_length(struct span text)
{
    if (g_ascii_isprint(*text.start) || *text.start == '\t')
        return 1;
    gunichar c = g_utf8_get_char_validated(text.start, (gssize)span_length(text));
    if (!g_unichar_validate(c) || g_unichar_iscntrl(c) || g_unichar_type(c) == G_UNICODE_FORMAT)
        return 0;
    return (size_t)g_unichar_to_utf8(c, NULL);
}

void printable_append(GString *out, struct span text)
{
    while (!span_is_empty(text)) {
        size_t length = printable_length(text);
        if (length)
            g_string_append_len(out, text.start, (gssize)length);
        else
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text.start);
        text.start += MAX(length, 1);
    }
}

char *printable(const char *text)
{
    GString *out = g_string_new(NULL);
    printable_append(out, span_of(text));
    return g_string_free(out, FALSE);
}

struct excerpt excerpt_of(struct span text)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool clipped = span_length(text) > EXCERPT_BYTES;
    printable_append(out,
                     (struct span){text.start, clipped ? text.start + EXCERPT_BYTES : text.end});
    if (clipped)
        g_string_append(out, "...");

    struct excerpt excerpt;
    g_strlcpy(excerpt.text, out->str, sizeof excerpt.text);
    return excerpt;
}

void print_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fputs(text, stderr);
}

enum {
    LONGEST = 96
};

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

size_t edit_distance(const char *a, const char *b, size_t limit)
{
    size_t a_length = strlen(a);
    size_t b_length = strnlen(b, LONGEST);
    if (b_length == LONGEST || MAX(a_length, b_length) - MIN(a_length, b_length) > limit)
        return limit + 1;

    size_t rows[3][LONGEST] = {0};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        size_t best = row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(row[j], above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
            best = MIN(best, row[j]);
        }
        if (best > limit)
            return limit + 1;
    }
    return rows[a_length % 3][b_length];
}

size_t edits_allowed(size_t length)
{
    return CLAMP(length / 3, 1, 4);
}

const char *suggest(const char *typo, const GPtrArray *names, gssize *budget)
{
    size_t length = strnlen(typo, LONGEST);
    size_t limit = edits_allowed(length);
    const char *best = NULL;
    for (guint i = 0; length < LONGEST && i<names->len && * budget> 0; i++, --*budget) {
        size_t edits = edit_distance(typo, names->pdata[i], limit);
        if (edits > limit || strcmp(typo, names->pdata[i]) == 0)
            continue;
        best = names->pdata[i];
        if (edits == 0)
            break;
        limit = edits - 1;
    }
    return best;
}

const char *lasting_string(const char *text)
{
    static GStringChunk *strings;
    if (!strings)
        strings = g_string_chunk_new(128);
    return text ? g_string_chunk_insert_const(strings, text) : NULL;
}

bool has_one_more_word(const char *longer, const char *shorter)
{
    size_t same = 0;
    for (size_t i = 0; longer[i] && longer[i] == shorter[i]; i++)
        same = longer[i] == '_' ? i + 1 : same;
    const char *after_word = strchr(longer + same, '_');
    return after_word && strcmp(after_word + 1, shorter + same) == 0;
}
