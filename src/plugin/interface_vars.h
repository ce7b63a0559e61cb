/* Components register per-interface values only in a job. We do it first, for ompi_info. */
#pragma once

#include "assignment.h"
#include "opal.h"

/* Adds the variable's storage to what is kept. */
void interface_var_register(const struct opal *opal, const struct setting *setting,
                            GPtrArray *kept);
