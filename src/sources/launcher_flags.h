/*
 * What the flags of mpirun give its ranks. `program` is a program's number, WHOLE_JOB for the flags
 * that hold for each, or ANY_PROGRAM for all flags.
 */
#pragma once

#include "environment.h"
#include "launcher_words.h"

/* Sets the OMPI_MCA_* variables through which a rank will see the flags. */
void launcher_flags_set_for_ranks(const LauncherFlags *flags, int program,
                                  Environment *environment);

/* True after "--mca key value", whatever the option is called. */
bool launcher_flags_have_value(const LauncherFlags *flags, int program, const char *key,
                               const char *value);
/* True after "-x NAME=value". */
bool launcher_flags_have_export(const LauncherFlags *flags, int program, const char *name,
                                const char *value);
