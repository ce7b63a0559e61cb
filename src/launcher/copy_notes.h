/*
 * A launcher hands the values of the system's flat files on as variables and flags, just as it
 * does the user's. These notes travel with them, and mpirun_copies.h reads them on the other hosts.
 */
#pragma once

#include "sources/setup.h"

/* For PRRTE's and PMIx's keys. */
void note_launcher_copies(const OtherSources *launcher_sources, char *const *arguments);
/* Withdraws the note on such a key, if it has one. */
void note_no_copy(const char *key);

/* For the file that mpirun copies under OMPIHOME. The environment must hold the user's flags. */
void note_open_mpi_copies(const Setup *setup, const Environment *for_ranks);
