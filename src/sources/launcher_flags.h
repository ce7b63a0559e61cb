/* What the flags of mpirun give its ranks. The arguments come from launcher_words.h. */
#pragma once

#include "environment.h"

/* Sets the OMPI_MCA_* variables through which a rank will see the flags. */
void launcher_flags_set_for_ranks(char *const *arguments, Environment *environment);

/*
 * True after "-x PREFIXkey=value", and with a prefix also after "--mca key value", whatever the
 * option is called.
 */
bool launcher_flags_give(char *const *arguments, const char *prefix, const char *key,
                         const char *value);
