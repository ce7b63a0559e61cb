/* Values that list components, or a bandwidth or latency for each interface. */
#pragma once

#include "context.h"

void check_lists(Lint *lint, const Assignment *assignment);
