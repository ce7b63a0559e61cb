/* Collects what Open MPI's own sources set, has the model plan, and applies the plan. */
#pragma once

#include "opal/opal.h"
#include "resolve.h"
#include "sources/setup.h"

/* The process that has loaded the plug-in. */
struct process {
    const Opal *opal; /* NULL if its Open MPI could not even be asked */
    const Setup *setup;
    Environment *environment;
    const Resolution *resolution;
    const GPtrArray *undone; /* struct undone_value */
    const GPtrArray *files;
    Facts *facts;
    bool is_launcher;
};

/* Touches nothing where there is nothing to do, and stops the process where it cannot do it. */
void hand_over(const struct process *process);
