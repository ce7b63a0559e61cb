/* Environment variables, with "env." and without. */
#pragma once

#include "context.h"

void check_variable(Lint *lint, const Assignment *assignment, const char *name);
bool check_bare_variable(Lint *lint, const Assignment *assignment, bool is_unknown);
