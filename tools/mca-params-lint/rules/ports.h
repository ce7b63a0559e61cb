/* The launcher's lists of ports, and who else on a host wants those ports. */
#pragma once

#include "transport_group.h"

/* For a line that sets such a list. */
void check_port_list(Lint *lint, const Assignment *assignment);
void check_port_conflicts(const struct group_check *check);
