/*
 * The ways in which the facts that are unknown for a host can turn out. Where there are too many,
 * it takes a sample: none of the conditions, all of them, and a way into each undecided section.
 */
#pragma once

#include "assumption.h"
#include "cluster_graph.h"
#include "host/host.h"

struct outcome_case {
    struct assumption assumed;
    GArray *sections; /* the undecided ones that then apply */
};

struct case_list {
    GArray *cases;
    guint64 line_count; /* of the sections of all cases */
    bool is_whole;
};

struct case_finder;

/* Borrows the graph. All that it finds lives as long as the finder. */
struct case_finder *case_finder_new(const struct graph *graph);
void case_finder_free(struct case_finder *finder);

/* For the host at which the graph stands, which has undecided sections. There is always a case. */
const struct case_list *case_finder_find(struct case_finder *finder, const Host *host);
