/* Values that hold for the whole job, and that mpirun would not send to its daemons by itself. */
#pragma once

#include "model/levels.h"

/* Daemons that work out another tree than mpirun wait for each other for ever. */
void job_values_send_radix(const Outcome *outcome);

/*
 * Sends a user's value where mpirun would send that of PRRTE's system file instead. A daemon would
 * then never see the user's, and let its INI win.
 */
void job_values_send_users(const OtherSources *sources);

/*
 * mpirun hands the module file's folder on as a flag, which prted reads after PMIx has looked for
 * plug-ins. So the command that starts a daemon must set the variable.
 */
void job_values_send_plugin_folder(const Outcome *outcome, const char *folder);
