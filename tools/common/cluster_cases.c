#include "cluster_cases.h"

#include "cluster_doubts.h"
#include "cluster_values.h"
#include "index_list.h"
#include "search.h"

enum {
    CASES_MAX = 1024,
    FLAGS_MAX = 10, /* two to this power is CASES_MAX */
    /* All hosts share this much work, in steps of about ten nanoseconds. */
    WORK_BUDGET = 40000000,
    WORK_OF_A_CASE = 100,
    WORK_OF_A_MATCH = 10,
    /* The search for a scenario in which one section applies gives up past these. */
    DEPTH_MAX = 64,
    TRIES_MAX = 64,
};

struct case_finder {
    const struct graph *graph;
    const Host *host; /* at which the graph stands */
    struct doubts *doubts;
    GHashTable *by_doubts;  /* set -> struct case_list */
    GHashTable *flag_lists; /* each different one, once */
    GPtrArray *versions;    /* NULL until they are needed, and so are the ranks */
    GPtrArray *ranks;
    bool has_all_values;
    gint64 budget;
};

/* What can vary for one host. Flags are the conditions that simply hold or fail. */
struct choices {
    const GArray *flags;
    const GPtrArray *versions; /* NULL if none matters, and so are the ranks */
    const GPtrArray *ranks;
};

static void clear_case(void *data)
{
    g_array_unref(((struct outcome_case *)data)->sections);
}

static void case_list_free(void *data)
{
    g_array_unref(((struct case_list *)data)->cases);
    g_free(data);
}

struct case_finder *case_finder_new(const struct graph *graph)
{
    struct case_finder *finder = g_new(struct case_finder, 1);
    *finder = (struct case_finder){
        .graph = graph,

        .doubts = doubts_new(graph),
        .by_doubts = g_hash_table_new_full(NULL, NULL, NULL, case_list_free),
        .flag_lists = index_list_table_new(NULL),
        .has_all_values = true,
        .budget = WORK_BUDGET,
    };
    return finder;
}

void case_finder_free(struct case_finder *finder)
{
    if (!finder)
        return;
    doubts_free(finder->doubts);
    g_hash_table_unref(finder->by_doubts);
    g_hash_table_unref(finder->flag_lists);
    g_clear_pointer(&finder->versions, g_ptr_array_unref);
    g_clear_pointer(&finder->ranks, g_ptr_array_unref);
    g_free(finder);
}

static const struct condition *condition_at(const struct case_finder *finder, const GArray *list,
                                            guint position)
{
    return &graph_condition(finder->graph, index_at(list, position))->condition;
}

static const GArray *keep_flags(struct case_finder *finder, const GArray *flags)
{
    GArray *kept = g_hash_table_lookup(finder->flag_lists, flags);
    if (!kept) {
        kept = index_list_extend(index_list_new(), flags);
        g_hash_table_add(finder->flag_lists, kept);
    }
    return kept;
}

static const GPtrArray *values_of(struct case_finder *finder, enum condition_kind kind)
{
    GPtrArray **values = kind == CONDITION_OPENMPI ? &finder->versions : &finder->ranks;
    if (!*values)
        *values =
            distinct_values(finder->graph, kind, finder->host->given, &finder->has_all_values);
    return *values;
}

