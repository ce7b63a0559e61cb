/* The networks that the TCP BTL would use on each host. */
#pragma once

#include "transport_group.h"

struct networks *networks_new(void);
void networks_see(struct networks *networks, const struct group_check *check);
/* Reports hosts with no network in common, and frees the networks. */
void networks_finish(struct networks *networks, Lint *lint);
