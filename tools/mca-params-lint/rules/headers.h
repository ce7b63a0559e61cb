/* Headers, groups and single terms that reach no host. */
#pragma once

#include "context.h"

/* For a cluster that takes neither the version nor the user's statements for known. */
void check_headers(Lint *lint);
