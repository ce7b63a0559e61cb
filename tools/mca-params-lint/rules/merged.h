/* What a host's list of BTLs lacks, and what its exclude list lets in. */
#pragma once

#include "transport_reach.h"

extern const struct reach_words btl_words;

void check_btls(const struct group_check *check, struct mutual_reach *btls);
