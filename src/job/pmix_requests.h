/* What a rank can ask of its launcher through PMIx. Each does nothing where there is no PMIx. */
#pragma once

/* A container has no scancel, but its Open MPI has the PMIx library that it was going to use. */
void pmix_abort_own_job(void);

/* PRRTE lets the parent wait for ever in MPI_Comm_spawn for a child that has failed. */
void pmix_kill_parent_job(void);

/*
 * For code that PMIx_Init calls, where a request would wait for ever for PMIx's lock. Runs the work
 * in a thread, and returns only once that makes a request. The caller must then let PMIx go on.
 */
void pmix_requests_run_aside(void *(*work)(void *unused));
