/* From trial calls to the networks that a job can use. */
#include "indexes.h"
#include "ompi/tcp_pairs.h"
#include "survey.h"

static bool is_on_subnet(const Survey *survey, guint host, const struct interface *interface)
{
    const struct host *range = survey_host(survey, host);
    for (guint i = range->first_link; i < range->end_link; i++) {
        const struct link *link = survey_link(survey, i);
        if (!link->fault && same_subnet(&link->interface, interface))
            return true;
    }
    return false;
}

/* 1, 2, 3, 4, 8, 16 and so on: with these steps a ring of hosts holds when many links are dead. */
static bool is_probed_distance(guint distance, guint each_up_to)
{
    return distance <= each_up_to || (distance & (distance - 1)) == 0;
}

/* A peer on another subnet may be reached by a router, at any address that has no nearer way. */
static void plan_calls(GArray *probes, const Survey *survey, guint from, guint peer, bool routed)
{
    const struct link *own = survey_link(survey, from);
    const struct host *range = survey_host(survey, peer);
    for (guint to = range->first_link; to < range->end_link; to++) {
        const struct link *link = survey_link(survey, to);
        if (!link->fault && (routed ? !is_on_subnet(survey, own->host, &link->interface)
                                    : same_subnet(&own->interface, &link->interface)))
            g_array_append_vals(probes, &(struct trial){.from = from, .to = to}, 1);
    }
}

static void plan_link(GArray *probes, const Survey *survey, guint from, guint each_up_to)
{
    const struct link *own = survey_link(survey, from);
    guint distance_on_subnet = 0;
    for (guint distance = 1; distance < survey->hosts->len; distance++) {
        guint peer = (own->host + distance) % survey->hosts->len;
        bool routed = !is_on_subnet(survey, peer, &own->interface);
        if (is_probed_distance(routed ? distance : ++distance_on_subnet, each_up_to))
            plan_calls(probes, survey, from, peer, routed);
    }
}

GArray *networks_plan_neighbours(const Survey *survey, guint host, guint distance)
{
    GArray *probes = trials_new();
    const struct host *range = survey_host(survey, host);
    for (guint link = range->first_link; link < range->end_link; link++) {
        if (!survey_link(survey, link)->fault)
            plan_link(probes, survey, link, distance);
    }
    return probes;
}

GArray *networks_plan_probes(const Survey *survey, guint host)
{
    return networks_plan_neighbours(survey, host, 3);
}

GArray *networks_plan_every_pair(const Survey *survey, guint host)
{
    GArray *probes = trials_new();
    for (guint i = 0; i < survey->networks->len; i++) {
        const GArray *network = survey->networks->pdata[i];
        for (guint own = 0; own < network->len; own++) {
            guint from = index_at(network, own);
            /* Each host starts with the next, so that none gets all calls at once. */
            for (guint step = 1; survey_link(survey, from)->host == host && step < network->len;
                 step++) {
                struct trial call = {.from = from,
                                     .to = index_at(network, (own + step) % network->len)};
                g_array_append_val(probes, call);
            }
        }
    }
    return probes;
}

static guint root_of(guint *parents, guint link)
{
    while (parents[link] != link)
        link = parents[link] = parents[parents[link]];
    return link;
}

/* Returns a forest with one tree for each set of links that good probes join. */
static guint *join_links(const Survey *survey, const GArray *probes)
{
    guint *parents = g_new(guint, survey->links->len);
    for (guint link = 0; link < survey->links->len; link++)
        parents[link] = link;
    for (guint i = 0; i < probes->len; i++) {
        const struct trial *probe = &g_array_index(probes, struct trial, i);
        guint root = root_of(parents, probe->to);
        if (!probe->fault)
            parents[root_of(parents, probe->from)] = root;
    }
    return parents;
}

/* Where hosts have several links in one tree, their first links make a network, and so on. */
static void collect_networks(Survey *survey, guint *parents)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < survey->links->len; i++) {
        const struct link *link = survey_link(survey, i);
        if (link->fault)
            continue;
        guint rail = 0;
        for (guint before = survey_host(survey, link->host)->first_link; before < i; before++)
            rail += root_of(parents, before) == root_of(parents, i);
        char *key = g_strdup_printf("%u %u", root_of(parents, i), rail);
        GArray *network = g_hash_table_lookup(by_key, key);
        if (!network) {
            network = index_list_new();
            g_ptr_array_add(survey->networks, network);
        }
        g_hash_table_insert(by_key, key, g_array_append_val(network, i));
    }
}

