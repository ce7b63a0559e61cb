/* Defaults for mapping, ranking and binding that 5.0's mpirun takes one by one, but not together.
 */
#pragma once

#include "transport_group.h"

void check_placement(const struct group_check *check);
