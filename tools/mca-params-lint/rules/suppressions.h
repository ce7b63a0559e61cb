/* Comments that allow a rule on a line. */
#pragma once

#include "context.h"

void apply_suppressions(Lint *lint);
