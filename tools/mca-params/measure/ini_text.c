/* A finished survey as a mca-params.ini: rules by network, and sections for the hosts that differ.
 */
#include "indexes.h"
#include "measure.h"
#include "ompi/device_list.h"
#include "ompi/tcp_pairs.h"

static const struct likeness like_bandwidth = {1.07, 0};
/* Waking a process adds tens of microseconds to a round trip, or does not. */
static const struct likeness like_latency = {2, 50};
/* Of the fastest link's bandwidth. */
static const double least_useful_share = 0.05;

static const char use_all_links[] =
    "pml_ob1_use_all_rdma = true    # large messages use the links of higher latency too\n";

/* What is written for a link, or for a range of addresses. */
struct entry {
    char *name;
    guint bandwidth;
    guint latency;
    struct ip_network range;
};

struct writer {
    const Survey *survey;
    struct entry *links; /* by the link's index; they borrow their names */
    GArray *ranges;      /* the same for the rules, which own theirs */
    bool uses_all_links;
    const char *usual_list;
};

enum {
    WIDEST_PREFIX = 8
};

static void enter_network(struct entry *entries, const Survey *survey, const GArray *network)
{
    g_autofree double *rates = g_new(double, network->len);
    g_autofree double *delays = g_new(double, network->len);
    for (guint i = 0; i < network->len; i++) {
        rates[i] = survey_link(survey, index_at(network, i))->sent_mbps;
        delays[i] = survey_link(survey, index_at(network, i))->latency_us;
    }
    merge_alike(rates, network->len, like_bandwidth);
    merge_alike(delays, network->len, like_latency);
    for (guint i = 0; i < network->len; i++) {
        guint link = index_at(network, i);
        entries[link] = (struct entry){survey_link(survey, link)->interface.name,
                                       round_figure(rates[i]), round_figure(delays[i]),
                                       address_of(&survey_link(survey, link)->interface)};
    }
}

static const struct entry *fastest_of(const struct entry *list, guint count)
{
    const struct entry *fastest = list;
    for (guint i = 1; i < count; i++)
        fastest = list[i].bandwidth > fastest->bandwidth ? &list[i] : fastest;
    return fastest;
}

static bool adds_bandwidth(const struct entry *entry, const struct entry *fastest)
{
    return entry->bandwidth >= least_useful_share * fastest->bandwidth;
}

/*
 * Open MPI sends a peer's messages, large ones too, only over the links of the very lowest latency.
 * Noise must not take that place from a useful link, nor give it to one that only delays messages.
 */
static void settle_close_latencies(struct entry *list, guint count)
{
    const struct entry *fastest = fastest_of(list, count);
    for (guint i = 0; i < count; i++) {
        if (!are_alike(list[i].latency, fastest->latency, like_latency))
            continue;
        list[i].latency = adds_bandwidth(&list[i], fastest)
                              ? fastest->latency
                              : MAX(list[i].latency, fastest->latency + 1);
    }
}

static bool latency_idles_a_useful_link(const struct entry *list, guint count)
{
    const struct entry *fastest = fastest_of(list, count);
    guint lowest = G_MAXUINT;
    for (guint i = 0; i < count; i++)
        lowest = MIN(lowest, list[i].latency);
    for (guint i = 0; i < count; i++) {
        if (list[i].latency > lowest && adds_bandwidth(&list[i], fastest))
            return true;
    }
    return false;
}

static bool holds(const struct ip_network *range, const struct interface *interface)
{
    struct ip_network address = address_of(interface);
    return interface->address && ip_network_contains(range, &address);
}

static struct entry *range_of(const GArray *ranges, const struct interface *interface)
{
    for (guint i = 0; i < ranges->len; i++) {
        if (holds(&g_array_index(ranges, struct entry, i).range, interface))
            return &g_array_index(ranges, struct entry, i);
    }
    return NULL;
}

/* The network's subnets (struct entry), without figures. */
static GArray *subnets_of(const Survey *survey, const GArray *network)
{
    GArray *subnets = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (guint i = 0; i < network->len; i++) {
        const struct interface *interface = &survey_link(survey, index_at(network, i))->interface;
        if (!range_of(subnets, interface))
            g_array_append_vals(subnets, &(struct entry){.range = subnet_of_interface(interface)},
                                1);
    }
    return subnets;
}

/* One range serves for routed subnets, and for a new one among them, unless it takes in others. */
static void merge_subnets(const Survey *survey, GArray *subnets)
{
    struct ip_network whole = g_array_index(subnets, struct entry, 0).range;
    for (guint i = 1; i < subnets->len; i++) {
        const struct ip_network *subnet = &g_array_index(subnets, struct entry, i).range;
        while (subnet->prefix < whole.prefix || !ip_network_contains(&whole, subnet))
            whole = ip_network_of(&whole, whole.prefix - 1U);
    }
    bool fits = whole.prefix >= WIDEST_PREFIX;
    for (guint link = 0; fits && link < survey->links->len; link++) {
        const struct interface *interface = &survey_link(survey, link)->interface;
        fits = !holds(&whole, interface) || range_of(subnets, interface);
    }
    if (fits)
        g_array_index(g_array_set_size(subnets, 1), struct entry, 0).range = whole;
}

