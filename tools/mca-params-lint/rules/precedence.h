/* Lines that the override file masks, and old names that --fix may replace. */
#pragma once

#include "context.h"

void check_override(Lint *lint, const Assignment *assignment);
void offer_synonym_fixes(Lint *lint);
