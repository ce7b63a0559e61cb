/* Prints the report of mca_base_ini_report, in which each host says what its ranks really got. */
#pragma once

#include "process.h"
#include "setup.h"

struct report_subject {
    const Setup *setup;
    const struct query *query;
    const Outcome *outcome; /* that the query has given */
    const Environment *environment;
    GHashTable *overruled; /* the names of parameters that Open MPI has decided itself, or NULL */
    bool is_exec;          /* which also sets what Open MPI reads too early for a plug-in */
    bool from_named_files; /* which the PMIx plug-in may never see */
};

/* Prints the report if the parameter asks for it, unless another rank of the host has the same. */
void report_if_asked(const struct report_subject *subject);
