/* The plug-in's two main steps: it checks that the winners can work, and lends them to PMIx. */
#pragma once

#include "libpmix.h"
#include "precedence/levels.h"
#include "prrte.h"

/* Makes PRRTE and PMIx find the model's winners, through PMIx's lists of file values. */

/* `prrte` is NULL in a rank. */
void lent_values_give(const struct libpmix *pmix, const Prrte *prrte, const Outcome *outcome);

/* The components that this host's PRRTE and PMIx have, beside the INI lines that choose them. */

/* Those of PMIx's frameworks, as "gds/hash psec/native". The caller frees it. */
char *components_describe(const struct libpmix *pmix);

/* Lines that this host cannot obey. PRRTE would fail without naming the line, or do harm. */

/*
 * Notes the lines for components, buffers, ports, interfaces and the session folder. A daemon, or
 * a prte that is about to close its output, is judged at once. Any other launcher is judged later,
 * by the second call, since `mpirun --version` needs none of these.
 */
void readiness_note(const struct libpmix *pmix, const Prrte *prrte, const Outcome *outcome);
void readiness_stop_if_unready(void);

/* Stops a rank whose PMIx could not start with these lines. */
void readiness_check_rank(const struct libpmix *pmix, const Outcome *outcome);

/* For prte_info: prints a line with which no daemon could work. */
void readiness_warn(const struct libpmix *pmix, const Outcome *outcome);
