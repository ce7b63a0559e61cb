/* Environment variables, with "env." and without. */
#pragma once

#include "context.h"

void check_variable(Lint *lint, const Assignment *assignment, const char *name);
/* Hints at the key to write for the name in a variable, or at the one that seems to be meant. */
void hint_at_key(Lint *lint, struct finding *finding, const char *name);
bool check_bare_variable(Lint *lint, const Assignment *assignment, bool is_unknown);

void check_variable_spelling(Lint *lint, const Assignment *assignment, const char *name);
