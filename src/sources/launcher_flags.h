/* What the flags of mpirun give its ranks. */
#pragma once

#include "environment.h"

/* This process's arguments, up to a "--". The caller frees them with g_strfreev(). */
char **launcher_flags_read_own(void);

/* Sets the OMPI_MCA_* variables through which a rank will see the flags. */
void launcher_flags_set_for_ranks(char *const *arguments, Environment *environment);
