/* Proves what holds for headers on every possible host, whatever its name and its facts. */
#pragma once

#include "format/groups.h"

/* Patterns sort all host names into classes: two names of one class match the same patterns.
 * Returns one name of every class, or NULL if finding them would overdraw the budget of steps. The
 * array holds checked patterns (struct span). The caller frees the result. */
GPtrArray *name_classes(const GArray *patterns, gssize *budget);

/* Gets, for each header, whether it applies. */
typedef bool overlap_claim(const bool *applies, void *data);

/*
 * True if the claim is proved for every process that the first header reaches. The array holds
 * checked terms (struct span). Without a claim, it proves that the header reaches none. A proof
 * that would overdraw the budget of steps fails.
 */
bool overlap_proves(const Groups *groups, const GArray *headers, overlap_claim *claim, void *data,
                    gssize *budget);
