/* A host's include and exclude lists, held against its bandwidths and latencies. */
#pragma once

#include "transport_group.h"

/* For a per-interface value that wins. */
void check_link_value(const struct group_check *check, const struct setting *setting,
                      const char *name);
