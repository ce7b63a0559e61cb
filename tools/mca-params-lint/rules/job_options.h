/* The defaults for how 5.0's mpirun runs a job: `rtos`, and the switches of `state`. */
#pragma once

#include "transport_group.h"

/* For a line that sets `rtos`. */
void check_runtime_options(Lint *lint, const Assignment *assignment);
void check_error_notices(const struct group_check *check);
