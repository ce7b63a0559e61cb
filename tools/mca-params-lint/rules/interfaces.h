/* A host's include and exclude lists, held against its bandwidths. */
#pragma once

#include "transport_group.h"

/* Holds bandwidths and latencies against the interfaces that are in use. */
struct link_values *link_values_new(void);
void link_values_free(struct link_values *values);
/* Says that a parameter has a new winner, or none, from this group on. Borrows the name. */
void link_values_change(struct link_values *values, const char *name, const struct setting *winner);
void link_values_check(struct link_values *values, const struct group_check *check);