/* Takes out the links that have a fault. A link that is then alone gets the given one. */
static void prune(Survey *survey, enum fault if_alone)
{
    for (guint i = survey->networks->len; i-- > 0;) {
        GArray *network = survey->networks->pdata[i];
        for (guint j = network->len; j-- > 0;) {
            if (survey_link(survey, index_at(network, j))->fault)
                g_array_remove_index(network, j);
        }
        if (network->len == 1)
            survey_link(survey, index_at(network, 0))->fault = if_alone;
        if (network->len < 2)
            g_ptr_array_remove_index(survey->networks, i);
    }
}

/* A lone link's calls within its subnet say why it is alone. Routed ones were only guesses. */
static void explain_lone_links(Survey *survey, const GArray *probes)
{
    g_autofree enum fault *faults = g_new0(enum fault, survey->links->len);
    for (guint i = 0; i < probes->len; i++) {
        const struct trial *probe = &g_array_index(probes, struct trial, i);
        if (same_subnet(&survey_link(survey, probe->from)->interface,
                        &survey_link(survey, probe->to)->interface))
            faults[probe->from] = MAX(faults[probe->from], probe->fault);
    }
    for (guint i = 0; i < survey->links->len; i++) {
        if (survey_link(survey, i)->fault == FAULT_ALONE && faults[i])
            survey_link(survey, i)->fault = faults[i];
    }
}

static bool serves_all_with_one_address_each(const Survey *survey, const GArray *network)
{
    bool serves = network->len == survey->hosts->len;
    for (guint i = 0; serves && i < network->len; i++)
        serves = !survey_link(survey, index_at(network, i))->interface.has_more_addresses;
    return serves;
}

/*
 * Open MPI 4.1 calls from a device's first address, and its peer may take calls only from the last.
 * Such a link stays if the hosts cannot do without it, and their Open MPI can use it.
 */
static void drop_those_with_several_addresses(Survey *survey)
{
    bool can_spare = false;
    for (guint i = 0; i < survey->networks->len; i++)
        can_spare |= serves_all_with_one_address_each(survey, survey->networks->pdata[i]);
    for (guint i = 0; i < survey->links->len; i++) {
        struct link *link = survey_link(survey, i);
        if (!link->fault && ((can_spare && link->interface.has_more_addresses) ||
                             link->interface.hangs_own_open_mpi))
            link->fault = FAULT_SEVERAL_ADDRESSES;
    }
    prune(survey, FAULT_PEERS_LEFT_OUT);
}

static bool is_failure_within(const Survey *survey, const GArray *network,
                              const struct trial *trial)
{
    return trial->fault && !survey_link(survey, trial->from)->fault &&
           !survey_link(survey, trial->to)->fault && index_list_contains(network, trial->from) &&
           index_list_contains(network, trial->to);
}

/* Blames the links with the most failures: all of them, since a tie does not say which is bad. */
static bool blame_worst(Survey *survey, const GArray *network, const GArray *trials,
                        enum fault fault)
{
    g_autofree guint *failures = g_new0(guint, survey->links->len);
    guint most = 0;
    for (guint i = 0; i < trials->len; i++) {
        const struct trial *trial = &g_array_index(trials, struct trial, i);
        if (!is_failure_within(survey, network, trial))
            continue;
        failures[trial->from]++;
        failures[trial->to]++;
        most = MAX(most, MAX(failures[trial->from], failures[trial->to]));
    }
    for (guint link = 0; most && link < survey->links->len; link++) {
        if (failures[link] == most)
            survey_link(survey, link)->fault = fault;
    }
    return most > 0;
}

static void drop_failing(Survey *survey, const GArray *trials, enum fault fault)
{
    for (guint i = 0; i < survey->networks->len; i++) {
        while (blame_worst(survey, survey->networks->pdata[i], trials, fault))
            continue;
    }
    prune(survey, fault);
}

void networks_find(Survey *survey, const GArray *probes)
{
    g_autofree guint *parents = join_links(survey, probes);
    collect_networks(survey, parents);
    prune(survey, FAULT_ALONE);
    explain_lone_links(survey, probes);
}

void networks_drop_unreached(Survey *survey, const GArray *failures)
{
    drop_failing(survey, failures, FAULT_SOME_UNREACHED);
    drop_those_with_several_addresses(survey);
}

void networks_drop_stalled(Survey *survey, const GArray *transfers)
{
    for (guint i = 0; i < survey->links->len; i++) {
        struct link *link = survey_link(survey, i);
        if (!link->fault && link->sent_mbps == 0)
            link->fault = FAULT_STALLED;
    }
    drop_failing(survey, transfers, FAULT_STALLED);
}

static guint count_links_at_depth(const Survey *survey, const GArray *network, const guint *depths,
                                  guint depth)
{
    guint count = 0;
    for (guint i = 0; i < network->len; i++)
        count += depths[survey_link(survey, index_at(network, i))->host] == depth;
    return count;
}

