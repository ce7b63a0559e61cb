/* Finds the folders and programs of one installed Open MPI, and runs those programs. */
#pragma once

#include "process/setup.h"

/* Its strings live until the process ends. */
typedef struct {
    const char *ompi_info; /* NULL if there is none */
    struct ompi_build build;
    /* These three are NULL unless ompi_info has answered. */
    const char *bindir;
    const char *libdir; /* where libmpi is */
    const char *pkglibdir;
    GError *error; /* why it has not */
} Install;

/*
 * Takes an ompi_info, or NULL for the one on PATH or else the one that we were built for. It reads
 * that build's library, and starts the program only if it cannot.
 */
Install install_find(const char *ompi_info);

/* Open MPI's own mpirun, and the prte_info of the PRRTE that it starts. Either may be NULL. */
const char *install_mpirun(const Install *install);
const char *install_prte_info(const Install *install);
/* For an install that has answered. The caller frees the path. */
char *install_libmpi(const Install *install);
/* Takes the handle of a loaded libmpi. Dies if that lacks the symbol. */
void *mpi_symbol(void *library, const char *symbol);

/* Asks PRRTE where its flat files and PMIx's are. Until then they count as beside Open MPI's. */
void install_ask_launcher_folders(Install *install);

/*
 * What ompi_info, prte_info and pmix_info list with the system's flat files alone, and without an
 * INI file. The caller frees it.
 */
char *install_describe(const Install *install, GError **error);

/*
 * Returns the standard output of a program that succeeds, and its standard error unless `warnings`
 * is NULL. The caller frees both. A NULL environment is this process's own.
 */
char *output_of(const char *const *argv, GStrv environment, char **warnings, GError **error);

/* --- What it was built with --- */

/* Only a build that reads its users' files has this folder among its places for plug-ins. */
#define HOME_COMPONENTS_FOLDER "/.openmpi/components"

/* Reads the build's facts from the file of its libopen-pal, since loading that library would start
 * libfabric and UCX, which takes some builds 0.4 s. Takes OPAL_PREFIX and its like from the
 * environment, as Open MPI does. The build's strings live until the process ends. Returns false if
 * the file is not a libopen-pal that we understand. */
bool build_facts_read(Install *install, const char *library);

/* False for a script, and for a program of another kind of machine. */
bool is_native_program(const char *path);
