/*
 * Applies prte_if_include and prte_if_exclude in PRRTE's stead. Up to Open MPI 5.0.5 it ignores
 * them, and later releases crash on a list of two. So while it chooses its interfaces, it sees
 * only the wanted ones, and no list.
 */
#pragma once

#include "model/levels.h"
#include "pmix/libpmix.h"

/* Takes over, if an INI line has a say. */
void interfaces_prepare(const Outcome *outcome, bool is_daemon);
/* Stops the process if that line leaves no interface. */
void interfaces_check(void);

/* Each does nothing unless it is due. */
void interfaces_hide(const struct libpmix *pmix);
void interfaces_restore(const struct libpmix *pmix);
