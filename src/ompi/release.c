#include "release.h"

#include <fnmatch.h>
#include <glib.h>
#include <stdlib.h>

enum {
    PART_LIMIT = 1000
};

Release release_of(const char *version)
{
    Release release = {0, 0};
    const char *rest = version ? version : "";
    for (int part = 0; part < 3; part++) {
        bool is_given = g_ascii_isdigit(*rest);
        char *end = (char *)rest;
        unsigned long number = is_given ? strtoul(rest, &end, 10) : 0;
        number = MIN(number, PART_LIMIT - 1);
        release.first = release.first * PART_LIMIT + (uint32_t)number;
        release.last = release.last * PART_LIMIT + (is_given ? (uint32_t)number : PART_LIMIT - 1);
        rest = is_given && *end == '.' ? end + 1 : "";
    }
    return release;
}

Release release_union(Release one, Release other)
{
    return (Release){MIN(one.first, other.first), MAX(one.last, other.last)};
}

static size_t common_length(const char *one, const char *other)
{
    size_t length = 0;
    while (one[length] && one[length] == other[length])
        length++;
    return length;
}

/* The first row from this one on that is for the name, or else the end of the table. */
static const struct fact *next_row_for(const struct fact *row, const char *name)
{
    while (row->name) {
        size_t length = common_length(row->name, name);
        if (row->name[length] == '*' ? fnmatch(row->name + length, name + length, 0) == 0
                                     : row->name[length] == name[length])
            break;
        bool skips = row->name[length] != '*' && length < G_N_ELEMENTS(row->rows_alike);
        row += skips ? row->rows_alike[length] : 1;
    }
    return row;
}

const struct fact *fact_find(const struct fact *table, const char *name, Release release)
{
    for (const struct fact *row = table; (row = next_row_for(row, name))->name; row++) {
        if (release_is_within(release, row->releases))
            return row;
    }
    return NULL;
}

const struct fact *fact_find_possible(const struct fact *table, const char *name, Release release)
{
    for (const struct fact *row = table; (row = next_row_for(row, name))->name; row++) {
        if (release_overlaps(release, row->releases))
            return row;
    }
    return NULL;
}

size_t family_length(const struct fact *families, const char *name)
{
    for (const struct fact *family = families; family->name; family++) {
        size_t length = common_length(family->name, name);
        if (!family->name[length] && (!name[length] || name[length] == '_'))
            return length;
    }
    return 0;
}
