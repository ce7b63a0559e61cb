/* Whether each host's daemon can call back an mpirun on any other host. */
#pragma once

#include "transport_group.h"

void check_callbacks(const struct group_check *check);