/* Gives the range the median figures of the network's links in it. */
static void add_range(struct writer *writer, const GArray *network, struct entry range)
{
    g_autofree double *rates = g_new(double, network->len);
    g_autofree double *delays = g_new(double, network->len);
    guint count = 0;
    for (guint i = 0; i < network->len; i++) {
        const struct entry *link = &writer->links[index_at(network, i)];
        rates[count] = link->bandwidth;
        delays[count] = link->latency;
        count += ip_network_contains(&range.range, &link->range);
    }
    range.name = ip_network_to_string(&range.range);
    range.bandwidth = (guint)median(rates, count);
    range.latency = (guint)median(delays, count);
    g_array_append_val(writer->ranges, range);
}

static void append_routes(GString *ini, const GArray *subnets)
{
    if (subnets->len < 2 || !tcp_network_of(&g_array_index(subnets, struct entry, 0).range))
        return;
    for (guint i = 0; i < subnets->len; i++) {
        g_autofree char *text =
            ip_network_to_string(&g_array_index(subnets, struct entry, i).range);
        g_string_append_printf(ini, "%s%s", i ? ", " : "# lint: routed ", text);
    }
    g_string_append_c(ini, '\n');
}

static void add_network(struct writer *writer, GString *ini, const GArray *network)
{
    g_autofree char *description = survey_describe_network(writer->survey, network);
    g_string_append_printf(ini, "# %s joins %u hosts.\n", description, network->len);
    enter_network(writer->links, writer->survey, network);
    g_autoptr(GArray) subnets = subnets_of(writer->survey, network);
    append_routes(ini, subnets);
    merge_subnets(writer->survey, subnets);
    /* A second card on one subnet shares the rule of the first. */
    if (range_of(writer->ranges, &survey_link(writer->survey, index_at(network, 0))->interface))
        return;
    for (guint i = 0; i < subnets->len; i++)
        add_range(writer, network, g_array_index(subnets, struct entry, i));
}

/* What a line says of each entry. */
enum field {
    NAME_ALONE,
    NETWORK_TERM,
    BANDWIDTH,
    LATENCY
};

static void append_line(GString *ini, const char *key, const GArray *entries, guint count,
                        enum field field)
{
    g_string_append_printf(ini, "%s =", key);
    for (guint i = 0; i < count; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        g_string_append_printf(ini, "%s %s%s", i ? "," : "",
                               field == NETWORK_TERM ? "network=" : "", entry->name);
        if (field >= BANDWIDTH)
            g_string_append_printf(ini, "=%u",
                                   field == BANDWIDTH ? entry->bandwidth : entry->latency);
    }
    g_string_append_c(ini, '\n');
}

/* Returns whether the latencies then need the line that uses all links. */
static bool settle(GArray *entries)
{
    struct entry *first = &g_array_index(entries, struct entry, 0);
    settle_close_latencies(first, entries->len);
    return latency_idles_a_useful_link(first, entries->len);
}

/* Whether `pick` gives the host just these links, in this order. */
static bool rule_picks(const struct writer *writer, const struct host *host, const GArray *links)
{
    guint next = 0;
    for (guint link = host->first_link; link < host->end_link; link++) {
        const struct interface *interface = &survey_link(writer->survey, link)->interface;
        if (next < links->len && index_at(links, next) == link)
            next++;
        else if (interface->fault != FAULT_DOWN && interface->fault != FAULT_NO_CARRIER &&
                 range_of(writer->ranges, interface))
            return false;
    }
    return next == links->len;
}

/* The host's links (struct entry), in the order of its list. */
static GArray *entries_of(const struct writer *writer, const GArray *links)
{
    GArray *own = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (guint i = 0; i < links->len; i++)
        g_array_append_vals(own, &writer->links[index_at(links, i)], 1);
    return own;
}

/* A line that names the host's links, or an empty text if `pick` finds them. */
static char *list_by_name(const struct writer *writer, guint host)
{
    g_autoptr(GArray) links = networks_links_of(writer->survey, host);
    g_autoptr(GArray) own = entries_of(writer, links);
    GString *line = g_string_new(NULL);
    if (!rule_picks(writer, survey_host(writer->survey, host), links))
        append_line(line, TCP_INCLUDE_LIST, own, own->len, NAME_ALONE);
    return g_string_free(line, FALSE);
}

/* Where `pick` suits no host, it would not suit a new one either. The commonest list serves then.
 */