static struct choices find_choices(struct case_finder *finder)
{
    const GArray *conditions = finder->doubts->conditions;
    struct choices choices = {0};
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

static struct assumption assume(const struct choices *choices, const GArray *holding, guint version,
                                guint rank)
{
    return (struct assumption){
        .open = choices->flags->len ? choices->flags : NULL,
        .holding = choices->flags->len ? holding : NULL,
        .local_rank = choices->ranks ? (int)span_to_number(span_of(choices->ranks->pdata[rank]))
                                     : ANY_LOCAL_RANK,
        .openmpi = choices->versions ? choices->versions->pdata[version] : NULL,
    };
}

static gint64 work_of_case(const struct case_finder *finder)
{
    const struct doubts *doubts = finder->doubts;
    return WORK_OF_A_CASE + doubts->size + (gint64)WORK_OF_A_MATCH * doubts->conditions->len;
}

static void add_case(struct case_finder *finder, GArray *cases, struct assumption assumed)
{
    struct outcome_case found = {assumed, doubts_decide(finder->doubts, &assumed)};
    g_array_append_val(cases, found);
    finder->budget -= work_of_case(finder);
}

/* The flags that hold in the search's scenario. One that is still unknown does not. */
static const GArray *flags_holding(struct case_finder *finder, const struct choices *choices,
                                   const Search *search)
{
    g_autoptr(GArray) holding = index_list_new();
    for (guint i = 0; i < choices->flags->len; i++, finder->budget -= search_depth(search)) {
        if (given_answer(search->given, condition_at(finder, choices->flags, i)) == ANSWER_YES)
            index_list_add(holding, index_at(choices->flags, i));
    }
    return keep_flags(finder, holding);
}

static void add_every_case(struct case_finder *finder, GArray *cases, const struct choices *choices)
{
    g_auto(Search) search = search_start(finder->host, false);
    do {
        for (guint i = choices->flags->len; i-- > 0;)
            search_holds(&search, condition_at(finder, choices->flags, i));
        const GArray *holding = flags_holding(finder, choices, &search);
        for (guint i = 0; i < count_of(choices->versions); i++) {
            for (guint rank = 0; rank < count_of(choices->ranks); rank++)
                add_case(finder, cases, assume(choices, holding, i, rank));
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
static struct assumption way_into(struct case_finder *finder, const struct choices *choices,
                                  guint index)
{
    const Document *document = finder->graph->document;
    const struct section *section = document_section(document, index);
    g_auto(Search) search = search_start(finder->host, true);
    search.host.is_launcher = section->is_for_launchers;
    g_autoptr(Evaluator) evaluator = evaluator_new(document->groups, &search.host);
    for (int tries = 0; tries < TRIES_MAX && finder->budget > 0; tries++) {
        enum answer answer = search_decide(&search, evaluator, section->patterns, DEPTH_MAX);
        finder->budget -= (gint64)WORK_OF_A_MATCH * (search_depth(&search) + 1) *
                          (WORK_OF_A_CASE + document->groups->lines->len);
        if (answer == ANSWER_YES || !search_next(&search))
            break;
        evaluator_reset(evaluator);
    }
    return assume(choices, flags_holding(finder, choices, &search),
                  first_allowed(&search, CONDITION_OPENMPI, choices->versions),
                  first_allowed(&search, CONDITION_LOCAL_RANK, choices->ranks));
}

static void add_case_once(struct case_finder *finder, GArray *cases, struct assumption assumed)
{
    for (guint i = 0; i < cases->len; i++, finder->budget--) {
        const struct assumption *seen = &g_array_index(cases, struct outcome_case, i).assumed;
        if (seen->holding == assumed.holding && seen->local_rank == assumed.local_rank &&
            seen->openmpi == assumed.openmpi)
            return;
    }
    add_case(finder, cases, assumed);
}

/* Each way comes with the first rank too, so that a difference between ranks shows. */
static void add_sample(struct case_finder *finder, GArray *cases, const struct choices *choices)
{
    g_autoptr(GArray) none = index_list_new();
    struct assumption plain = assume(choices, keep_flags(finder, none), 0, 0);
    add_case(finder, cases, plain);
    add_case_once(finder, cases, assume(choices, choices->flags, 0, 0));
    const GArray *sections = finder->doubts->sections;
    for (guint i = 0; i < sections->len && cases->len < CASES_MAX && finder->budget > 0; i++) {
        struct assumption way = way_into(finder, choices, index_at(sections, i));
        add_case_once(finder, cases, way);
        way.local_rank = plain.local_rank;
        add_case_once(finder, cases, way);
    }
}

static bool can_try_all(const struct case_finder *finder, const struct choices *choices)
{
    if (choices->flags->len > FLAGS_MAX)
        return false;
    gint64 count = ((gint64)count_of(choices->versions) * count_of(choices->ranks))
                   << choices->flags->len;
    return count <= CASES_MAX && count * work_of_case(finder) <= finder->budget;
}

static guint64 count_lines(const Document *document, const GArray *cases)
{
    guint64 count = 0;
    for (guint i = 0; i < cases->len; i++) {
        const GArray *sections = g_array_index(cases, struct outcome_case, i).sections;
        for (guint j = 0; j < sections->len; j++) {
            const struct section *section = document_section(document, index_at(sections, j));
            count += section->end - section->first;
        }
    }
    return count;
}

const struct case_list *case_finder_find(struct case_finder *finder, const Host *host)
{
    finder->host = host;
    void *key = GUINT_TO_POINTER(finder->graph->doubts.set);
    struct case_list *list = g_hash_table_lookup(finder->by_doubts, key);
    if (list)
        return list;
    doubts_gather(finder->doubts);
    struct choices choices = find_choices(finder);
    bool tries_all = can_try_all(finder, &choices);
    list = g_new(struct case_list, 1);
    *list = (struct case_list){g_array_new(FALSE, FALSE, sizeof(struct outcome_case)), 0,
                               tries_all && finder->has_all_values};
    g_array_set_clear_func(list->cases, clear_case);
    (tries_all ? add_every_case : add_sample)(finder, list->cases, &choices);
    list->line_count = count_lines(finder->graph->document, list->cases);
    g_hash_table_insert(finder->by_doubts, key, list);
    return list;
}
