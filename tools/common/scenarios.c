#include "scenarios.h"

#include "search.h"

/* The part of a graph that unknown facts leave open for one host, and its answers under
 * the latest assumption. */
struct unknowns {
    const struct graph *graph;
    GArray *sections;   /* the undecided ones */
    GArray *conditions; /* the unknown ones that those rest on, ascending */
    GArray *nodes;      /* all others that they rest on and themselves, each after its inputs */
    guint size;         /* the work of trying one assumption */
    guint8 *answers;    /* for each node of the graph, under the latest assumption */
    guint *visits;      /* for each node, the latest walk that reached it */
    guint walk;
};

/* Each step of the recursion goes down a level of the graph, of which there are few. */
// NOLINTBEGIN(misc-no-recursion)

/* Borrows the graph. */
static struct unknowns *unknowns_new(const struct graph *graph)
{
    struct unknowns *unknowns = g_new(struct unknowns, 1);
    *unknowns = (struct unknowns){
        .graph = graph,
        .sections = index_list_new(),
        .conditions = index_list_new(),
        .nodes = index_list_new(),
        .answers = g_new0(guint8, graph->nodes->len),
        .visits = g_new0(guint, graph->nodes->len),
    };
    return unknowns;
}

static void unknowns_free(struct unknowns *unknowns)
{
    g_array_unref(unknowns->sections);
    g_array_unref(unknowns->conditions);
    g_array_unref(unknowns->nodes);
    g_free(unknowns->answers);
    g_free(unknowns->visits);
    g_free(unknowns);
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

static bool visit_once(struct unknowns *unknowns, guint node)
{
    bool is_new = unknowns->visits[node] != unknowns->walk;
    unknowns->visits[node] = unknowns->walk;
    return is_new;
}

static void gather_node(struct unknowns *unknowns, guint index)
{
    const struct graph *graph = unknowns->graph;
    const struct graph_node *node = graph_node(graph, index);
    unknowns->size++;
    if (node->answer != ANSWER_UNKNOWN || !visit_once(unknowns, index))
        return;
    for (guint edge = node->first_input; edge != NO_EDGE;
         edge = graph_edge(graph, edge)->next_input)
        gather_node(unknowns, graph_edge(graph, edge)->from);
    if (node->level == 0)
        index_list_add(unknowns->conditions, node->condition);
    else
        index_list_add(unknowns->nodes, index);
}

/* Collects the unknowns of the host that the graph was last settled for. */
static void unknowns_gather(struct unknowns *unknowns)
{
    const struct graph *graph = unknowns->graph;
    g_array_set_size(unknowns->conditions, 0);
    g_array_set_size(unknowns->nodes, 0);
    index_set_subtract(graph->section_sets, graph->undecided.set, EMPTY_SET,
                       g_array_set_size(unknowns->sections, 0));
    unknowns->size = 0;
    unknowns->walk++;
    for (guint i = 0; i < unknowns->sections->len; i++)
        gather_node(unknowns, index_at(unknowns->sections, i));
    index_list_sort(unknowns->conditions);
}

/* For an openmpi= or local_rank= condition. */
static bool scenario_meets(const struct scenario *scenario, const struct condition *condition)
{
    if (condition->kind == CONDITION_OPENMPI)
        return condition_matches(condition, scenario->openmpi);
    char rank[16];
    g_snprintf(rank, sizeof rank, "%d", scenario->local_rank);
    return condition_matches(condition, rank);
}

static void decide_conditions(struct unknowns *unknowns, const struct scenario *scenario)
{
    for (guint i = 0; i < unknowns->conditions->len; i++) {
        guint index = index_at(unknowns->conditions, i);
        const struct graph_condition *it = graph_condition(unknowns->graph, index);
        unknowns->answers[it->node] =
            answer_of(condition_has_one_value(it->condition.kind)
                          ? scenario_meets(scenario, &it->condition)
                          : index_list_contains(scenario->holding, index));
    }
}

/* The undecided sections that apply under the assumption. The caller frees the list. */
static GArray *unknowns_decide(struct unknowns *unknowns, const struct scenario *scenario)
{
    const struct graph *graph = unknowns->graph;
    GArray *sections = index_list_new();
    decide_conditions(unknowns, scenario);
    for (guint i = 0; i < unknowns->nodes->len; i++) {
        guint index = index_at(unknowns->nodes, i);
        const struct graph_node *node = graph_node(graph, index);
        struct tally tally = node->tally;
        for (const struct graph_edge *edge = unknown_input(graph, node->first_input); edge;
             edge = unknown_input(graph, edge->next_input)) {
            edge_tally(edge, &tally, ANSWER_UNKNOWN, -1);
            edge_tally(edge, &tally, unknowns->answers[edge->from], 1);
        }
        unknowns->answers[index] = tally_answer(&tally);
        if (node->level == SECTION_LEVEL && unknowns->answers[index] == ANSWER_YES)
            index_list_add(sections, index);
    }
    return sections;
}

// NOLINTEND(misc-no-recursion)

/* --- The versions and local ranks that a document's conditions tell apart --- */

enum {
    VALUE_CONDITIONS_MAX = 1024
};

/* Values that meet the same conditions are alike. Returns the likeliest of each kind that the
 * statements, which may be NULL, allow. Sets is_whole to false if there are too many conditions to
 * try them all. The caller frees the array. */
static GPtrArray *distinct_values(const struct graph *graph, enum condition_kind kind,
                                  const Given *given, bool *is_whole)
{
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    for (guint i = 0; i < graph->conditions->len; i++) {
        if (graph_condition(graph, i)->condition.kind == kind)
            g_ptr_array_add(conditions, (void *)&graph_condition(graph, i)->condition);
    }
    if (conditions->len > VALUE_CONDITIONS_MAX) {
        g_ptr_array_set_size(conditions, VALUE_CONDITIONS_MAX);
        *is_whole = false;
    }

    g_autoptr(GPtrArray) own_values = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < conditions->len; i++)
        g_ptr_array_add(own_values, condition_own_value(conditions->pdata[i]));
    const GPtrArray *likely = given_values(given, kind);

    GPtrArray *distinct = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) classes = index_list_table_new(NULL);
    for (guint i = 0; i < likely->len + own_values->len; i++) {
        const char *value = i < likely->len ? likely->pdata[i] : own_values->pdata[i - likely->len];
        if (!value || !given_allows(given, kind, value))
            continue;
        GArray *met = index_list_new();
        for (guint j = 0; j < conditions->len; j++) {
            if (condition_matches(conditions->pdata[j], value))
                index_list_add(met, j);
        }
        if (g_hash_table_add(classes, met))
            g_ptr_array_add(distinct, g_strdup(value));
    }
    return distinct;
}

