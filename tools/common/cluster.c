#include "cluster.h"

#include "index_list.h"
#include "pattern_sweep.h"
#include "printable.h"

enum {
    /* What walking through all cases may cost a view, in lines that it switches on. */
    CASE_BUDGET = 3000000,
    COST_OF_A_CASE = 10,
    DESCRIBED_CONDITIONS_MAX = 6,
};

/* Hosts that the known facts do not tell apart. Each case of theirs becomes a group. */
struct alike {
    struct {
        IndexSet sections;
        IndexSet undecided;
        IndexSet doubts;
        guint tag;
    } key;
    GArray *hosts;
    const struct case_list *cases; /* NULL if nothing is to be assumed */
};

/* The walk over all hosts. */
struct survey {
    Cluster *cluster;
    struct graph *graph;
    const struct cluster_options *options;
    GArray *hardware_tags;       /* for each host, or NULL */
    GArray *hardware_conditions; /* those that depend on them */
    GPtrArray *alikes;
    GHashTable *by_key;
};

static guint hash_alike(const void *data)
{
    const struct alike *it = data;
    return ((it->key.sections * 8191 + it->key.undecided) * 8191 + it->key.doubts) * 8191 +
           it->key.tag;
}

static gboolean same_alike(const void *left, const void *right)
{
    const struct alike *a = left;
    return memcmp(&a->key, &((const struct alike *)right)->key, sizeof a->key) == 0;
}

static void alike_free(void *alike)
{
    g_array_unref(((struct alike *)alike)->hosts);
    g_free(alike);
}

static struct alike *alike_for(struct survey *survey, const Host *host, guint tag)
{
    const struct graph *graph = survey->graph;
    bool has_doubts = graph->undecided.set != EMPTY_SET;
    bool has_cases = has_doubts && survey->options->try_outcomes;
    struct alike wanted = {.key = {graph->applying.set, graph->undecided.set,
                                   has_doubts ? graph->doubts.set : EMPTY_SET, tag}};
    struct alike *alike = g_hash_table_lookup(survey->by_key, &wanted);
    if (!alike) {
        alike = g_new(struct alike, 1);
        *alike = wanted;
        alike->hosts = index_list_new();
        alike->cases = has_cases ? case_finder_find(survey->cluster->case_finder, host) : NULL;
        g_ptr_array_add(survey->alikes, alike);
        g_hash_table_add(survey->by_key, alike);
    }
    return alike;
}

/* Answers the conditions that are the same for all hosts, and lists the others. */
static void answer_conditions(struct survey *survey, const HostSet *hosts)
{
    struct interfaces *interfaces = survey->options->interfaces;
    g_autoptr(GArray) networks = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    for (guint i = 0; i < survey->graph->conditions->len; i++) {
        const struct graph_condition *it = graph_condition(survey->graph, i);
        enum condition_kind kind = it->condition.kind;
        enum answer answer = host_answer(&survey->options->known, &it->condition);
        g_ptr_array_add(survey->cluster->conditions, condition_to_string(&it->condition));
        if (answer != ANSWER_UNKNOWN || !interfaces || condition_has_one_value(kind)) {
            graph_set(survey->graph, it->node, answer);
            continue;
        }
        index_list_add(survey->hardware_conditions, i);
        if (kind == CONDITION_NETWORK)
            g_array_append_val(networks, it->condition.network);
    }
    if (interfaces) {
        interfaces_tell_apart(interfaces, networks);
        survey->hardware_tags = interfaces_tags(interfaces, hosts);
    }
}

static void set_hardware(const struct survey *survey, Hardware *hardware)
{
    for (guint i = 0; i < survey->hardware_conditions->len; i++) {
        const struct graph_condition *it =
            graph_condition(survey->graph, index_at(survey->hardware_conditions, i));
        graph_set(survey->graph, it->node, hardware_answer(hardware, &it->condition));
    }
}

static void flip_patterns(struct graph *graph, const GArray *patterns)
{
    for (guint i = 0; i < patterns->len; i++) {
        guint node = index_at(graph->pattern_nodes, index_at(patterns, i));
        graph_set(graph, node, answer_of(graph_node(graph, node)->answer == ANSWER_NO));
    }
}

