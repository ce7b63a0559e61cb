/* Text in a value that a shell or a template was meant to replace. */
#pragma once

#include "context.h"

/* Returns false after reporting one. */
bool check_leftovers(Lint *lint, const Assignment *assignment);
