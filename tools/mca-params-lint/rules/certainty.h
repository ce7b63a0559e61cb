/*
 * The checks see every outcome of the facts that are not known. A finding that rests on one outcome
 * may be about no real host, and so becomes a note.
 */
#pragma once

#include "context.h"

/* For the findings of the build that is being checked. It also says what each one assumes. */
void weigh_certainty(Lint *lint);
