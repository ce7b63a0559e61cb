/* What a PRRTE program has yet to do after the plug-in's start, as its frameworks open. */
#pragma once

#include "pmix/libpmix.h"

/* Returns what PRRTE or PMIx lacks for that, or NULL. The argument must live on. */
const char *later_steps_arrange(const struct libpmix *pmix);
