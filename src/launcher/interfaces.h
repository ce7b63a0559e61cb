/*
 * Applies prte_if_include and prte_if_exclude in PRRTE's stead. Up to Open MPI 5.0.5 it ignores
 * them, and later releases crash on a list of two. So while it chooses its interfaces, it sees
 * only the wanted ones, and no list.
 */
#pragma once

#include "model/levels.h"
#include "pmix/libpmix.h"

/* Takes over, if an INI line has a say. */
void interfaces_prepare(const Outcome *outcome);

/*
 * For a daemon that goes on only to report a fault. Other daemons may route through it, and would
 * hang on a dead link, so it offers them only the interfaces over which it reaches mpirun.
 */
void interfaces_follow_route_to(const char *mpirun_uri);

/* Each does nothing unless it is due. */
void interfaces_hide(const struct libpmix *pmix);
void interfaces_restore(const struct libpmix *pmix);
