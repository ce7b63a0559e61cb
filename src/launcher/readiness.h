/* Lines that this host cannot obey. PRRTE would fail without naming the line, or do harm. */
#pragma once

#include "model/levels.h"
#include "pmix/libpmix.h"
#include "prrte.h"

/*
 * Notes the lines for components, buffers, ports, interfaces and the session folder. A daemon, or
 * a prte that is about to close its output, is judged at once. Any other launcher is judged later,
 * by the second call, since `mpirun --version` needs none of these.
 */
void readiness_note(const struct libpmix *pmix, const Prrte *prrte, const Outcome *outcome);
void readiness_stop_if_unready(void);

/* Stops a rank whose PMIx could not start with these lines. */
void readiness_check_rank(const struct libpmix *pmix, const Outcome *outcome);

/* For prte_info: prints a line with which no daemon could work. */
void readiness_warn(const struct libpmix *pmix, const Outcome *outcome);
