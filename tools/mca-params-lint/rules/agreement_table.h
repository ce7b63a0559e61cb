/* Which parameters the ranks of a job must share. docs/evidence.md says how we know. */
#pragma once

#include "ompi/release.h"

enum agreement_scope {
    FREE_TO_DIFFER,
    SHARED_ON_A_HOST, /* it lays out memory that the ranks of one host share */
    SHARED_BY_THE_JOB,
    DECIDED_BY_MPIRUN, /* only the value on mpirun's host is read */
};

/* Takes a parameter's main name. */
enum agreement_scope agreement_scope_of(const char *name, Release release);
