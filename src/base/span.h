/* A piece of someone else's text. It keeps its place, so it can be reported by column. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

struct span {
    const char *start;
    const char *end;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

static inline size_t span_length(struct span span)
{
    return span.start < span.end ? (size_t)(span.end - span.start) : 0;
}

static inline bool span_is_empty(struct span span)
{
    return span.start == span.end;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static inline struct span span_trim(struct span span)
{
    while (span.start < span.end && is_blank(*span.start))
        span.start++;
    while (span.start < span.end && is_blank(span.end[-1]))
        span.end--;
    return span;
}

static inline const char *span_find(struct span span, char c)
{
    return memchr(span.start, c, span_length(span));
}

static inline char *span_dup(struct span span)
{
    return g_strndup(span.start, span_length(span));
}

static inline bool span_same(struct span a, struct span b)
{
    return span_length(a) == span_length(b) && memcmp(a.start, b.start, span_length(a)) == 0;
}

static inline bool span_equals(struct span span, const char *text)
{
    return span_same(span, span_of(text));
}

static inline bool span_has_prefix_nocase(struct span span, const char *prefix)
{
    return span_length(span) >= strlen(prefix) &&
           g_ascii_strncasecmp(span.start, prefix, strlen(prefix)) == 0;
}

/* Moves past the prefix if it is there. */
static inline bool span_skip_nocase(struct span *span, const char *prefix)
{
    if (!span_has_prefix_nocase(*span, prefix))
        return false;
    span->start += strlen(prefix);
    return true;
}

/* Takes the next piece, trimmed and maybe empty. The last piece leaves rest->start NULL. */
static inline bool span_split(struct span *rest, char separator, struct span *piece)
{
    if (!rest->start)
        return false;
    const char *end = span_find(*rest, separator);
    *piece = span_trim((struct span){rest->start, end ? end : rest->end});
    rest->start = end ? end + 1 : NULL;
    return true;
}

/* Takes the next run of bytes without white space. */
static inline struct span span_take_word(struct span *rest)
{
    *rest = span_trim(*rest);
    struct span word = {rest->start, rest->start};
    while (word.end < rest->end && !is_blank(*word.end))
        word.end++;
    *rest = span_trim((struct span){word.end, rest->end});
    return word;
}

static inline struct span span_take_digits(struct span *rest)
{
    struct span digits = {rest->start, rest->start};
    while (digits.end < rest->end && g_ascii_isdigit(*digits.end))
        digits.end++;
    rest->start = digits.end;
    return digits;
}

/* For up to 19 digits. */
static inline guint64 span_to_number(struct span digits)
{
    guint64 number = 0;
    for (const char *p = digits.start; p < digits.end; p++)
        number = number * 10 + (guint64)(*p - '0');
    return number;
}

/* False for an empty span. */
static inline bool span_is_made_of(struct span text, const char *characters)
{
    const char *p = text.start;
    while (p < text.end && is_one_of(*p, characters))
        p++;
    return p == text.end && !span_is_empty(text);
}
