/* 4.1's mpirun gives the children of MPI_Comm_spawn each variable of a -x, and no other. */
#pragma once

#include "sources/environment.h"

/* Has it give them those that start with the prefix too. Does nothing in any other program. */
void opal_forward_to_spawned(const Environment *environment, const char *prefix);
