/*
 * The work at each start of PMIx: find the lines and the other sources, then give the winners.
 * `missing` is what the library lacks, or NULL. It stops only a process that has a value to give.
 */
#pragma once

#include "pmix/libpmix.h"
#include "prrte.h"

/* The library must live on. */
void start_in_prrte(const struct libpmix *pmix, const char *missing, const Prrte *prrte);
/* The lines are those that the Open MPI plug-in has left. */
void start_in_rank(const struct libpmix *pmix, const char *missing, const GPtrArray *lines);