/* Of the networks from `depth` on, puts first the one with most hosts that have all earlier ones.
 */
static GArray *bring_widest_forward(Survey *survey, const guint *depths, guint depth)
{
    void **networks = survey->networks->pdata;
    guint widest = depth;
    guint most = 0;
    for (guint i = depth; i < survey->networks->len; i++) {
        guint count = count_links_at_depth(survey, networks[i], depths, depth);
        widest = count > most ? i : widest;
        most = MAX(most, count);
    }
    GArray *network = networks[widest];
    memmove(networks + depth + 1, networks + depth, (widest - depth) * sizeof(void *));
    networks[depth] = network;
    return network;
}

void networks_nest(Survey *survey)
{
    /* How many of the networks so far each host has. */
    g_autofree guint *depths = g_new0(guint, survey->hosts->len);
    for (guint depth = 0; depth < survey->networks->len; depth++) {
        const GArray *network = bring_widest_forward(survey, depths, depth);
        for (guint i = 0; i < network->len; i++) {
            struct link *link = survey_link(survey, index_at(network, i));
            if (depths[link->host] == depth)
                depths[link->host]++;
            else
                link->fault = FAULT_UNMATCHED;
        }
    }
    prune(survey, FAULT_UNMATCHED);
    for (guint i = 0; i < survey->networks->len; i++) {
        const GArray *network = survey->networks->pdata[i];
        for (guint j = 0; j < network->len; j++)
            survey_link(survey, index_at(network, j))->network = i;
    }
}

static guint width_of(const Survey *survey, guint link)
{
    return ((const GArray *)survey->networks->pdata[survey_link(survey, link)->network])->len;
}

GArray *networks_links_of(const Survey *survey, guint host)
{
    GArray *links = index_list_new();
    const struct host *range = survey_host(survey, host);
    for (guint link = range->first_link; link < range->end_link; link++) {
        if (survey_link(survey, link)->fault)
            continue;
        guint at = links->len;
        while (survey->lists_widest_first && at > 0 &&
               width_of(survey, index_at(links, at - 1)) < width_of(survey, link))
            at--;
        g_array_insert_val(links, at, link);
    }
    return links;
}

/* The host's struct tcp_link, as an index list. */
static GArray *tcp_links_of(const Survey *survey, guint host)
{
    GArray *tcp_links = index_list_new();
    g_autoptr(GArray) links = networks_links_of(survey, host);
    for (guint i = 0; i < links->len; i++) {
        const struct link *link = survey_link(survey, index_at(links, i));
        struct ip_network address = address_of(&link->interface);
        tcp_links_add(tcp_links, (struct tcp_link){tcp_network_of(&address), link->network + 1,
                                                   index_at(links, i), tcp_traits_of(&address)});
    }
    tcp_links_renumber(tcp_links);
    return tcp_links;
}

static bool connects_any_two_hosts(const Survey *survey)
{
    g_autoptr(GHashTable) seen = index_list_table_new(NULL);
    for (guint host = 0; host < survey->hosts->len; host++)
        g_hash_table_add(seen, tcp_links_of(survey, host));
    guint count;
    g_autofree void **kinds = g_hash_table_get_keys_as_array(seen, &count);
    for (guint i = 0; i < count; i++) {
        for (guint j = i; j < count; j++) {
            if (tcp_verdict_on(tcp_host_of(kinds[i]), tcp_host_of(kinds[j]),
                               releases_with(TRAIT_PAIRS_EVERY_INTERFACE)) != TCP_CONNECTS)
                return false;
        }
    }
    return true;
}

/* In any order but the kernel's, Open MPI 4.1 calls from one network to another. */
static bool may_leave_kernel_order(const Survey *survey)
{
    bool filters = false;
    for (guint link = 0; link < survey->links->len; link++)
        filters |= !survey_link(survey, link)->fault &&
                   survey_link(survey, link)->interface.filters_by_route;
    return !filters;
}

void networks_make_safe(Survey *survey)
{
    survey->lists_widest_first = false;
    while (survey->networks->len > 1 && !connects_any_two_hosts(survey)) {
        survey->lists_widest_first = !survey->lists_widest_first && may_leave_kernel_order(survey);
        if (survey->lists_widest_first)
            continue;
        const GArray *narrowest = survey->networks->pdata[survey->networks->len - 1];
        for (guint i = 0; i < narrowest->len; i++)
            survey_link(survey, index_at(narrowest, i))->fault = FAULT_OUT_OF_ORDER;
        prune(survey, FAULT_OUT_OF_ORDER);
    }
}
