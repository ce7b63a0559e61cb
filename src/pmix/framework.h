/* The frameworks of PMIx and PRRTE that have yet to open. */
#pragma once

#include "libpmix.h"

#include <glib.h>

/*
 * The names, which PMIx owns. NULL if there is none, or if the structs are not as we expect. The
 * layout of lists must have been checked.
 */
GPtrArray *framework_components(const struct libpmix *pmix, const char *project, const char *name);

/*
 * Runs work of ours when a framework opens. Posing as one of its components would not do: a user
 * who lists that framework's components shuts all others out.
 */
struct framework_hook {
    const char *symbol; /* of the framework's struct */
    /* Takes the place of the framework's open function, and must call framework_hook_pass_on(). */
    int (*stand_in)(int flags);
    struct pmix_abi_framework_end *framework;
    int (*open)(int flags);
};

/* False if there is no such framework, or if its struct is not as we expect. */
bool framework_hook_set(struct framework_hook *hook, const struct libpmix *pmix);

/* Gives the framework its own function back, and calls it. */
int framework_hook_pass_on(struct framework_hook *hook, int flags);
