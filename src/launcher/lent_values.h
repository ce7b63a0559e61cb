/* Makes PRRTE and PMIx find the model's winners, through PMIx's lists of file values. */
#pragma once

#include "model/levels.h"
#include "pmix/libpmix.h"
#include "prrte.h"

/* `prrte` is NULL in a rank. */
void lent_values_give(const struct libpmix *pmix, const Prrte *prrte, const Outcome *outcome);
