#include "graph.h"

static void enqueue(struct graph *graph, guint index)
{
    struct graph_node *node = graph_node(graph, index);
    if (!node->is_queued)
        index_list_add(graph->queues[node->level], index);
    node->is_queued = graph->has_queued = true;
}

static guint add_node(struct graph *graph, guint level)
{
    guint index = graph->nodes->len;
    g_array_append_vals(graph->nodes, &(struct graph_node){.level = (guint8)level}, 1);
    if (level < SECTION_LEVEL)
        graph->top_group_level = MAX(graph->top_group_level, level);
    if (level > 0)
        enqueue(graph, index);
    return index;
}

static void add_edge(struct graph *graph, guint from, guint to, const struct term *term)
{
    struct graph_node *source = graph_node(graph, from);
    struct graph_node *target = graph_node(graph, to);
    struct graph_edge edge = {from,          to, source->first_use, target->first_input, term->kind,
                              term->excludes};
    source->first_use = graph->edges->len;
    if (term->kind != TERM_PATTERN)
        target->first_input = graph->edges->len;
    g_array_append_val(graph->edges, edge);
    edge_tally(&edge, &target->tally, source->answer, 1);
}

static char *text_of(const struct term *term)
{
    if (term->kind == TERM_PATTERN)
        return g_ascii_strdown(term->text.start, (gssize)span_length(term->text));
    struct condition condition = condition_of(term->text);
    return condition_to_string(&condition);
}

static guint add_leaf(struct graph *graph, const struct term *term)
{
    guint index = add_node(graph, 0);
    if (term->kind == TERM_CONDITION) {
        graph_node(graph, index)->condition = graph->conditions->len;
        struct graph_condition condition = {condition_of(term->text), index};
        g_array_append_val(graph->conditions, condition);
    } else if (span_equals(term->text, "*")) {
        graph_node(graph, index)->answer = graph_node(graph, index)->best_answer = ANSWER_YES;
    } else {
        g_array_append_val(graph->patterns, term->text);
        index_list_add(graph->pattern_nodes, index);
    }
    return index;
}

/* The groups' nodes follow those of the sections, first for ranks and then for daemons. */
static guint node_of_group(const struct graph *graph, const struct group *group, bool in_daemon)
{
    const Document *document = graph->document;
    return document->sections->len + (in_daemon ? document->groups->all->len : 0) + group->index;
}

static guint node_for(struct graph *graph, const struct term *term, bool in_daemon)
{
    if (term->kind == TERM_GROUP)
        return node_of_group(graph, groups_find(graph->document->groups, term_group_name(term)),
                             in_daemon);
    /* Nothing sets this node, so it never holds. */
    if (in_daemon && term->kind == TERM_CONDITION &&
        condition_of(term->text).kind == CONDITION_LOCAL_RANK)
        return add_node(graph, 0);
    g_autofree char *text = text_of(term);
    void *found;
    if (g_hash_table_lookup_extended(graph->by_text, text, NULL, &found))
        return GPOINTER_TO_UINT(found);
    guint index = add_leaf(graph, term);
    g_hash_table_insert(graph->by_text, g_steal_pointer(&text), GUINT_TO_POINTER(index));
    return index;
}

const struct graph_node *graph_find(const struct graph *graph, const struct term *term)
{
    if (term->kind == TERM_GROUP) {
        const struct group *group = groups_find(graph->document->groups, term_group_name(term));
        return group ? graph_node(graph, node_of_group(graph, group, false)) : NULL;
    }
    g_autofree char *text = text_of(term);
    void *found;
    return g_hash_table_lookup_extended(graph->by_text, text, NULL, &found)
               ? graph_node(graph, GPOINTER_TO_UINT(found))
               : NULL;
}

static void add_terms(struct graph *graph, guint to, struct span terms, bool in_daemon)
{
    for (struct term term; terms_next(&terms, &term);)
        add_edge(graph, node_for(graph, &term, in_daemon), to, &term);
}

static bool only_includes(struct span terms)
{
    for (struct term term; terms_next(&terms, &term);) {
        if (!term_includes(&term))
            return false;
    }
    return true;
}

/* A line that only lists hosts needs no node: its terms might as well be the group's. */
static void add_group_line(struct graph *graph, const struct group_line *line, bool in_daemon)
{
    guint group = node_of_group(graph, line->group, in_daemon);
    guint to = only_includes(line->terms) ? group : add_node(graph, 2 * line->group->depth - 1);
    add_terms(graph, to, line->terms, in_daemon);
    if (to != group)
        add_edge(graph, to, group, &(struct term){.kind = TERM_GROUP});
}

/* Without this, a node with no terms would hold for every host. */
static void match_nothing_yet(struct graph *graph, guint node)
{
    graph_node(graph, node)->tally.includes[ANSWER_NO]++;
}

static void add_group_nodes(struct graph *graph, const Groups *groups)
{
    for (guint i = 0; i < groups->all->len; i++)
        match_nothing_yet(graph,
                          add_node(graph, 2 * ((struct group *)groups->all->pdata[i])->depth));
}

