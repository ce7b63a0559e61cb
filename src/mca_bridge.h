/* Applies the model's plan to the running Open MPI. */
#pragma once

#include "model/plan.h"
#include "opal/file_values.h"
#include "sources/environment.h"

/* What the plan is applied to. */
struct bridge {
    const Opal *opal;
    struct file_values *files; /* may be NULL if the plan has nothing for files */
    Environment *environment;
    GHashTable *overruled; /* gains the names of winners that Open MPI sets aside; it owns none */
};

/* Returns NULL, or why Open MPI did not take a value. That is safe to print; the caller frees it.
 */
char *bridge_apply(const struct bridge *bridge, const Plan *plan);

/* Open MPI may have read these keys from the environment before they were taken out of it. */
void bridge_forget(const struct bridge *bridge, const GPtrArray *keys, const Outcome *outcome);
