/*
 * Changes to the environment that a descendant can undo. A process that starts others, as a
 * singleton does for MPI_Comm_spawn, hands its environment on, maybe to other hosts.
 */
#pragma once

/* Both set the variable, or remove it for NULL. Only the second can be undone. */
void env_put(const char *name, const char *value);
void env_journal_change(const char *name, const char *value);

/* Undoes what this process or an ancestor changed, unless someone has changed it since. */
void env_journal_undo(void);
