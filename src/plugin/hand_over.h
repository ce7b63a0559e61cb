/* Collects what Open MPI's own sources set, has the model plan, and applies the plan. */
#pragma once

#include "ompi/process_kind.h"
#include "opal/file_values.h"
#include "sources/setup.h"

/* The process that has loaded the plug-in. */
struct process {
    const Opal *opal; /* NULL if its Open MPI could not even be asked */
    const Setup *setup;
    Environment *environment;

    const GPtrArray *undone; /* struct undone_value */
    const GPtrArray *files;
    enum process_kind kind;

    /* hand_over() sets these. */
    bool is_idle;                    /* there is neither a line nor a list to apply */
    struct file_values *file_values; /* NULL if Open MPI's are out of reach, or not needed */
};

/* Touches nothing where there is nothing to do, and stops the process where it cannot do it. */
void hand_over(struct process *process);