static void add_group_lines(struct graph *graph, const Groups *groups, bool in_daemon)
{
    for (guint i = 0; i < groups->lines->len; i++) {
        if (group_line_counts(groups_line(groups, i)))
            add_group_line(graph, groups_line(groups, i), in_daemon);
    }
}

static void add_document(struct graph *graph, const Document *document)
{
    for (guint i = 0; i < document->sections->len; i++) {
        add_node(graph, SECTION_LEVEL);
        graph->has_launcher_sections |= document_section(document, i)->is_for_launchers;
    }
    add_group_nodes(graph, document->groups);
    if (graph->has_launcher_sections) {
        add_group_nodes(graph, document->groups);
        add_group_lines(graph, document->groups, true);
    }
    add_group_lines(graph, document->groups, false);
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if (section->broken)
            match_nothing_yet(graph, i);
        add_terms(graph, i, section->patterns, document_section(document, i)->is_for_launchers);
    }
}

struct graph *graph_new(const Document *document)
{
    struct graph *graph = g_new(struct graph, 1);
    *graph = (struct graph){
        .document = document,
        .nodes = g_array_new(FALSE, FALSE, sizeof(struct graph_node)),
        .edges = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct graph_edge)), NO_EDGE + 1),
        .patterns = g_array_new(FALSE, FALSE, sizeof(struct span)),
        .pattern_nodes = index_list_new(),
        .conditions = g_array_new(FALSE, FALSE, sizeof(struct graph_condition)),
        .by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .section_sets = index_sets_new(document->sections->len),
        .applying.flips = index_list_new(),
        .undecided.flips = index_list_new(),
        .unknowns.flips = index_list_new(),
    };
    for (int level = 0; level <= SECTION_LEVEL; level++)
        graph->queues[level] = index_list_new();
    add_document(graph, document);
    graph->unknown_sets = index_sets_new(2 * graph->nodes->len);
    return graph;
}

void graph_free(struct graph *graph)
{
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_array_unref(graph->patterns);
    g_array_unref(graph->pattern_nodes);
    g_array_unref(graph->conditions);
    g_hash_table_unref(graph->by_text);
    for (int level = 0; level <= SECTION_LEVEL; level++)
        g_array_unref(graph->queues[level]);
    index_sets_free(graph->section_sets);
    index_sets_free(graph->unknown_sets);
    g_array_unref(graph->applying.flips);
    g_array_unref(graph->undecided.flips);
    g_array_unref(graph->unknowns.flips);
    g_free(graph);
}

static void track(struct tracked_set *tracked, guint member, bool was_in, bool is_in)
{
    if (was_in != is_in)
        index_list_add(tracked->flips, member);
}

void graph_set(struct graph *graph, guint index, enum answer answer)
{
    struct graph_node *node = graph_node(graph, index);
    enum answer before = node->answer;
    if (answer == before)
        return;
    node->answer = (guint8)answer;
    node->best_answer = MAX(node->best_answer, node->answer);
    track(&graph->unknowns, 2 * index, before == ANSWER_UNKNOWN, answer == ANSWER_UNKNOWN);
    if (node->level == SECTION_LEVEL) {
        track(&graph->applying, index, before == ANSWER_YES, answer == ANSWER_YES);
        track(&graph->undecided, index, before == ANSWER_UNKNOWN, answer == ANSWER_UNKNOWN);
    }
    for (guint use = node->first_use; use != NO_EDGE; use = graph_edge(graph, use)->next_use) {
        const struct graph_edge *edge = graph_edge(graph, use);
        edge_tally(edge, &graph_node(graph, edge->to)->tally, before, -1);
        edge_tally(edge, &graph_node(graph, edge->to)->tally, answer, 1);
        enqueue(graph, edge->to);
    }
}

static void settle_node(struct graph *graph, guint index)
{
    struct graph_node *node = graph_node(graph, index);
    enum answer answer = tally_answer(&node->tally);
    bool is_included = answer == ANSWER_UNKNOWN && tally_included(&node->tally) == ANSWER_YES;
    track(&graph->unknowns, 2 * index + 1, node->is_included, is_included);
    node->is_included = is_included;
    node->is_queued = false;
    graph_set(graph, index, answer);
}

static void settle_level(struct graph *graph, GArray *queue)
{
    for (guint i = 0; i < queue->len; i++)
        settle_node(graph, index_at(queue, i));
    g_array_set_size(queue, 0);
}

static void bring_up_to_date(struct tracked_set *tracked, IndexSets *sets)
{
    tracked->set = index_set_toggle(sets, tracked->set, tracked->flips);
    g_array_set_size(tracked->flips, 0);
}

/* Level by level, so that each node is worked out once however many ways lead to it. */
bool graph_settle(struct graph *graph)
{
    if (!graph->has_queued)
        return false;
    for (guint level = 1; level <= graph->top_group_level; level++)
        settle_level(graph, graph->queues[level]);
    settle_level(graph, graph->queues[SECTION_LEVEL]);
    graph->has_queued = false;
    bring_up_to_date(&graph->applying, graph->section_sets);
    bring_up_to_date(&graph->undecided, graph->section_sets);
    bring_up_to_date(&graph->unknowns, graph->unknown_sets);
    return true;
}