static void sort_out_hosts(struct survey *survey, const HostSet *hosts)
{
    const GArray *tags = survey->options->tags ? survey->options->tags : survey->hardware_tags;
    const GArray *hardware = survey->hardware_conditions->len ? survey->hardware_tags : NULL;
    struct pattern_sweep *sweep = pattern_sweep_new(survey->graph->patterns);
    g_autoptr(GArray) order = pattern_sweep_order(sweep, hosts, hardware);
    g_autoptr(GArray) flips = index_list_new();
    g_autofree struct alike **alike_of = g_new0(struct alike *, order->len);

    struct alike *alike = NULL;
    Host here = survey->options->known;
    for (guint i = 0, previous = 0; i < order->len; previous = index_at(order, i++)) {
        guint host = index_at(order, i);
        if (hardware && (i == 0 || index_at(hardware, host) != index_at(hardware, previous))) {
            here.hardware =
                interfaces_hardware(survey->options->interfaces, index_at(hardware, host));
            set_hardware(survey, here.hardware);
        }
        here.name = hosts->names->pdata[host];
        pattern_sweep_move(sweep, here.name, g_array_set_size(flips, 0));
        flip_patterns(survey->graph, flips);
        guint tag = tags ? index_at(tags, host) : 0;
        if (graph_settle(survey->graph) || !alike || alike->key.tag != tag)
            alike = alike_for(survey, &here, tag);
        alike_of[host] = alike;
    }
    for (guint host = 0; host < order->len; host++)
        index_list_add(alike_of[host]->hosts, host);
    pattern_sweep_free(sweep);
}

static void add_groups(Cluster *cluster, const struct alike *alike, guint count)
{
    const GArray *cases = alike->cases ? alike->cases->cases : NULL;
    guint first = cluster->groups->len;
    for (guint i = 0; i < count; i++) {
        struct host_group *group = g_new(struct host_group, 1);
        *group = (struct host_group){
            .hosts = g_array_ref(alike->hosts),
            .tag = alike->key.tag,
            .sections = alike->key.sections,
            .undecided = alike->key.undecided,
            .doubts = alike->key.doubts,
            .first_case = first,
            .end_case = first + count,
            .assumed.local_rank = ANY_LOCAL_RANK,
        };
        if (cases) {
            const struct outcome_case *it = &g_array_index(cases, struct outcome_case, i);
            group->sections = index_set_toggle(cluster->sets, group->sections, it->sections);
            group->assumed = it->assumed;
            group->lacks_cases = count < cases->len || !alike->cases->is_whole;
        }
        cluster->lacks_cases = cluster->lacks_cases || group->lacks_cases;
        g_ptr_array_add(cluster->groups, group);
    }
}

static guint64 cost_of_cases(const struct alike *alike)
{
    const struct case_list *list = alike->cases;
    return list ? (guint64)COST_OF_A_CASE * list->cases->len + list->line_count : 0;
}

