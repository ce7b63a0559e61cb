/* What the flags of mpirun give its ranks. */
#pragma once

#include "environment.h"

/* This process's arguments up to a "--", and an --app file's. The caller frees them. */
char **launcher_flags_read_own(void);

/* Sets the OMPI_MCA_* variables through which a rank will see the flags. */
void launcher_flags_set_for_ranks(char *const *arguments, Environment *environment);

/*
 * True after "-x PREFIXkey=value", and with a prefix also after "--mca key value", whatever the
 * option is called.
 */
bool launcher_flags_give(char *const *arguments, const char *prefix, const char *key,
                         const char *value);
