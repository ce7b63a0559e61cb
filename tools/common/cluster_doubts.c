/* Each step of the recursion goes down a level of the graph, of which there are few. */
// NOLINTBEGIN(misc-no-recursion)
#include "cluster_doubts.h"

#include "index_list.h"

struct doubts *doubts_new(const struct graph *graph)
{
    struct doubts *doubts = g_new(struct doubts, 1);
    *doubts = (struct doubts){
        .graph = graph,
        .sections = index_list_new(),
        .conditions = index_list_new(),
        .nodes = index_list_new(),
        .answers = g_new0(guint8, graph->nodes->len),
        .visits = g_new0(guint, graph->nodes->len),
    };
    return doubts;
}

void doubts_free(struct doubts *doubts)
{
    g_array_unref(doubts->sections);
    g_array_unref(doubts->conditions);
    g_array_unref(doubts->nodes);
    g_free(doubts->answers);
    g_free(doubts->visits);
    g_free(doubts);
}

/* The first input from this edge on whose answer is unknown, or NULL. */
static const struct graph_edge *unknown_input(const struct graph *graph, guint index)
{
    for (; index != NO_EDGE; index = graph_edge(graph, index)->next_input) {
        if (graph_node(graph, graph_edge(graph, index)->from)->answer == ANSWER_UNKNOWN)
            return graph_edge(graph, index);
    }
    return NULL;
}

static bool visit_once(struct doubts *doubts, guint node)
{
    bool is_new = doubts->visits[node] != doubts->walk;
    doubts->visits[node] = doubts->walk;
    return is_new;
}

static void gather_node(struct doubts *doubts, guint index)
{
    const struct graph *graph = doubts->graph;
    const struct graph_node *node = graph_node(graph, index);
    doubts->size++;
    if (node->answer != ANSWER_UNKNOWN || !visit_once(doubts, index))
        return;
    for (guint edge = node->first_input; edge != NO_EDGE;
         edge = graph_edge(graph, edge)->next_input)
        gather_node(doubts, graph_edge(graph, edge)->from);
    if (node->level == 0)
        index_list_add(doubts->conditions, node->condition);
    else
        index_list_add(doubts->nodes, index);
}

void doubts_gather(struct doubts *doubts)
{
    const struct graph *graph = doubts->graph;
    g_array_set_size(doubts->conditions, 0);
    g_array_set_size(doubts->nodes, 0);
    index_set_subtract(graph->section_sets, graph->undecided.set, EMPTY_SET,
                       g_array_set_size(doubts->sections, 0));
    doubts->size = 0;
    doubts->walk++;
    for (guint i = 0; i < doubts->sections->len; i++)
        gather_node(doubts, index_at(doubts->sections, i));
    index_list_sort(doubts->conditions);
}

bool assumption_meets(const struct assumption *assumed, const struct condition *condition)
{
    if (condition->kind == CONDITION_OPENMPI)
        return condition_matches(condition, assumed->openmpi);
    char rank[16];
    g_snprintf(rank, sizeof rank, "%d", assumed->local_rank);
    return condition_matches(condition, rank);
}

static void decide_conditions(struct doubts *doubts, const struct assumption *assumed)
{
    for (guint i = 0; i < doubts->conditions->len; i++) {
        guint index = index_at(doubts->conditions, i);
        const struct graph_condition *it = graph_condition(doubts->graph, index);
        doubts->answers[it->node] = answer_of(condition_has_one_value(it->condition.kind)
                                                  ? assumption_meets(assumed, &it->condition)
                                                  : index_list_contains(assumed->holding, index));
    }
}

GArray *doubts_decide(struct doubts *doubts, const struct assumption *assumed)
{
    const struct graph *graph = doubts->graph;
    GArray *sections = index_list_new();
    decide_conditions(doubts, assumed);
    for (guint i = 0; i < doubts->nodes->len; i++) {
        guint index = index_at(doubts->nodes, i);
        const struct graph_node *node = graph_node(graph, index);
        struct tally tally = node->tally;
        for (const struct graph_edge *edge = unknown_input(graph, node->first_input); edge;
             edge = unknown_input(graph, edge->next_input)) {
            edge_tally(edge, &tally, ANSWER_UNKNOWN, -1);
            edge_tally(edge, &tally, doubts->answers[edge->from], 1);
        }
        doubts->answers[index] = tally_answer(&tally);
        if (node->level == SECTION_LEVEL && doubts->answers[index] == ANSWER_YES)
            index_list_add(sections, index);
    }
    return sections;
}

// NOLINTEND(misc-no-recursion)
