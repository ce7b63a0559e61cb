/* The components that this host's PRRTE and PMIx have, beside the INI lines that choose them. */
#pragma once

#include "model/levels.h"
#include "ompi/process_kind.h"
#include "pmix/libpmix.h"

/*
 * Names an INI line that leaves this process without a component that it needs, or gives NULL. The
 * text is safe to print, and the caller frees it.
 */
char *components_fault(const struct libpmix *pmix, const Outcome *outcome, enum process_kind kind);

/* Those of PMIx's frameworks, as "gds/hash psec/native". The caller frees it. */
char *components_describe(const struct libpmix *pmix);
