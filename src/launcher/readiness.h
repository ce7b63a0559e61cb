/* Lines that this host cannot obey. PRRTE would fail on them without naming the line. */
#pragma once

#include "model/levels.h"
#include "prrte.h"

/*
 * Stops a daemon, or a prte that is about to close its output. Any other launcher is stopped by
 * readiness_require(), since `mpirun --version` needs neither an interface nor a folder.
 */
void readiness_check(const Prrte *prrte, const Outcome *outcome);
void readiness_require(void);
