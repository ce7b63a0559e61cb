/* What the sources other than INI files set for PRRTE and PMIx, from Open MPI 5.0 on. */
#pragma once

#include "setup.h"

#define PMIX_SYSTEM_NAME "pmix-mca-params.conf"
#define PMIX_OVERRIDE_NAME "pmix-mca-params-override.conf"

/* Which files a process reads. It borrows its pointers, and each may be NULL. */
struct launcher_files {
    const char *prrte_sysconfdir; /* NULL in a rank, which reads none of PRRTE's files */
    const char *pmix_listed;      /* PMIx's mca_base_param_files */
    const char *pmix_override;    /* PMIx's system file is beside it */
    bool takes_open_mpis_sources; /* OMPI_MCA_* and Open MPI's files, as mpirun did up to 5.0.5 */
    /* If given, it gets the other keys of PMIx's files, which mpirun hands to Open MPI's ranks. */
    OtherSources *for_open_mpi;
};

/*
 * Adds the files' values, and the PRTE_MCA_* and PMIX_MCA_* variables. The environment must not
 * hold PRRTE's copies of its own files yet.
 */
void launcher_sources_add(OtherSources *sources, const struct launcher_files *files,
                          const Environment *environment);

/* Adds PMIx's keys in the user's OMPI_MCA_* and Open MPI file, which every rank gets. */
void launcher_sources_add_for_ranks(OtherSources *sources, const Environment *environment);

/* For a rank of mpirun: adds the user's PMIx file, where its values may not have arrived. */
void launcher_sources_add_overwritten(OtherSources *sources, const Environment *environment);

/* For a tool: what mpirun would find, if this Open MPI has its own PRRTE and PMIx. */
void launcher_sources_predict(OtherSources *sources, const struct ompi_build *build,
                              const Environment *environment);

/* What a rank finds. mpirun sends it the values for PMIx, but not those for PRRTE. */
void launcher_sources_predict_in_rank(OtherSources *sources, const struct ompi_build *build,
                                      const Environment *environment);

/*
 * For a tool: from 5.0 on, the keys of PRRTE and PMIx get the launcher's values in place of those
 * in Open MPI's sources. Takes the first argument over, and the caller frees the result.
 */
OtherSources *with_launcher_sources(OtherSources *of_open_mpi, const struct ompi_build *build,
                                    const Environment *environment);

/* The key that PRRTE makes of one from the time of ORTE, or else a copy. The caller frees it. */
char *launcher_key_for_old_name(const char *key);

/* True for a key of PRRTE or PMIx, and for one that PRRTE makes such a key of. */
bool launcher_may_take(const char *key);

/* PRRTE gives the value of an oob_* line in a flat file to this key of PMIx's too. Else NULL. */
char *launcher_echo_of(const char *key);
