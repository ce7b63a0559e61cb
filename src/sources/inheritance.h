/* Which of the changes that its ancestors made to the environment hold for a process. */
#pragma once

#include "ompi/process_kind.h"
#include "setup.h"

/* The process that has inherited an environment, and is about to work out its own values. */
struct descendant {
    const Setup *setup;
    bool has_ini_files;
    enum process_kind kind;
};

/* A parameter that has just been taken out of the environment, or put back. */
struct undone_value {
    char *key;
    /* Another host's own value, if Open MPI acted on it here before any plug-in loaded; else NULL.
     */
    const char *foreign_value;
};

/*
 * For a plug-in. Undoes the changes that do not hold for the descendant, unless someone has changed
 * the variable since. Returns struct undone_value; the caller frees the array.
 */
GPtrArray *inheritance_settle(Environment *environment, const struct descendant *descendant);
/* For a tool, which replaces all that an ancestor has done. */
void inheritance_undo_all(Environment *environment);

/*
 * For a rank. MPI_Comm_spawn hands on its OMPI_MCA_* variables and no others, so the notes on the
 * exported ones get a copy under such names.
 */
void inheritance_prepare_for_spawn(Environment *environment);