/* --- Finding a host's scenarios --- */

enum {
    SCENARIOS_MAX = 1024,
    FIRST_RANKS_MAX = 256,
    FLAGS_MAX = 10, /* two to this power is SCENARIOS_MAX */
    /* All hosts share this much work, in steps of about ten nanoseconds. */
    WORK_BUDGET = 40000000,
    WORK_OF_A_SCENARIO = 100,
    WORK_OF_A_MATCH = 10,
    /* The search for a scenario in which one section applies gives up past these. */
    DEPTH_MAX = 64,
    TRIES_MAX = 64,
};

struct scenario_finder {
    const struct graph *graph;
    const Host *host; /* that the graph was last settled for */
    struct unknowns *unknowns;
    GHashTable *by_unknowns; /* set -> struct scenario_list */
    GHashTable *flag_lists;  /* each different one, once */
    GPtrArray *versions;     /* NULL until they are needed, and so are the ranks */
    GPtrArray *ranks;
    bool has_all_values;
    guint ranks_of_each;
    bool lists_every_rank;
    gint64 budget;
};

/* What can vary for one host. Flags are the conditions that simply hold or fail. */
struct choices {
    const GArray *flags;
    const GPtrArray *versions; /* NULL if none matters, and so are the ranks */
    const GPtrArray *ranks;
};

static void clear_scenario(void *data)
{
    g_array_unref(((struct scenario_result *)data)->sections);
}

static void scenario_list_free(void *data)
{
    g_array_unref(((struct scenario_list *)data)->scenarios);
    g_free(data);
}

struct scenario_finder *scenario_finder_new(const struct graph *graph, guint ranks_of_each,
                                            bool lists_every_rank)
{
    struct scenario_finder *finder = g_new(struct scenario_finder, 1);
    *finder = (struct scenario_finder){
        .graph = graph,
        .unknowns = unknowns_new(graph),
        .by_unknowns = g_hash_table_new_full(NULL, NULL, NULL, scenario_list_free),
        .flag_lists = index_list_table_new(NULL),
        .has_all_values = true,
        .ranks_of_each = ranks_of_each,
        .lists_every_rank = lists_every_rank,
        .budget = WORK_BUDGET,
    };
    return finder;
}

void scenario_finder_free(struct scenario_finder *finder)
{
    if (!finder)
        return;
    unknowns_free(finder->unknowns);
    g_hash_table_unref(finder->by_unknowns);
    g_hash_table_unref(finder->flag_lists);
    g_clear_pointer(&finder->versions, g_ptr_array_unref);
    g_clear_pointer(&finder->ranks, g_ptr_array_unref);
    g_free(finder);
}

