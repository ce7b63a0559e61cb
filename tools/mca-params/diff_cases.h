/* The changes that hang on unknown facts. Each parameter is tried under the facts that it needs. */
#pragma once

#include "diff_side.h"

struct comparison {
    struct side sides[SIDE_COUNT]; /* their views show the hosts in question */
    const OtherSources *others;
    const Given *given; /* either of these may be NULL */
    struct interfaces *interfaces;
};

struct undecided_changes {
    /* The name of each parameter that an undecided section bears on -> its lines, which may be "".
     */
    GHashTable *lines;
    /* What these were worked out from: the names of parameters, and each side's group. */
    GHashTable *inputs;
    const struct host_group *groups[SIDE_COUNT];
};

/* The host is any of those in question. */
struct undecided_changes *undecided_changes_new(const struct comparison *comparison,
                                                const char *host);
void undecided_changes_free(struct undecided_changes *changes);

/* True if they hold for the hosts in question too. Ask after every move of the views. */
bool undecided_changes_hold(const struct undecided_changes *changes,
                            const struct comparison *comparison);
