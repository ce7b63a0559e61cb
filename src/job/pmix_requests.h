/* What a rank can ask of its launcher through PMIx. Each does nothing where there is no PMIx. */
#pragma once

/* A container has no scancel, but its Open MPI has the PMIx library that it was going to use. */
void pmix_abort_own_job(void);

/* PRRTE lets the parent wait for ever in MPI_Comm_spawn for a child that has failed. */
void pmix_kill_parent_job(void);
