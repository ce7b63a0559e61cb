/*
 * Goes from host to host, and tells which patterns begin or cease to match. Patterns that differ
 * only in one bracket of numbers cost nothing between the ends of their ranges.
 */
#pragma once

#include "host_set.h"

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
