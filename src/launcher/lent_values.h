/*
 * Makes PRRTE and PMIx find the model's winners, and takes them back once they have been read:
 * mpirun sends whatever is left in PMIx's lists to the ranks of every host.
 */
#pragma once

#include "model/levels.h"
#include "pmix/libpmix.h"
#include "prrte.h"

/* True if an INI line has a say in the parameter, or in one that excludes it. */
bool ini_has_a_say(const Outcome *outcome, const char *name);

/* `prrte` is NULL in a rank. Stops the process where PMIx does not take a value. */
void lent_values_give(const struct libpmix *pmix, const Prrte *prrte, const Outcome *outcome);

/* For a new life of PMIx, which has freed the lists of the last one. */
void lent_values_forget(void);

/* These two do nothing where nothing was given. */
void lent_values_take_back_read(const struct libpmix *pmix);
void lent_values_take_back_all(const struct libpmix *pmix);
