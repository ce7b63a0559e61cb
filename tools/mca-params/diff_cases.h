/* The changes that hang on unknown facts. Each parameter is tried under the facts that it needs. */
#pragma once

#include "diff_side.h"
#include "suppositions.h"

struct comparison {
    struct side sides[SIDE_COUNT]; /* their views show the hosts in question */
    const OtherSources *others;
    const struct known_facts *known;
    struct supposition *no_supposition;
};

/*
 * Maps the name of each parameter that an undecided section bears on to its lines of change, which
 * may be empty. The caller frees the table.
 */
GHashTable *describe_undecided_changes(const struct comparison *comparison, const char *host);
