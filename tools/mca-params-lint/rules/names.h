/* Is this key a parameter, and can this file set it? */
#pragma once

#include "context.h"

/* Returns whether the value is worth checking. */
bool check_name(Lint *lint, const Assignment *assignment);
