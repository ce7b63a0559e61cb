#include "suggest.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST = 96
};

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Edits, a swap of neighbours being one. Gives up once there are more than the limit. */
static size_t distance(const char *a, const char *b, size_t limit)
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

const char *suggest(const char *typo, const GPtrArray *names, gssize *budget)
{
    size_t length = strnlen(typo, LONGEST);
    size_t limit = CLAMP(length / 3, 1, 4);
    const char *best = NULL;
    for (guint i = 0; length < LONGEST && i<names->len && * budget> 0; i++, --*budget) {
        size_t edits = distance(typo, names->pdata[i], limit);
        if (edits > limit || strcmp(typo, names->pdata[i]) == 0)
            continue;
        best = names->pdata[i];
        if (edits == 0)
            break;
        limit = edits - 1;
    }
    return best;
}

static bool has_one_more_word(const char *name, const char *typo)
{
    size_t same = 0;
    for (size_t i = 0; name[i] && name[i] == typo[i]; i++)
        same = name[i] == '_' ? i + 1 : same;
    const char *after_word = strchr(name + same, '_');
    if (after_word && strcmp(after_word + 1, typo + same) == 0)
        return true;
    return g_str_has_prefix(name, typo) && strrchr(name, '_') == name + strlen(typo);
}

const char *suggest_with_one_more_word(const char *typo, const GPtrArray *names, gssize *budget)
{
    const char *best = NULL;
    for (guint i = 0; i < names->len && 0 < *budget; i++, --*budget) {
        const char *name = names->pdata[i];
        if (has_one_more_word(name, typo) && (!best || strlen(name) < strlen(best)))
            best = name;
    }
    return best;
}
