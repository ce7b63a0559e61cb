/* Components register per-interface values only in a job. We do it first, for ompi_info. */
#pragma once

#include "internal.h"

#include <glib.h>

/* Takes the struct decision of each per-interface value. */
void interface_vars_register(const Opal *opal, const GPtrArray *decisions);
