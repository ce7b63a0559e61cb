/* Applies a plan (precedence/plan.h) to the running Open MPI. */
#pragma once

#include "base/environment.h"
#include "plugins/ompi/opal.h"
#include "precedence/plan.h"

/* What the plan is applied to. */
struct bridge {
    const Opal *opal;
    struct file_values *files; /* may be NULL if the plan has nothing for files */
    Environment *environment;
    GHashTable *overruled; /* gains the names of winners that Open MPI sets aside; it owns none */
};

/* Returns NULL, or why Open MPI did not take a value. The text is safe to print, and the
 * caller frees it. */
char *bridge_apply(const struct bridge *bridge, const Plan *plan);

/* Makes Open MPI forget each struct undone_value, which it may have read before the variable was
 * taken out of the environment. */
void bridge_forget(const struct bridge *bridge, const GPtrArray *undone, const Outcome *outcome);
