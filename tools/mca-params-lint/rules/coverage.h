/* Listed hosts that the files do not reach, and files that set nothing. */
#pragma once

#include "context.h"

/* For a cluster that takes neither the version nor the user's statements for known. */
void check_coverage(Lint *lint);
