/* The processes that take values from the files. */
#pragma once

#include <stdbool.h>

enum process_kind {
    PROCESS_RANK,      /* and ompi_info */
    PROCESS_SINGLETON, /* a rank that no launcher has started */
    PROCESS_MPIRUN,    /* and prte, and 4.1's daemons, which load the plug-in as its mpirun does */
    PROCESS_DAEMON,
    PROCESS_PRRTE_TOOL, /* prun and pterm */
    PROCESS_PRTE_INFO,
    PROCESS_COMPILER, /* mpicc and the like */
};

static inline bool is_launcher(enum process_kind kind)
{
    return kind >= PROCESS_MPIRUN;
}
