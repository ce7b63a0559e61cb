/* Finds the scenarios of a host class: the ways in which its unknown facts can turn out. */
#pragma once

#include "graph.h"
#include "host/host.h"

enum {
    ANY_LOCAL_RANK = -1
};

/* One way in which the facts that are unknown for some hosts can turn out. */
struct scenario {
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

struct scenario_result {
    struct scenario scenario;
    GArray *sections; /* the undecided ones that then apply */
};

struct scenario_list {
    GArray *scenarios;
    guint64 line_count; /* of the sections of all scenarios */
    bool is_whole;
};

/* Finds a host's scenarios. Where there are too many, it takes a sample: none of the conditions,
 * all of them, and for each undecided section one in which it applies. */
struct scenario_finder;

/*
 * Borrows the graph. All that it finds lives as long as the finder. It tries the first
 * `ranks_of_each` local ranks whatever the headers say.
 */
struct scenario_finder *scenario_finder_new(const struct graph *graph, guint ranks_of_each,
                                            bool lists_every_rank);
void scenario_finder_free(struct scenario_finder *finder);

/* The scenarios of the host that the graph was last settled for. There is always at least one. */
const struct scenario_list *scenario_finder_find(struct scenario_finder *finder, const Host *host);
