/*
 * Finds the patterns that match a host without trying them all. Each pattern is filed in a trie
 * under a few strings, one of which every matching name must contain.
 */
#pragma once

#include "host_match.h"

struct pattern_index;

/* The array holds checked patterns (struct span); a pattern is known by its index there. */
struct pattern_index *pattern_index_new(const GArray *patterns);
void pattern_index_free(struct pattern_index *index);

/* Appends the matching patterns (guint), in ascending order. */
void pattern_index_match(struct pattern_index *index, const struct host_name *host,
                         GArray *matches);
