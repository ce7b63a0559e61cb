/* The plug-in's work at each start of PMIx: find the lines and the other sources, then give the
 * winners. */
#pragma once

#include "pmix/libpmix.h"

/* Fills in the library that holds the caller's address, unless there is nothing to do. */
void launcher_start(struct libpmix *pmix, const void *caller);
