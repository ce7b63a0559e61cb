/* What the settings of mpirun, its daemons and PMIx leave of a group's addresses. */
#pragma once

#include "transport_group.h"

/* Reports a line that disables a family of addresses which the launcher or PMIx needs. */
void check_address_families(const struct group_check *check);