static char *usual_list(const struct writer *writer)
{
    struct text_groups lists = text_groups_new();
    for (guint host = 0; host < writer->survey->hosts->len; host++)
        text_groups_add(&lists, list_by_name(writer, host), host);
    guint usual = 0;
    for (guint i = 1; *(char *)lists.texts->pdata[usual] && i < lists.texts->len; i++) {
        if (!*(char *)lists.texts->pdata[i] ||
            text_groups_members(&lists, i)->len > text_groups_members(&lists, usual)->len)
            usual = i;
    }
    char *line = g_strdup(lists.texts->pdata[usual]);
    text_groups_clear(&lists);
    return line;
}

/* The header leaves alone a host that is not on the first network, such as a login node. */
static void append_rules(struct writer *writer, GString *ini, guint in_first, guint on_all_hosts)
{
    GArray *ranges = writer->ranges;
    for (guint i = 0; in_first > 1 && i < in_first; i++)
        g_string_append_printf(ini, "@measured_hosts = network=%s\n",
                               g_array_index(ranges, struct entry, i).name);
    g_string_append_printf(ini, "\n[%s%s]\n", in_first > 1 ? "@measured_hosts" : "network=",
                           in_first > 1 ? "" : g_array_index(ranges, struct entry, 0).name);
    writer->uses_all_links = settle(ranges);
    append_line(ini, "pick " ORTE_INCLUDE_LIST, ranges, on_all_hosts, NETWORK_TERM);
    if (*writer->usual_list)
        g_string_append(ini, writer->usual_list);
    else
        append_line(ini, "pick " TCP_INCLUDE_LIST, ranges, ranges->len, NETWORK_TERM);
    append_line(ini, "btl_tcp_bandwidth", ranges, ranges->len, BANDWIDTH);
    append_line(ini, "btl_tcp_latency", ranges, ranges->len, LATENCY);
    g_string_append(ini, writer->uses_all_links ? use_all_links : "");
}

/* The lines by which the host differs from the rules. */
static char *exceptions_of(const struct writer *writer, guint host)
{
    g_autofree char *list = list_by_name(writer, host);
    GString *lines = g_string_new(strcmp(list, writer->usual_list) == 0 ? "" : list);
    g_autoptr(GArray) links = networks_links_of(writer->survey, host);
    g_autoptr(GArray) own = entries_of(writer, links);
    bool needs_all_links = settle(own);
    for (guint i = 0; i < links->len; i++) {
        const struct entry *link = &g_array_index(own, struct entry, i);
        const struct entry *rule =
            range_of(writer->ranges, &survey_link(writer->survey, index_at(links, i))->interface);
        if (!rule || !are_alike(link->bandwidth, rule->bandwidth, like_bandwidth))
            g_string_append_printf(lines, "btl_tcp_bandwidth_%s = %u\n", link->name,
                                   link->bandwidth);
        if (!rule || !are_alike(link->latency, rule->latency, like_latency))
            g_string_append_printf(lines, "btl_tcp_latency_%s = %u\n", link->name, link->latency);
    }
    g_string_append(lines, needs_all_links && !writer->uses_all_links ? use_all_links : "");
    return g_string_free(lines, FALSE);
}

static void append_exceptions(const struct writer *writer, GString *ini)
{
    struct text_groups groups = text_groups_new();
    for (guint host = 0; host < writer->survey->hosts->len; host++)
        text_groups_add(&groups, exceptions_of(writer, host), host);
    for (guint i = 0; i < groups.texts->len; i++) {
        const char *lines = groups.texts->pdata[i];
        g_autofree char *header = host_fold(writer->survey->names, text_groups_members(&groups, i));
        if (*lines)
            g_string_append_printf(ini, "\n[%s]\n%s", header, lines);
    }
    text_groups_clear(&groups);
}

static void entry_clear(void *entry)
{
    g_free(((struct entry *)entry)->name);
}

char *ini_text_of(const Survey *survey)
{
    GString *ini = g_string_new(
        "# From mca-params measure. Bandwidth is in Mbps, and latency in microseconds.\n");
    g_autofree struct entry *links = g_new0(struct entry, survey->links->len);
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct entry));
    g_array_set_clear_func(ranges, entry_clear);
    struct writer writer = {survey, links, ranges, false, NULL};
    guint in_first = 0;
    guint on_all_hosts = 0;
    for (guint i = 0; i < survey->networks->len; i++) {
        const GArray *network = survey->networks->pdata[i];
        add_network(&writer, ini, network);
        in_first = i == 0 ? ranges->len : in_first;
        on_all_hosts = network->len == survey->hosts->len ? ranges->len : on_all_hosts;
    }
    g_autofree char *list = usual_list(&writer);
    writer.usual_list = list;
    append_rules(&writer, ini, in_first, on_all_hosts);
    append_exceptions(&writer, ini);
    return g_string_free(ini, FALSE);
}
