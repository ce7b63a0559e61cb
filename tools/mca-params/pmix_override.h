/*
 * PMIx's override file binds the daemons, but not the ranks of mpirun. Those get the files' values
 * as variables, and the override file's only for a key that no other source has set.
 */
#pragma once

#include "model/levels.h"

/* Makes the value that such a rank gets the winner, and the override file's its highest loser. */
void yield_pmix_override(struct decision *decision, Release release);
