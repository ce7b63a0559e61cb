/* Tells a launcher's copies of flat files from what the user exported or gave with --mca. From
 * 5.0 on, mpirun copies the user's flat file into the ranks' environment, and with OMPIHOME set
 * the system's too. */
#pragma once

#include "ompi/launcher_flags.h"
#include "process/setup.h"

/* Either mark makes Open MPI pass over the file that mpirun has copied. */
#define USER_FILE_COPIED "OPAL_USER_PARAMS_GIVEN"
#define SYSTEM_FILE_COPIED "OPAL_SYS_PARAMS_GIVEN"

/*
 * The PMIx plug-in notes each copy of a system file's value in a variable of its own, under the
 * same key. mpirun sends the first kind to daemons and ranks, and the second to ranks.
 */
#define LAUNCHER_COPY_PREFIX "PMIX_MCA_ini_copy_"
#define OPEN_MPI_COPY_PREFIX "OMPI_INI_COPY_"
/* Says that a value without a note of the second kind is no copy. */
#define OPEN_MPI_COPIES_NOTED "OMPI_INI_COPIES"

/* Lists the programs of the job, as " 0 2 ", for which the user repeats either note's value. */
#define REPEATED_BY_PREFIX "OMPI_INI_REPEATED_"

/* True if a note says that this value of the key comes from a system file. */
bool mpirun_noted_copy(const Environment *environment, const char *key, const char *value);

struct mpirun_copies;

/* The arguments must outlive the result. */
struct mpirun_copies *mpirun_copies_new(const Environment *environment,
                                        const struct flat_paths *paths, Release release);
void mpirun_copies_free(struct mpirun_copies *copies);

/* If the variable's value is a copy, gives it its file's level. It then borrows from the copies. */
void mpirun_copies_set_origin(struct mpirun_copies *copies, struct other_value *value);

/*
 * mpirun takes mca_base_ini_* in the user's file for PMIx's, and copies them under its prefix. This
 * adds those, and comes before the environment's own values, which replace them.
 */
void mpirun_copies_add_own_parameters(OtherSources *sources, const Environment *environment);

/* --- Writing the notes, in the launcher --- */

/* A launcher hands the values of the system's flat files on as variables and flags, just as it does
 * the user's. These notes travel with them, and mpirun_noted_copy() reads them on the other hosts.
 * This call notes PRRTE's and PMIx's keys. */
void note_launcher_copies(const OtherSources *launcher_sources, const LauncherFlags *flags);
/* Withdraws the note on such a key, if it has one. */
void note_no_copy(const char *key);

/* For Open MPI's keys in PMIx's files, and for the file that mpirun copies under OMPIHOME. */
void note_open_mpi_copies(const struct ompi_build *build, const OtherSources *in_pmix_files,
                          const LauncherFlags *flags, Release pmix);
