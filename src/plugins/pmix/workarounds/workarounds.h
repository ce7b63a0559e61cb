/*
 * What the plug-in does in PRRTE's stead. Each file names the code and the releases that it is for.
 */
#pragma once

#include "plugins/pmix/libpmix.h"
#include "plugins/pmix/prrte.h"
#include "precedence/levels.h"

/*
 * Applies prte_if_include and prte_if_exclude in PRRTE's stead. Up to Open MPI 5.0.5 it ignores
 * them, and later releases crash on a list of two. So while it chooses its interfaces, it sees
 * only the wanted ones, and no list.
 */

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

/* Values that hold for the whole job, and that mpirun would not send to its daemons by itself. */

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

/*
 * prun and pterm look for a running prte below $TMPDIR only. An INI line that moves its session
 * folder must not hide it from them.
 */

/* Points PMIx at the folder, if this process connects to a prte and this user has one there. */
void rendezvous_follow_session(const Prrte *prrte, const Outcome *outcome);

/* How a daemon whose output is lost ends its job, even one that has no rank on this host. */

/*
 * Sends the message to mpirun, and has the daemon exit before it reports for duty, which fails the
 * launch. Call it once PRRTE's transport is up. If mpirun does not answer, the daemon goes on.
 * Returns true if the caller must fail the daemon's start, so that ssh or srun fails too.
 */
bool send_fault_to_mpirun(const Prrte *prrte, const char *message);
