/* Values that hold for the whole job, and that mpirun would not send to its daemons by itself. */
#pragma once

#include "model/levels.h"

/* The INI's radix. Daemons that work out another tree than mpirun wait for each other for ever. */
void job_values_send(const Outcome *outcome);

/*
 * The user's values in whose place mpirun would send those of PRRTE's system file. A daemon would
 * take such a copy for the system's, and let its INI win.
 */
void job_values_send_users(const OtherSources *sources);
