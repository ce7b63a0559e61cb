/* 4.1's mpirun gives the children of MPI_Comm_spawn each variable of a -x, and no other. */
#pragma once

#include "sources/environment.h"

/* Adds the variables that start with the prefix to those. Does nothing outside 4.1's launcher. */
void opal_forward_to_spawned(const Environment *environment, const char *prefix);
