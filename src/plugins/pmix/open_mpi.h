/* The Open MPI that a PRRTE serves. Its ranks and its launcher must read the same INI files. */
#pragma once

#include "process/setup.h"
#include "prrte.h"

struct open_mpi {
    char *version;
    char *sysconfdir;
    char *datadir;
    /* The environment that a rank would start with, as far as Open MPI's parameters go. */
    Environment *for_ranks;
    Setup setup;
};

/* The environment must hold the variables of PRRTE's flags. */
struct open_mpi *open_mpi_find(const Prrte *prrte, const Environment *environment, bool reads_home);
void open_mpi_free(struct open_mpi *open_mpi);

/*
 * Sets variables that tell the daemons what they cannot see over ssh: which Open MPI this is, and
 * the user's choice of files and host name. They reach no rank.
 */
void open_mpi_tell_daemons(const struct open_mpi *open_mpi, const Prrte *prrte);

/* For an mpirun that no other host can reach. PRRTE 5 would wait for its daemons for ever. */
void tell_daemons_not_to_call(void);
bool daemon_cannot_call(const Environment *environment);

typedef struct open_mpi OpenMpi;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenMpi, open_mpi_free)
