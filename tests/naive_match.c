#include "naive_match.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

static bool in_class(const char *class, const char *end, char c)
{
    bool negated = *class == '!' || *class == '^';
    for (const char *p = class + negated; p < end; p++) {
        bool is_range = p + 2 < end && p[1] == '-';
        if (is_range ? c >= p[0] && c <= p[2] : c == *p)
            return !negated;
        p += is_range ? 2 : 0;
    }
    return negated && c != '*' && c != '?';
}

/* The text is a number of the list if printing that number as the item says gives the text. */
static bool in_numbers(const char *list, const char *end, const char *text)
{
    g_autofree char *copy = g_strndup(list, (gsize)(end - list));
    g_auto(GStrv) items = g_strsplit(copy, ",", -1);
    unsigned long long number = strtoull(text, NULL, 10);
    for (char **item = items; *item; item++) {
        const char *low = g_strstrip(*item);
        const char *high = strchr(low, '-') ? strchr(low, '-') + 1 : low;
        g_autofree char *printed =
            g_strdup_printf("%0*llu", (int)strspn(low, "0123456789"), number);
        if (strcmp(printed, text) == 0 && number >= strtoull(low, NULL, 10) &&
            number <= strtoull(high, NULL, 10))
            return true;
    }
    return false;
}

static bool token_matches(const char *token, const char *end, const char *text)
{
    if (*token == '*')
        return true;
    if (*token != '[')
        return strlen(text) == 1 && (*token == '?' || *token == *text);
    if (token + 1 + strspn(token + 1, "0123456789,- \t") == end - 1)
        return in_numbers(token + 1, end - 1, text);
    return strlen(text) == 1 && in_class(token + 1, end - 1, *text);
}

static bool matches_whole(const char *pattern, const char *name, size_t length)
{
    g_autofree bool *reached = g_new0(bool, length + 1);
    reached[0] = true;
    for (const char *token = pattern; *token;) {
        const char *end = *token == '[' ? strchr(token, ']') + 1 : token + 1;
        for (size_t to = length + 1; to-- > 0;) {
            bool reaches = false;
            for (size_t from = 0; from <= to && !reaches; from++) {
                g_autofree char *text = reached[from] ? g_strndup(name + from, to - from) : NULL;
                reaches = text && token_matches(token, end, text);
            }
            reached[to] = reaches;
        }
        token = end;
    }
    return reached[length];
}

bool naive_matches(const char *pattern, const char *host)
{
    g_autofree char *lower_pattern = g_ascii_strdown(pattern, -1);
    g_autofree char *name = g_ascii_strdown(host, -1);
    return matches_whole(lower_pattern, name, strlen(name)) ||
           matches_whole(lower_pattern, name, strcspn(name, "."));
}
