/*
 * Runs work of ours when a later framework opens. Posing as one of its components would not do:
 * a user who lists that framework's components shuts all others out.
 */
#pragma once

#include "libpmix.h"

struct framework_hook {
    const char *symbol; /* of the framework's struct, in PMIx or PRRTE */
    /* Takes the place of the framework's open function, and must call framework_hook_pass_on(). */
    int (*stand_in)(int flags);
    struct pmix_abi_framework_end *framework;
    int (*open)(int flags);
};

/* False if there is no such framework, or if its struct is not as we expect. */
bool framework_hook_set(struct framework_hook *hook, const struct libpmix *pmix);

/* Gives the framework its own function back, and calls it. */
int framework_hook_pass_on(struct framework_hook *hook, int flags);
