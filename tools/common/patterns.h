/* Matches many patterns against many hosts, and lists the names that a pattern stands for. */
#pragma once

#include "host_match.h"
#include "host_set.h"

/* The names that a checked pattern stands for, by number, so that none need be stored. Wildcards
 * stand for themselves: '?' once and '*' as a long run. No literal can match those, so such a name
 * is matched only by patterns that cover whatever the wildcard could be. */
struct pattern_names;

struct pattern_names *pattern_names_new(struct span pattern);
void pattern_names_free(struct pattern_names *names);

/* Saturates at G_MAXUINT64. */
guint64 pattern_names_count(const struct pattern_names *names);
/* Valid until the next call. */
const GString *pattern_names_get(struct pattern_names *names, guint64 index);

typedef struct pattern_names PatternNames;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PatternNames, pattern_names_free)

/* Finds the patterns that match a host without trying them all. Each pattern is filed in a trie
 * under a few strings, one of which every matching name must contain. */
struct pattern_index;

/* The array holds checked patterns (struct span); a pattern is known by its index there. */
struct pattern_index *pattern_index_new(const GArray *patterns);
void pattern_index_free(struct pattern_index *index);

/* Appends the matching patterns (guint), in ascending order. */
void pattern_index_match(struct pattern_index *index, const struct host_name *host,
                         GArray *matches);

/* Goes from host to host, and tells which patterns begin or cease to match. Patterns that differ
 * only in one bracket of numbers cost nothing between the ends of their ranges. */
struct pattern_sweep;

/* The array holds checked patterns (struct span); a pattern is known by its index there. */
struct pattern_sweep *pattern_sweep_new(const GArray *patterns);
void pattern_sweep_free(struct pattern_sweep *sweep);

/* Appends the patterns (guint) that match this host or the one before it, but not both. */
void pattern_sweep_move(struct pattern_sweep *sweep, const char *host, GArray *flips);

/*
 * The hosts in an order in which few patterns flip. Any order gives right answers. With tags, a
 * guint for each host, equal ones stand together. The caller frees the list.
 */
GArray *pattern_sweep_order(const struct pattern_sweep *sweep, const HostSet *hosts,
                            const GArray *tags);
