#include "cluster.h"

#include "base/text.h"
#include "host/pick.h"
#include "patterns.h"
#include "process/on_host.h"

enum {
    /* What walking through all scenarios may cost a view, in lines that it switches on. */
    SCENARIO_BUDGET = 3000000,
    COST_OF_A_SCENARIO = 10,
    DESCRIBED_CONDITIONS_MAX = 6,
};

/* Hosts that the known facts do not tell apart. Each scenario of theirs becomes a class. */
struct alike {
    struct {
        IndexSet sections;
        IndexSet undecided;
        IndexSet unknowns;
        guint tag;
        guint hardware_tag;
    } key;
    GArray *hosts;
    Hardware *hardware;
    const struct scenario_list *scenarios; /* NULL if nothing is to be assumed */
};

/* The walk over all hosts. */
struct host_walk {
    Cluster *cluster;
    struct graph *graph;
    const struct cluster_options *options;
    GArray *hardware_tags;       /* for each host, or NULL */
    GArray *hardware_conditions; /* those that depend on them */
    bool has_each;
    GPtrArray *alikes;
    GHashTable *by_key;
};

static guint hash_alike(const void *data)
{
    const struct alike *it = data;
    return ((it->key.sections * 8191 + it->key.undecided) * 8191 + it->key.unknowns) * 8191 +
           it->key.tag + 127 * it->key.hardware_tag;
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

static struct alike *alike_for(struct host_walk *walk, const Host *host, guint tag,
                               guint hardware_tag)
{
    const struct graph *graph = walk->graph;
    bool has_unknowns = graph->undecided.set != EMPTY_SET;
    bool has_scenarios = (has_unknowns || walk->has_each) && walk->options->try_scenarios;
    struct alike wanted = {.key = {graph->applying.set, graph->undecided.set,
                                   has_unknowns ? graph->unknowns.set : EMPTY_SET, tag,
                                   hardware_tag}};
    struct alike *alike = g_hash_table_lookup(walk->by_key, &wanted);
    if (!alike) {
        alike = g_new(struct alike, 1);
        *alike = wanted;
        alike->hosts = index_list_new();
        alike->hardware = walk->options->known.hardware
                              ? walk->options->known.hardware
                              : inventory_hardware(walk->options->inventory, hardware_tag);
        alike->scenarios =
            has_scenarios ? scenario_finder_find(walk->cluster->scenario_finder, host) : NULL;
        g_ptr_array_add(walk->alikes, alike);
        g_hash_table_add(walk->by_key, alike);
    }
    return alike;
}

/* Answers the conditions that are the same for all hosts, and lists the others. */
static void answer_conditions(struct host_walk *walk, const HostSet *hosts)
{
    struct inventory *inventory = walk->options->inventory;
    g_autoptr(GArray) networks = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    for (guint i = 0; i < walk->graph->conditions->len; i++) {
        const struct graph_condition *it = graph_condition(walk->graph, i);
        enum condition_kind kind = it->condition.kind;
        enum answer answer = host_answer(&walk->options->known, &it->condition);
        g_ptr_array_add(walk->cluster->conditions, condition_to_string(&it->condition));
        if (answer != ANSWER_UNKNOWN || !inventory || condition_has_one_value(kind)) {
            graph_set(walk->graph, it->node, answer);
            continue;
        }
        index_list_add(walk->hardware_conditions, i);
        if (kind == CONDITION_NETWORK)
            g_array_append_val(networks, it->condition.network);
    }
    for (guint i = 0; inventory && i < walk->graph->document->assignments->len; i++)
        line_add_networks(walk->graph->document->assignments->pdata[i], networks);
    if (inventory) {
        inventory_tell_apart(inventory, networks);
        walk->hardware_tags = inventory_tags(inventory, hosts);
    }
}

static void set_hardware(const struct host_walk *walk, Hardware *hardware)
{
    for (guint i = 0; i < walk->hardware_conditions->len; i++) {
        const struct graph_condition *it =
            graph_condition(walk->graph, index_at(walk->hardware_conditions, i));
        graph_set(walk->graph, it->node, hardware_answer(hardware, &it->condition));
    }
}

static void flip_patterns(struct graph *graph, const GArray *patterns)
{
    for (guint i = 0; i < patterns->len; i++) {
        guint node = index_at(graph->pattern_nodes, index_at(patterns, i));
        graph_set(graph, node, answer_of(graph_node(graph, node)->answer == ANSWER_NO));
    }
}

static void sort_out_hosts(struct host_walk *walk, const HostSet *hosts)
{
    const GArray *tags = walk->options->tags ? walk->options->tags : walk->hardware_tags;
    const GArray *hardware = walk->hardware_conditions->len ? walk->hardware_tags : NULL;
    struct pattern_sweep *sweep = pattern_sweep_new(walk->graph->patterns);
    g_autoptr(GArray) order = pattern_sweep_order(sweep, hosts, hardware);
    g_autoptr(GArray) flips = index_list_new();
    g_autofree struct alike **alike_of = g_new0(struct alike *, order->len);

    struct alike *alike = NULL;
    Host here = walk->options->known;
    for (guint i = 0, previous = 0; i < order->len; previous = index_at(order, i++)) {
        guint host = index_at(order, i);
        if (hardware && (i == 0 || index_at(hardware, host) != index_at(hardware, previous))) {
            here.hardware = inventory_hardware(walk->options->inventory, index_at(hardware, host));
            set_hardware(walk, here.hardware);
        }
        here.name = hosts->names->pdata[host];
        pattern_sweep_move(sweep, here.name, g_array_set_size(flips, 0));
        flip_patterns(walk->graph, flips);
        guint tag = tags ? index_at(tags, host) : 0;
        guint hardware_tag = walk->hardware_tags ? index_at(walk->hardware_tags, host) : 0;
        if (graph_settle(walk->graph) || !alike || alike->key.tag != tag ||
            alike->key.hardware_tag != hardware_tag)
            alike = alike_for(walk, &here, tag, hardware_tag);
        alike_of[host] = alike;
    }
    for (guint host = 0; host < order->len; host++)
        index_list_add(alike_of[host]->hosts, host);
    pattern_sweep_free(sweep);
}

static void add_classes(Cluster *cluster, const struct alike *alike, guint count)
{
    const GArray *scenarios = alike->scenarios ? alike->scenarios->scenarios : NULL;
    guint first = cluster->classes->len;
    for (guint i = 0; i < count; i++) {
        struct host_class *class = g_new(struct host_class, 1);
        *class = (struct host_class){
            .hosts = g_array_ref(alike->hosts),
            .tag = alike->key.tag,
            .hardware = alike->hardware,
            .sections = alike->key.sections,
            .undecided = alike->key.undecided,
            .unknowns = alike->key.unknowns,
            .first_scenario = first,
            .end_scenario = first + count,
            .scenario.local_rank = ANY_LOCAL_RANK,
        };
        if (scenarios) {
            const struct scenario_result *it = &g_array_index(scenarios, struct scenario_result, i);
            class->sections = index_set_toggle(cluster->sets, class->sections, it->sections);
            class->scenario = it->scenario;
            class->is_sampled = count < scenarios->len || !alike->scenarios->is_whole;
        }
        cluster->is_sampled = cluster->is_sampled || class->is_sampled;
        g_ptr_array_add(cluster->classes, class);
    }
}

static guint64 cost_of_scenarios(const struct alike *alike)
{
    const struct scenario_list *list = alike->scenarios;
    return list ? (guint64)COST_OF_A_SCENARIO * list->scenarios->len + list->line_count : 0;
}

/* Past the budget, the first hosts with each list of scenarios get the whole list, and the rest get
 * a share of it. */
static void make_classes(Cluster *cluster, const GPtrArray *alikes)
{
    guint64 wanted = 0;
    for (guint i = 0; i < alikes->len; i++)
        wanted += cost_of_scenarios(alikes->pdata[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < alikes->len; i++) {
        const struct alike *alike = alikes->pdata[i];
        guint count = alike->scenarios ? alike->scenarios->scenarios->len : 1;
        if (wanted > SCENARIO_BUDGET && !g_hash_table_add(seen, (void *)alike->scenarios))
            count = MAX((guint)((guint64)count * SCENARIO_BUDGET / wanted), 1);
        add_classes(cluster, alike, count);
    }
}

/* Marks the sections that the set has and `before` lacks as used, and then stores the
 * set in `before`. */
static void mark_used(Cluster *cluster, IndexSet set, IndexSet *before, GArray *scratch)
{
    index_set_subtract(cluster->sets, set, *before, g_array_set_size(scratch, 0));
    for (guint i = 0; i < scratch->len; i++)
        cluster->is_used->data[index_at(scratch, i)] = true;
    *before = set;
}

static void find_used_sections(Cluster *cluster, bool tried_scenarios)
{
    g_autoptr(GArray) scratch = index_list_new();
    IndexSet sections = EMPTY_SET;
    IndexSet undecided = EMPTY_SET;
    for (guint i = 0; i < cluster->classes->len; i++) {
        const struct host_class *class = cluster_class(cluster, i);
        mark_used(cluster, class->sections, &sections, scratch);
        if (!tried_scenarios || class->is_sampled)
            mark_used(cluster, class->undecided, &undecided, scratch);
    }
}

/* How many local ranks it takes to see every value of each `each` line. */
static guint count_ranks_of_each(const Document *document, const struct cluster_options *options)
{
    const GPtrArray *listed = options->inventory ? options->inventory->hardware : NULL;
    guint most = 0;
    for (guint i = 0; i < document->assignments->len; i++) {
        const Assignment *line = document->assignments->pdata[i];
        guint count = line->items ? line->items->len : 0;
        if (!line->items && (line->prefixes & PREFIX_EACH)) {
            count = pick_count_places(line, options->known.hardware);
            for (guint tag = 0; listed && tag < listed->len; tag++) {
                guint places = pick_count_places(line, listed->pdata[tag]);
                count = MAX(count, places);
            }
        }
        most = MAX(most, count);
    }
    return most;
}

static void class_free(void *class)
{
    g_array_unref(((struct host_class *)class)->hosts);
    g_free(class);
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
        .known = options->known,
        .classes = g_ptr_array_new_with_free_func(class_free),
        .conditions = g_ptr_array_new_with_free_func(g_free),
        .sets = graph->section_sets,
        .is_used = g_byte_array_new_take(g_malloc0(section_count), section_count),
        .graph = graph,
    };

    g_autoptr(GArray) hardware_conditions = index_list_new();
    g_autoptr(GPtrArray) alikes = g_ptr_array_new_with_free_func(alike_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(hash_alike, same_alike);
    struct host_walk walk = {cluster, graph,  options, NULL, hardware_conditions,
                             false,   alikes, by_key};
    answer_conditions(&walk, hosts);
    if (options->try_scenarios) {
        guint ranks = host_local_rank(&options->known) ? 0 : count_ranks_of_each(document, options);
        walk.has_each = ranks > 0;
        cluster->scenario_finder = scenario_finder_new(graph, ranks, options->lists_every_rank);
    }
    sort_out_hosts(&walk, hosts);
    index_list_free(walk.hardware_tags);
    make_classes(cluster, alikes);
    find_used_sections(cluster, options->try_scenarios);
    return cluster;
}

void cluster_free(Cluster *cluster)
{
    if (!cluster)
        return;
    g_ptr_array_unref(cluster->classes);
    g_ptr_array_unref(cluster->conditions);
    g_byte_array_unref(cluster->is_used);
    scenario_finder_free(cluster->scenario_finder);
    graph_free(cluster->graph);
    g_free(cluster);
}

GArray *cluster_class_of_each_host(const Cluster *cluster, const HostSet *hosts)
{
    GArray *classes = g_array_set_size(index_list_new(), hosts->names->len);
    for (guint i = 0; i < cluster->classes->len; i++) {
        const GArray *own = cluster_class(cluster, i)->hosts;
        for (guint j = 0; j < own->len; j++)
            g_array_index(classes, guint, index_at(own, j)) = i;
    }
    return classes;
}

Host cluster_host_of(const Cluster *cluster, const struct host_class *class)
{
    Host host = cluster->known;
    host.hardware = class->hardware;
    if (class->scenario.local_rank != ANY_LOCAL_RANK) {
        char rank[16];
        g_snprintf(rank, sizeof rank, "%d", class->scenario.local_rank);
        host.local_rank = lasting_string(rank);
    }
    return host;
}

IndexSet cluster_undecided_in_ranks(const Cluster *cluster, const struct host_class *class)
{
    if (!cluster->graph->has_launcher_sections)
        return class->undecided;
    g_autoptr(GArray) undecided = index_set_list(cluster->sets, class->undecided);
    g_autoptr(GArray) of_daemons = index_list_new();
    for (guint i = 0; i < undecided->len; i++) {
        if (document_section(cluster->document, index_at(undecided, i))->is_for_launchers)
            index_list_add(of_daemons, index_at(undecided, i));
    }
    return index_set_toggle(cluster->sets, class->undecided, of_daemons);
}

GPtrArray *cluster_ineffective_lines(const Cluster *cluster, const struct host_class *class)
{
    GPtrArray *lines = g_ptr_array_new();
    if (!cluster->graph->has_launcher_sections)
        return lines;
    g_autoptr(GArray) applying = index_set_list(cluster->sets, class->sections);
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
                                const struct scenario *scenario)
{
    /* Among many, those that fail go without saying. */
    bool only_holding = scenario->open->len > DESCRIBED_CONDITIONS_MAX && scenario->holding->len;
    const GArray *shown = only_holding ? scenario->holding : scenario->open;
    for (guint i = 0; i < MIN(shown->len, DESCRIBED_CONDITIONS_MAX); i++) {
        guint index = index_at(shown, i);
        g_string_append_printf(text, ", %s%s",
                               index_list_contains(scenario->holding, index) ? "" : "!",
                               EXCERPT_STR(cluster->conditions->pdata[index]));
    }
    if (shown->len > DESCRIBED_CONDITIONS_MAX)
        g_string_append(text, ", ...");
}

char *cluster_describe_scenario(const Cluster *cluster, const struct host_class *class)
{
    const struct scenario *scenario = &class->scenario;
    g_autoptr(GString) text = g_string_new(NULL);
    if (scenario->local_rank != ANY_LOCAL_RANK)
        g_string_append_printf(text, ", local_rank=%d", scenario->local_rank);
    if (scenario->openmpi)
        g_string_append_printf(text, ", openmpi=%s", EXCERPT_STR(scenario->openmpi));
    if (scenario->open)
        describe_conditions(text, cluster, scenario);
    return text->len ? g_strdup(text->str + strlen(", ")) : NULL;
}
