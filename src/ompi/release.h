/* Looks up what releases.txt says of a release. No other code compares versions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * One release of Open MPI, PRRTE or PMIx, or the range in which an unknown one lies. A fact holds
 * for a range only if it holds for each release in it.
 */
typedef struct {
    uint32_t first;
    uint32_t last;
} Release;

#define ANY_RELEASE ((Release){0, 999999999})

/* One row of a table. A table ends with a NULL name. */
struct fact {
    const char *name;
    const char *value; /* "" if the row has none */
    Release releases;
    /* At N, how many rows from this one on start with its first N + 1 characters. A name that
     * differs from this row's there differs from them all, so a search skips them. */
    uint8_t rows_alike[8];
};

#include "release_tables.h"

/* "5.0.8" and "5.0.8amzn1" are one release, "5" is the range of all 5.x, and
 * NULL is ANY_RELEASE. */
Release release_of(const char *version);

/* The smallest range that holds both. */
Release release_union(Release one, Release other);

static inline bool release_is_within(Release release, Release range)
{
    return range.first <= release.first && release.last <= range.last;
}

static inline bool release_overlaps(Release release, Release range)
{
    return range.first <= release.last && release.first <= range.last;
}

/* The release must be one of the project that the trait's row names. */
static inline bool release_has(Release release, enum trait trait)
{
    return release_is_within(release, facts_traits[trait].releases);
}

static inline bool release_may_have(Release release, enum trait trait)
{
    return release_overlaps(release, facts_traits[trait].releases);
}

/* For code that knows the trait, but not the version: the PMIx plug-in runs only beside PRRTE. */
static inline Release releases_with(enum trait trait)
{
    return facts_traits[trait].releases;
}

/* The first row for the name that is sure to hold, or NULL. */
const struct fact *fact_find(const struct fact *table, const char *name, Release release);
/* The first row for the name that holds in any release of the range, or NULL. */
const struct fact *fact_find_possible(const struct fact *table, const char *name, Release release);

/* For a table of families: the length of the one that holds the name, or 0. */
size_t family_length(const struct fact *families, const char *name);
