/* Which parameters a rank never acts on. */
#pragma once

#include "versions.h"

/* True if only the value in mpirun and its daemons counts. Takes any spelling. */
bool only_daemons_read(const char *key, enum ompi_series series);
