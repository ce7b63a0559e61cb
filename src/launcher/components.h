/* The components that this host's PRRTE and PMIx have, beside the INI lines that choose them. */
#pragma once

#include "model/levels.h"
#include "pmix/libpmix.h"

/* Stops on a line that leaves the launcher without a component that it needs. */
void components_require_needed(const struct libpmix *pmix, const Outcome *outcome, bool is_daemon);

/* Those of PMIx's needed frameworks, as "gds/hash psec/native". The caller frees it. */
char *components_describe(const struct libpmix *pmix);
