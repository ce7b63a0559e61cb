/*
 * Ends a job for a fault that one of its processes has found, and tells the user why. Open MPI
 * ignores a component's errors, and half a configuration hangs jobs.
 */
#pragma once

#include "process.h"

/* Each prints the cause, ends the job and does not return. */
_Noreturn void stop(const char *cause, const char *remedy);
/* For a fault in an INI file, or in applying one. Says how to turn the files off. */
_Noreturn void stop_for_ini(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void stop_unsupported(const char *missing);

/*
 * Runs the work of a plug-in. In a launch daemon whose output may not reach the user, a stop ends
 * only this work, without freeing anything. The daemon goes on, and each rank that it starts
 * prints the cause and fails.
 */
void stop_guard(void (*work)(void *data), void *data);
/* What the first stop in such a daemon has printed, or NULL. It lives as long as the process. */
const char *stop_deferred_message(void);

/*
 * Runs the work of a plug-in within a rank's PMIx_Init. Where only PMIx can end the job, a stop
 * ends only this work, and the job ends as soon as PMIx has started.
 */
void stop_guard_inside_pmix(void (*work)(void *data), void *data);

/*
 * For a rank that is about to exit with a fault. srun and Hydra let the other ranks wait for ever
 * for one that exits before it has joined them. The launcher may kill the caller too.
 */
void stop_other_ranks(void);

/* For a plug-in: process_values(), where a fault or an undecided section stops the job. */
ProcessValues *values_or_stop(struct query *query);

/* Returns whether standard error is a pipe, and its reader has emptied it within the limit. */
bool wait_until_stderr_is_read(int limit_ms);
