/* Does Open MPI read this value as it was meant? */
#pragma once

#include "context.h"

void check_value(Lint *lint, const Assignment *assignment);
