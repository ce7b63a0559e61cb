/*
 * A launcher hands the values of the system's flat files on as variables and flags, just as it
 * does the user's. These notes travel with them, and mpirun_copies.h reads them on the other hosts.
 */
#pragma once

#include "sources/launcher_words.h"
#include "sources/setup.h"

/* For PRRTE's and PMIx's keys. */
void note_launcher_copies(const OtherSources *launcher_sources, const LauncherFlags *flags);
/* Withdraws the note on such a key, if it has one. */
void note_no_copy(const char *key);

/* For Open MPI's keys in PMIx's files, and for the file that mpirun copies under OMPIHOME. */
void note_open_mpi_copies(const struct ompi_build *build, const OtherSources *in_pmix_files,
                          const LauncherFlags *flags);
