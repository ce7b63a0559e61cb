/* Lines that lose to the override file or to their own section, and old names to replace. */
#pragma once

#include "context.h"

void check_override(Lint *lint, const Assignment *assignment);
void check_duplicates(Lint *lint, const struct section *section);
void offer_synonym_fixes(Lint *lint);