/* Past the budget, the first hosts with each list of cases get it whole, and the rest a share. */
static void make_groups(Cluster *cluster, const GPtrArray *alikes)
{
    guint64 wanted = 0;
    for (guint i = 0; i < alikes->len; i++)
        wanted += cost_of_cases(alikes->pdata[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < alikes->len; i++) {
        const struct alike *alike = alikes->pdata[i];
        guint count = alike->cases ? alike->cases->cases->len : 1;
        if (wanted > CASE_BUDGET && !g_hash_table_add(seen, (void *)alike->cases))
            count = MAX((guint)((guint64)count * CASE_BUDGET / wanted), 1);
        add_groups(cluster, alike, count);
    }
}

/* Marks what the set adds to the one before it, and puts it in that one's place. */
static void mark_used(Cluster *cluster, IndexSet set, IndexSet *before, GArray *scratch)
{
    index_set_subtract(cluster->sets, set, *before, g_array_set_size(scratch, 0));
    for (guint i = 0; i < scratch->len; i++)
        cluster->is_used->data[index_at(scratch, i)] = true;
    *before = set;
}

static void find_used_sections(Cluster *cluster, bool tried_outcomes)
{
    g_autoptr(GArray) scratch = index_list_new();
    IndexSet sections = EMPTY_SET;
    IndexSet undecided = EMPTY_SET;
    for (guint i = 0; i < cluster->groups->len; i++) {
        const struct host_group *group = cluster_group(cluster, i);
        mark_used(cluster, group->sections, &sections, scratch);
        if (!tried_outcomes || group->lacks_cases)
            mark_used(cluster, group->undecided, &undecided, scratch);
    }
}

static void group_free(void *group)
{
    g_array_unref(((struct host_group *)group)->hosts);
    g_free(group);
}

Cluster *cluster_build(const Document *document, const HostSet *hosts,
                       const struct cluster_options *options)
{
    static const struct cluster_options no_options;
    options = options ? options : &no_options;
    struct graph *graph = graph_new(document);
    guint section_count = document->sections->len;
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){
        .document = document,
        .groups = g_ptr_array_new_with_free_func(group_free),
        .conditions = g_ptr_array_new_with_free_func(g_free),
        .sets = graph->section_sets,
        .is_used = g_byte_array_new_take(g_malloc0(section_count), section_count),
        .graph = graph,
        .case_finder = options->try_outcomes ? case_finder_new(graph) : NULL,
    };

    g_autoptr(GArray) hardware_conditions = index_list_new();
    g_autoptr(GPtrArray) alikes = g_ptr_array_new_with_free_func(alike_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(hash_alike, same_alike);
    struct survey survey = {cluster, graph, options, NULL, hardware_conditions, alikes, by_key};
    answer_conditions(&survey, hosts);
    sort_out_hosts(&survey, hosts);
    index_list_free(survey.hardware_tags);
    make_groups(cluster, alikes);
    find_used_sections(cluster, options->try_outcomes);
    return cluster;
}

void cluster_free(Cluster *cluster)
{
    if (!cluster)
        return;
    g_ptr_array_unref(cluster->groups);
    g_ptr_array_unref(cluster->conditions);
    g_byte_array_unref(cluster->is_used);
    case_finder_free(cluster->case_finder);
    graph_free(cluster->graph);
    g_free(cluster);
}

IndexSet cluster_undecided_in_ranks(const Cluster *cluster, const struct host_group *group)
{
    if (!cluster->graph->has_daemon_sections)
        return group->undecided;
    g_autoptr(GArray) undecided = index_set_list(cluster->sets, group->undecided);
    g_autoptr(GArray) of_daemons = index_list_new();
    for (guint i = 0; i < undecided->len; i++) {
        if (document_section(cluster->document, index_at(undecided, i))->is_for_launchers)
            index_list_add(of_daemons, index_at(undecided, i));
    }
    return index_set_toggle(cluster->sets, group->undecided, of_daemons);
}

GPtrArray *cluster_ineffective_lines(const Cluster *cluster, const struct host_group *group)
{
    GPtrArray *lines = g_ptr_array_new();
    if (!cluster->graph->has_daemon_sections)
        return lines;
    g_autoptr(GArray) applying = index_set_list(cluster->sets, group->sections);
    for (guint i = 0; i < applying->len; i++) {
        guint ranks = index_at(applying, i);
        if (ranks == 0 || !document_section(cluster->document, ranks - 1)->is_for_launchers ||
            index_list_contains(applying, ranks - 1))
            continue;
        const struct section *daemons = document_section(cluster->document, ranks - 1);
        for (guint line = daemons->first; line < daemons->end; line++)
            g_ptr_array_add(lines, cluster->document->assignments->pdata[line]);
    }
    return lines;
}

enum answer cluster_term_holds(const Cluster *cluster, const struct term *term)
{
    const struct graph_node *node = graph_find(cluster->graph, term);
    return node ? node->best_answer : ANSWER_UNKNOWN;
}

static void describe_conditions(GString *text, const Cluster *cluster,
                                const struct assumption *assumed)
{
    /* Among many, those that fail go without saying. */
    bool only_holding = assumed->open->len > DESCRIBED_CONDITIONS_MAX && assumed->holding->len;
    const GArray *shown = only_holding ? assumed->holding : assumed->open;
    for (guint i = 0; i < MIN(shown->len, DESCRIBED_CONDITIONS_MAX); i++) {
        guint index = index_at(shown, i);
        g_string_append_printf(text, ", %s%s",
                               index_list_contains(assumed->holding, index) ? "" : "!",
                               EXCERPT_STR(cluster->conditions->pdata[index]));
    }
    if (shown->len > DESCRIBED_CONDITIONS_MAX)
        g_string_append(text, ", ...");
}

char *cluster_describe_assumption(const Cluster *cluster, const struct host_group *group)
{
    const struct assumption *assumed = &group->assumed;
    g_autoptr(GString) text = g_string_new(NULL);
    if (assumed->local_rank != ANY_LOCAL_RANK)
        g_string_append_printf(text, ", local_rank=%d", assumed->local_rank);
    if (assumed->openmpi)
        g_string_append_printf(text, ", openmpi=%s", EXCERPT_STR(assumed->openmpi));
    if (assumed->open)
        describe_conditions(text, cluster, assumed);
    return text->len ? g_strdup(text->str + strlen(", ")) : NULL;
}
