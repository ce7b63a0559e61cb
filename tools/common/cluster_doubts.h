/* What unknown facts leave open of a graph for one host, and what assumptions make of it. */
#pragma once

#include "assumption.h"
#include "cluster_graph.h"

struct doubts {
    const struct graph *graph;
    GArray *sections;   /* the undecided ones */
    GArray *conditions; /* the unknown ones that those rest on, ascending */
    GArray *nodes;      /* all others that they rest on and themselves, each after its inputs */
    guint size;         /* the work of trying one assumption */
    guint8 *answers;    /* for each node of the graph, under the latest assumption */
    guint *visits;      /* for each node, the latest walk that reached it */
    guint walk;
};

/* Borrows the graph. */
struct doubts *doubts_new(const struct graph *graph);
void doubts_free(struct doubts *doubts);

/* Takes the doubts of the host at which the graph stands. */
void doubts_gather(struct doubts *doubts);

/* The undecided sections that apply under the assumption. The caller frees the list. */
GArray *doubts_decide(struct doubts *doubts, const struct assumption *assumed);

/* For an openmpi= or local_rank= condition. */
bool assumption_meets(const struct assumption *assumed, const struct condition *condition);
