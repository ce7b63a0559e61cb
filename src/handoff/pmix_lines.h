/* Passes this host's PMIx lines from the Open MPI plug-in to the PMIx plug-in, which loads after it
 * in a rank. So the files are read once, and no other user of PMIx is ever touched. */
#pragma once

#include "ompi/release.h"

#include <glib.h>

/* For the Open MPI plug-in, at each start. Copies what it needs; NULL stands for no lines. */
void pmix_lines_publish(const GPtrArray *ini_assignments, Release release);

/* For the PMIx plug-in. Gives NULL if there is nothing. The array owns its assignments. */
GPtrArray *pmix_lines_fetch(void);

/* Starts a warning of the PMIx plug-in in prte_info, which `status` passes on. */
#define DAEMONS_STOP_AT "daemons stop at "
