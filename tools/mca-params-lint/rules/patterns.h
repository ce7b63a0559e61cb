/* Host patterns that do not mean what they seem to. */
#pragma once

#include "context.h"

/* For a pattern on that line. Returns false, after a finding, if it was not meant as a name. */
bool check_pattern(Lint *lint, struct location line, const struct term *term, bool stands_alone);
