/* Turns a document's headers and groups into one graph, which holds their answers for one
 * host. For the next host, only the answers that depend on a changed pattern or condition
 * are worked out again. */
#pragma once

#include "format/document.h"
#include "indexes.h"

enum {
    /* Patterns and conditions are on level 0, and a group is one above its lines. */
    SECTION_LEVEL = 2 * (GROUP_DEPTH_MAX + 1) + 1,
    NO_EDGE = 0,
};

/* A pattern, a condition, a group, a group line or a header. */
struct graph_node {
    struct tally tally;
    guint first_use;
    guint first_input; /* patterns are left out, since they are never unknown */
    guint condition;   /* its index, if it is one */
    guint8 level;
    guint8 answer;
    guint8 best_answer; /* for any host so far */
    bool is_included;   /* its answer is unknown, but not for want of a pattern or group */
    bool is_queued;
};

/* A term, or a group's use of its line. */
struct graph_edge {
    guint from;
    guint to;
    guint next_use;
    guint next_input;
    enum term_kind kind;
    bool excludes;
};

struct graph_condition {
    struct condition condition;
    guint node;
};

/* A set that follows the answers. The flips are the members that have joined or left since it was
 * last brought up to date. */
struct tracked_set {
    IndexSet set;
    GArray *flips;
};

struct graph {
    const Document *document;
    GArray *nodes; /* a section's node has the section's index */
    GArray *edges;
    GArray *patterns;      /* struct span: each different one, but not "*" */
    GArray *pattern_nodes; /* for each of those */
    GArray *conditions;    /* struct graph_condition: each different one */
    GHashTable *by_text;   /* pattern or condition -> node */
    GArray *queues[SECTION_LEVEL + 1];
    guint top_group_level;
    bool has_launcher_sections; /* then each group has a second node, for daemons */
    bool has_queued;

    IndexSets *section_sets;
    struct tracked_set applying;
    struct tracked_set undecided;
    /* Hosts with an equal set here turn out alike under every assumption. */
    IndexSets *unknown_sets;
    struct tracked_set unknowns;
};

/* Borrows the document. Every pattern and condition starts as ANSWER_NO. */
struct graph *graph_new(const Document *document);
void graph_free(struct graph *graph);

/* Gives a pattern or a condition its answer for the next host. */
void graph_set(struct graph *graph, guint node, enum answer answer);
/* Brings all other answers and the three sets up to date. Returns false if there was no need. */
bool graph_settle(struct graph *graph);

/* NULL unless the term stands in a sound header or group line. */
const struct graph_node *graph_find(const struct graph *graph, const struct term *term);

static inline struct graph_node *graph_node(const struct graph *graph, guint index)
{
    return &g_array_index(graph->nodes, struct graph_node, index);
}

static inline const struct graph_edge *graph_edge(const struct graph *graph, guint index)
{
    return &g_array_index(graph->edges, struct graph_edge, index);
}

static inline const struct graph_condition *graph_condition(const struct graph *graph, guint index)
{
    return &g_array_index(graph->conditions, struct graph_condition, index);
}

static inline void edge_tally(const struct graph_edge *edge, struct tally *tally,
                              enum answer answer, int count)
{
    tally_add(tally, &(struct term){.kind = edge->kind, .excludes = edge->excludes}, answer, count);
}
