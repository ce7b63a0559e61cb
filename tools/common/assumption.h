#pragma once

#include <glib.h>

enum {
    ANY_LOCAL_RANK = -1
};

/* One way in which the facts that are unknown for some hosts can turn out. */
struct assumption {
    /*
     * The unknown conditions on interfaces, networks and paths that matter to these hosts, and
     * those of them that are taken to hold. Both are ascending indexes into the cluster's
     * conditions, or NULL if none matters. Equal lists are one pointer.
     */
    const GArray *open;
    const GArray *holding;
    /* The lowest of the ranks that no header tells apart, or ANY_LOCAL_RANK if none matters. */
    int local_rank;
    /* Likewise the likeliest such version, or NULL. Equal versions are one pointer. */
    const char *openmpi;
};
