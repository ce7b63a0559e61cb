/* Finds the patterns that differ only in one bracket of numbers, as n[1-50] and n[20-70] do. */
#pragma once

#include <glib.h>

/* From this number on, one of a pattern's ranges begins (+1) or has ended (-1). */
struct range_edge {
    guint64 number;
    guint pattern;
    int change;
};

/* The ranges of such patterns that have one width. */
struct pattern_series {
    char *hull; /* a pattern with every number of that width in the bracket */
    /* Where the number stands in a name that the hull matches. */
    size_t offset;
    unsigned width;
    GArray *edges; /* ascending */
};

/*
 * Takes checked patterns (struct span), and appends the indexes of those that are in no series.
 * Returns an array that owns its struct pattern_series.
 */
GPtrArray *pattern_series_find(const GArray *patterns, GArray *single);