static const struct condition *condition_at(const struct scenario_finder *finder,
                                            const GArray *list, guint position)
{
    return &graph_condition(finder->graph, index_at(list, position))->condition;
}

static const GArray *keep_flags(struct scenario_finder *finder, const GArray *flags)
{
    GArray *kept = g_hash_table_lookup(finder->flag_lists, flags);
    if (!kept) {
        kept = index_list_extend(index_list_new(), flags);
        g_hash_table_add(finder->flag_lists, kept);
    }
    return kept;
}

static int compare_ranks(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static void add_first_ranks(const struct scenario_finder *finder, GPtrArray *ranks)
{
    guint64 count = finder->ranks_of_each;
    for (guint i = 0; finder->lists_every_rank && i < ranks->len; i++)
        count = MAX(count, span_to_number(span_of(ranks->pdata[i])) + 1);
    for (guint rank = 0; rank < MIN(count, FIRST_RANKS_MAX); rank++) {
        g_autofree char *text = g_strdup_printf("%u", rank);
        if (given_allows(finder->host->given, CONDITION_LOCAL_RANK, text) &&
            !g_ptr_array_find_with_equal_func(ranks, text, g_str_equal, NULL))
            g_ptr_array_add(ranks, g_steal_pointer(&text));
    }
    g_ptr_array_sort(ranks, compare_ranks);
}

static const GPtrArray *values_of(struct scenario_finder *finder, enum condition_kind kind)
{
    GPtrArray **values = kind == CONDITION_OPENMPI ? &finder->versions : &finder->ranks;
    if (*values)
        return *values;
    *values = distinct_values(finder->graph, kind, finder->host->given, &finder->has_all_values);
    if (kind == CONDITION_LOCAL_RANK)
        add_first_ranks(finder, *values);
    return *values;
}

static struct choices find_choices(struct scenario_finder *finder)
{
    const GArray *conditions = finder->unknowns->conditions;
    struct choices choices = {
        .ranks = finder->ranks_of_each ? values_of(finder, CONDITION_LOCAL_RANK) : NULL};
    g_autoptr(GArray) flags = index_list_new();
    for (guint i = 0; i < conditions->len; i++) {
        enum condition_kind kind = condition_at(finder, conditions, i)->kind;
        if (kind == CONDITION_OPENMPI)
            choices.versions = values_of(finder, kind);
        else if (kind == CONDITION_LOCAL_RANK)
            choices.ranks = values_of(finder, kind);
        else
            index_list_add(flags, index_at(conditions, i));
    }
    choices.flags = keep_flags(finder, flags);
    return choices;
}

static guint count_of(const GPtrArray *values)
{
    return values ? values->len : 1;
}

static struct scenario assume(const struct choices *choices, const GArray *holding, guint version,
                              guint rank)
{
    return (struct scenario){
        .open = choices->flags->len ? choices->flags : NULL,
        .holding = choices->flags->len ? holding : NULL,
        .local_rank = choices->ranks ? (int)span_to_number(span_of(choices->ranks->pdata[rank]))
                                     : ANY_LOCAL_RANK,
        .openmpi = choices->versions ? choices->versions->pdata[version] : NULL,
    };
}

static gint64 work_of_scenario(const struct scenario_finder *finder)
{
    const struct unknowns *unknowns = finder->unknowns;
    return WORK_OF_A_SCENARIO + unknowns->size +
           (gint64)WORK_OF_A_MATCH * unknowns->conditions->len;
}

static void add_scenario(struct scenario_finder *finder, GArray *scenarios,
                         struct scenario scenario)
{
    struct scenario_result found = {scenario, unknowns_decide(finder->unknowns, &scenario)};
    g_array_append_val(scenarios, found);
    finder->budget -= work_of_scenario(finder);
}

/* The flags that hold in the search's scenario. One that is still unknown does not. */
static const GArray *flags_holding(struct scenario_finder *finder, const struct choices *choices,
                                   const Search *search)
{
    g_autoptr(GArray) holding = index_list_new();
    for (guint i = 0; i < choices->flags->len; i++, finder->budget -= search_depth(search)) {
        if (given_answer(search->given, condition_at(finder, choices->flags, i)) == ANSWER_YES)
            index_list_add(holding, index_at(choices->flags, i));
    }
    return keep_flags(finder, holding);
}

static void add_every_scenario(struct scenario_finder *finder, GArray *scenarios,
                               const struct choices *choices)
{
    g_auto(Search) search = search_start(finder->host, false);
    do {
        for (guint i = choices->flags->len; i-- > 0;)
            search_holds(&search, condition_at(finder, choices->flags, i));
        const GArray *holding = flags_holding(finder, choices, &search);
        for (guint i = 0; i < count_of(choices->versions); i++) {
            for (guint rank = 0; rank < count_of(choices->ranks); rank++)
                add_scenario(finder, scenarios, assume(choices, holding, i, rank));
        }
    } while (search_next(&search));
}

static guint first_allowed(const Search *search, enum condition_kind kind, const GPtrArray *values)
{
    for (guint i = 0; values && i < values->len; i++) {
        if (given_allows(search->given, kind, values->pdata[i]))
            return i;
    }
    return 0;
}

/* A scenario in which the section applies, if one is found soon. */
static struct scenario scenario_for_section(struct scenario_finder *finder,
                                            const struct choices *choices, guint index)
{
    const Document *document = finder->graph->document;
    const struct section *section = document_section(document, index);
    g_auto(Search) search = search_start(finder->host, true);
    search.host.is_launcher = section->is_for_launchers;
    g_autoptr(Evaluator) evaluator = evaluator_new(document->groups, &search.host);
    for (int tries = 0; tries < TRIES_MAX && finder->budget > 0; tries++) {
        enum answer answer = search_decide(&search, evaluator, section->patterns, DEPTH_MAX);
        finder->budget -= (gint64)WORK_OF_A_MATCH * (search_depth(&search) + 1) *
                          (WORK_OF_A_SCENARIO + document->groups->lines->len);
        if (answer == ANSWER_YES || !search_next(&search))
            break;
        evaluator_reset(evaluator);
    }
    return assume(choices, flags_holding(finder, choices, &search),
                  first_allowed(&search, CONDITION_OPENMPI, choices->versions),
                  first_allowed(&search, CONDITION_LOCAL_RANK, choices->ranks));
}

static void add_scenario_once(struct scenario_finder *finder, GArray *scenarios,
                              struct scenario scenario)
{
    for (guint i = 0; i < scenarios->len; i++, finder->budget--) {
        const struct scenario *seen = &g_array_index(scenarios, struct scenario_result, i).scenario;
        if (seen->holding == scenario.holding && seen->local_rank == scenario.local_rank &&
            seen->openmpi == scenario.openmpi)
            return;
    }
    add_scenario(finder, scenarios, scenario);
}

/* Each sampled scenario is also tried with the first rank, so that a difference
 * between ranks shows. */
static void add_sample(struct scenario_finder *finder, GArray *scenarios,
                       const struct choices *choices)
{
    g_autoptr(GArray) none = index_list_new();
    struct scenario plain = assume(choices, keep_flags(finder, none), 0, 0);
    add_scenario(finder, scenarios, plain);
    add_scenario_once(finder, scenarios, assume(choices, choices->flags, 0, 0));
    const GArray *sections = finder->unknowns->sections;
    for (guint i = 0; i < sections->len && scenarios->len < SCENARIOS_MAX && finder->budget > 0;
         i++) {
        struct scenario way = scenario_for_section(finder, choices, index_at(sections, i));
        add_scenario_once(finder, scenarios, way);
        way.local_rank = plain.local_rank;
        add_scenario_once(finder, scenarios, way);
    }
}

static bool can_try_all(const struct scenario_finder *finder, const struct choices *choices)
{
    if (choices->flags->len > FLAGS_MAX)
        return false;
    gint64 count = ((gint64)count_of(choices->versions) * count_of(choices->ranks))
                   << choices->flags->len;
    return count <= SCENARIOS_MAX && count * work_of_scenario(finder) <= finder->budget;
}

static guint64 count_lines(const Document *document, const GArray *scenarios)
{
    guint64 count = 0;
    for (guint i = 0; i < scenarios->len; i++) {
        const GArray *sections = g_array_index(scenarios, struct scenario_result, i).sections;
        for (guint j = 0; j < sections->len; j++) {
            const struct section *section = document_section(document, index_at(sections, j));
            count += section->end - section->first;
        }
    }
    return count;
}

const struct scenario_list *scenario_finder_find(struct scenario_finder *finder, const Host *host)
{
    finder->host = host;
    void *key = GUINT_TO_POINTER(finder->graph->unknowns.set);
    struct scenario_list *list = g_hash_table_lookup(finder->by_unknowns, key);
    if (list)
        return list;
    unknowns_gather(finder->unknowns);
    struct choices choices = find_choices(finder);
    bool tries_all = can_try_all(finder, &choices);
    list = g_new(struct scenario_list, 1);
    *list = (struct scenario_list){g_array_new(FALSE, FALSE, sizeof(struct scenario_result)), 0,
                                   tries_all && finder->has_all_values};
    g_array_set_clear_func(list->scenarios, clear_scenario);
    (tries_all ? add_every_scenario : add_sample)(finder, list->scenarios, &choices);
    list->line_count = count_lines(finder->graph->document, list->scenarios);
    g_hash_table_insert(finder->by_unknowns, key, list);
    return list;
}
