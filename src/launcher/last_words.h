/* How a daemon whose output is lost ends its job, even one that has no rank on this host. */
#pragma once

/*
 * Sends the message to mpirun, and has the daemon exit before it reports for duty, which fails the
 * launch. Call it once PRRTE's transport is up. If mpirun does not answer, the daemon goes on.
 */
void last_words_to_mpirun(const char *message);
