/* Bandwidth and latency lists from the command line, the environment and flat files. */
#pragma once

#include "delivery.h"

/* Turns each list that won its key into the single values that Open MPI can read. */
void rival_lists_expand(struct delivery *delivery);
