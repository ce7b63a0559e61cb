/*
 * From 5.0 on, mpirun copies the user's flat file into the ranks' environment, and with OMPIHOME
 * set the system's too. This tells those copies from what the user exported or gave with --mca.
 */
#pragma once

#include "flat_sources.h"

/* Either mark makes Open MPI pass over the file that mpirun has copied. */
#define USER_FILE_COPIED "OPAL_USER_PARAMS_GIVEN"
#define SYSTEM_FILE_COPIED "OPAL_SYS_PARAMS_GIVEN"

struct mpirun_copies;

/* The arguments must outlive the result. */
struct mpirun_copies *mpirun_copies_new(const Environment *environment,
                                        const struct flat_paths *paths, enum ompi_series series);
void mpirun_copies_free(struct mpirun_copies *copies);

/* If the variable's value is a copy, gives it its file's level. It then borrows from the copies. */
void mpirun_copies_trace(struct mpirun_copies *copies, struct other_value *value);

/* mpirun takes mca_base_* in the user's file for PMIx's. This finds such a copy, or gives NULL. */
const char *mpirun_copy_of_base_parameter(const Environment *environment, const char *key);
