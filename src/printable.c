#include "printable.h"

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
