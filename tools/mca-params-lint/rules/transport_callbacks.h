/* Whether each host's daemon can call back an mpirun on any other host. */
#pragma once

#include "transport_group.h"

struct callbacks *callbacks_new(void);
void callbacks_see(struct callbacks *callbacks, const struct group_check *check);
/* Reports hosts whose launchers have no network in common, and frees the callbacks. */
void callbacks_finish(struct callbacks *callbacks, Lint *lint);
