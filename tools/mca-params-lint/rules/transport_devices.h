/* The lists that name interfaces or RDMA devices: their form, and whether a host has what they
 * name. */
#pragma once

#include "transport_group.h"

/* The name is the parameter's one name. */
void check_device_list(Lint *lint, const Assignment *assignment, const char *name);

/* Reports the blanks that a variable's value has beside its commas and at its ends, with a fix. */
void check_blanks(Lint *lint, const Assignment *assignment, enum rule_id rule);

/* Holds a list that wins against the group's hardware. */
void check_listed_devices(const struct group_check *check, const struct setting *setting,
                          const char *name);
