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

static inline bool is_for(const struct fact *fact, const char *name)
{
    /* Each key is looked up many times, and nearly every row fails on its first letter. */
    if (*fact->name != *name && *fact->name != '*')
        return false;
    size_t length = common_length(fact->name, name);
    if (fact->name[length] == '*')
        return fnmatch(fact->name + length, name + length, 0) == 0;
    return fact->name[length] == name[length];
}

const struct fact *fact_find(const struct fact *table, const char *name, Release release)
{
    for (const struct fact *fact = table; fact->name; fact++) {
        if (is_for(fact, name) && release_is_within(release, fact->releases))
            return fact;
    }
    return NULL;
}

const struct fact *fact_find_possible(const struct fact *table, const char *name, Release release)
{
    for (const struct fact *fact = table; fact->name; fact++) {
        if (is_for(fact, name) && release_overlaps(release, fact->releases))
            return fact;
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
