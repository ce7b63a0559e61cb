/* What a host's list of BTLs lacks, and what its exclude list lets in. */
#pragma once

#include "transport_group.h"

void check_btls(const struct group_check *check);
