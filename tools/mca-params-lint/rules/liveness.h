/* Lines that take effect on no host. */
#pragma once

#include "context.h"

/* For a cluster that takes neither the version nor the user's statements for known. */
void check_liveness(Lint *lint);
