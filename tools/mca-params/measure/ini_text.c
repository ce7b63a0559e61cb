/* A finished survey as a mca-params.ini, and what an admin should know beside it. */
#include "indexes.h"
#include "survey.h"

static const struct likeness like_bandwidth = {1.07, 0};
/* Waking a process adds tens of microseconds to a round trip, or does not. */
static const struct likeness like_latency = {2, 50};
/* Of the fastest link's bandwidth. */
static const double least_useful_share = 0.05;

static const char use_all_links[] =
    "pml_ob1_use_all_rdma = true    # large messages use the links of higher latency too\n";

/* What is written for a link. */
struct entry {
    const char *name; /* NULL if the link is left out */
    guint network_size;
    guint bandwidth;
    guint latency;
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
        entries[link] = (struct entry){survey_link(survey, link)->interface.name, network->len,
                                       round_figure(rates[i]), round_figure(delays[i])};
    }
}

/*
 * Open MPI 4.1 hands a peer's addresses to the listed interfaces in the kernel's order, whatever
 * the list's. So the list keeps that order, except that a network which some peers lack must come
 * after those that they have.
 */
static GArray *list_entries(const struct entry *entries, const struct host *host)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (guint link = host->first_link; link < host->end_link; link++) {
        guint at = list->len;
        while (at > 0 &&
               g_array_index(list, struct entry, at - 1).network_size < entries[link].network_size)
            at--;
        if (entries[link].name)
            g_array_insert_val(list, at, entries[link]);
    }
    return list;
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

static char *section_body(const struct entry *entries, const struct host *host)
{
    g_autoptr(GArray) list = list_entries(entries, host);
    struct entry *first = &g_array_index(list, struct entry, 0);
    settle_close_latencies(first, list->len);
    const char *all_links = latency_idles_a_useful_link(first, list->len) ? use_all_links : "";
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) bandwidths = g_string_new(NULL);
    g_autoptr(GString) latencies = g_string_new(NULL);
    for (guint i = 0; i < list->len; i++) {
        const struct entry *entry = &first[i];
        const char *comma = i ? ", " : "";
        g_string_append_printf(names, "%s%s", comma, entry->name);
        g_string_append_printf(bandwidths, "%s%s=%u", comma, entry->name, entry->bandwidth);
        g_string_append_printf(latencies, "%s%s=%u", comma, entry->name, entry->latency);
    }
    return g_strdup_printf("btl_tcp_if_include = %s\n"
                           "btl_tcp_bandwidth  = %s\n"
                           "btl_tcp_latency    = %s\n%s",
                           names->str, bandwidths->str, latencies->str, all_links);
}

static void append_sections(GString *ini, const Survey *survey, const struct entry *entries)
{
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) hosts_by_body =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, index_list_free);
    for (guint host = 0; host < survey->hosts->len; host++) {
        g_autofree char *body = section_body(entries, survey_host(survey, host));
        GArray *hosts = g_hash_table_lookup(hosts_by_body, body);
        if (!hosts) {
            hosts = index_list_new();
            g_hash_table_insert(hosts_by_body, body, hosts);
            g_ptr_array_add(bodies, g_steal_pointer(&body));
        }
        g_array_append_val(hosts, host);
    }
    for (guint i = 0; i < bodies->len; i++) {
        const char *body = bodies->pdata[i];
        g_autofree char *header =
            host_fold(survey->names, g_hash_table_lookup(hosts_by_body, body));
        g_string_append_printf(ini, "\n[%s]\n%s", header, body);
    }
}

char *ini_text_of(const Survey *survey)
{
    GString *ini = g_string_new(
        "# From mca-params measure. Bandwidth is in Mbps, and latency in microseconds.\n");
    g_autofree struct entry *entries = g_new0(struct entry, survey->links->len);
    for (guint i = 0; i < survey->networks->len; i++) {
        const GArray *network = survey->networks->pdata[i];
        g_autofree char *description = survey_describe_network(survey, network);
        g_string_append_printf(ini, "# %s joins %u hosts.\n", description, network->len);
        enter_network(entries, survey, network);
    }
    append_sections(ini, survey, entries);
    return g_string_free(ini, FALSE);
}

/* A link is slow below this share of its network's median, or above this latency. */
static const double slow_share = 0.7;
static const struct likeness usual_latency = {3, 200};
static const struct likeness same_remark = {1.1, 0};

static const char unmatched[] =
    "other hosts have another network in its place, and Open MPI 4.1 would hang on pairing the "
    "two; if no job spans both groups, measure each alone";

static const char *const fault_texts[FAULT_COUNT] = {
    [FAULT_DOWN] = "down",
    [FAULT_NO_CARRIER] = "no carrier",
    [FAULT_NO_ADDRESS] = "no IPv4 address",
    [FAULT_BAD_NAME] = "Open MPI's lists need a letter first, then letters, digits and '._:-'",
    [FAULT_ALIAS] = "an alias, which Open MPI 4.1 calls all the same if its device is included",
    [FAULT_SEVERAL_ADDRESSES] = "it has several addresses, on which Open MPI 4.1 can hang",
    [FAULT_PEERS_LEFT_OUT] = "the other hosts' interfaces on its network are left out",
    [FAULT_CANNOT_LISTEN] = "cannot listen on its address",
    [FAULT_NO_ROUTE] = "no route to the other hosts of its subnet",
    [FAULT_PEER_DETOUR] = "the other hosts answer it through another interface",
    [FAULT_NO_ANSWER] = "no other host answers on it",
    [FAULT_REFUSED] = "connections are refused, by a firewall or by a machine outside this job",
    [FAULT_SILENT] = "connections open, but nothing comes through",
    [FAULT_STRANGER] = "a machine outside this job answers at the other hosts' addresses",
    [FAULT_DETOUR] = "its traffic leaves through another interface on the same subnet",
    [FAULT_OWN_ADDRESS] =
        "other hosts have the same address, so a connection never leaves the host",
    [FAULT_ALONE] = "it reaches no other host",
    [FAULT_SOME_UNREACHED] = "some connections to or from it fail; is there a firewall?",
    [FAULT_STALLED] = "it connects, but a transfer failed; did the link die, or do MTUs differ?",
    [FAULT_UNMATCHED] = unmatched,
};

/* Links that have a text in common, in the order in which the texts first came. */
struct groups {
    GPtrArray *texts;
    GHashTable *links; /* text -> index list */
};

static struct groups groups_new(void)
{
    return (struct groups){g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, index_list_free)};
}

static void groups_clear(struct groups *groups)
{
    g_hash_table_unref(groups->links);
    g_ptr_array_unref(groups->texts);
}

/* The groups take the text. */
static void groups_add(struct groups *groups, char *text, guint link)
{
    GArray *links = g_hash_table_lookup(groups->links, text);
    if (links) {
        g_free(text);
    } else {
        links = index_list_new();
        g_ptr_array_add(groups->texts, text);
        g_hash_table_insert(groups->links, text, links);
    }
    g_array_append_val(links, link);
}

static const GArray *groups_links(const struct groups *groups, guint group)
{
    return g_hash_table_lookup(groups->links, groups->texts->pdata[group]);
}

/* The names of a host's links that have the same fault as this one, if this is the first. */
static char *names_with_fault_of(const Survey *survey, guint link)
{
    const struct link *own = survey_link(survey, link);
    const struct host *host = survey_host(survey, own->host);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = host->first_link; i < host->end_link; i++) {
        const struct link *other = survey_link(survey, i);
        if (other->fault != own->fault)
            continue;
        if (i < link)
            return NULL;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", other->interface.name);
    }
    return g_strdup(names->str);
}

static void remark_on_fault(GPtrArray *lines, const Survey *survey, enum fault fault)
{
    struct groups groups = groups_new();
    for (guint link = 0; link < survey->links->len; link++) {
        bool has_it = survey_link(survey, link)->fault == fault;
        char *names = has_it ? names_with_fault_of(survey, link) : NULL;
        if (names)
            groups_add(&groups, names, link);
    }
    for (guint i = 0; i < groups.texts->len; i++) {
        g_autofree char *hosts = survey_fold_hosts_of(survey, groups_links(&groups, i));
        g_ptr_array_add(lines,
                        g_strdup_printf("left out %s on %s: %s", (char *)groups.texts->pdata[i],
                                        hosts, fault_texts[fault]));
    }
    groups_clear(&groups);
}

/* One of the three figures, for each link of a network. */
struct column {
    double *values;
    double usual;
};

static struct column column_of(const Survey *survey, const GArray *network, glong field)
{
    double *values = g_new(double, network->len);
    for (guint i = 0; i < network->len; i++)
        values[i] = G_STRUCT_MEMBER(double, survey_link(survey, index_at(network, i)), field);
    merge_alike(values, network->len, same_remark);
    return (struct column){values, median(values, network->len)};
}

static char *slowness(const char *verb, const struct column *column, guint member, const char *unit)
{
    return g_strdup_printf("it %s %u %s, where %u is usual", verb,
                           round_figure(column->values[member]), unit, round_figure(column->usual));
}

static struct groups find_slow_links(const Survey *survey, const GArray *network)
{
    struct column sent = column_of(survey, network, offsetof(struct link, sent_mbps));
    struct column received = column_of(survey, network, offsetof(struct link, received_mbps));
    struct column delay = column_of(survey, network, offsetof(struct link, latency_us));
    struct groups groups = groups_new();
    for (guint i = 0; i < network->len; i++) {
        guint link = index_at(network, i);
        if (sent.values[i] < slow_share * sent.usual)
            groups_add(&groups, slowness("sends", &sent, i, "Mbps"), link);
        /* Of two hosts, one receives just what the other sends. */
        else if (network->len > 2 && received.values[i] < slow_share * received.usual)
            groups_add(&groups, slowness("receives", &received, i, "Mbps"), link);
        else if (delay.values[i] > delay.usual &&
                 !are_alike(delay.values[i], delay.usual, usual_latency))
            groups_add(&groups, slowness("has a latency of", &delay, i, "us"), link);
    }
    g_free(sent.values);
    g_free(received.values);
    g_free(delay.values);
    return groups;
}

static void remark_on_slow_links(GPtrArray *lines, const Survey *survey, const GArray *network)
{
    struct groups groups = find_slow_links(survey, network);
    for (guint i = 0; i < groups.texts->len; i++) {
        g_autofree char *links = survey_describe_network(survey, groups_links(&groups, i));
        g_autofree char *hosts = survey_fold_hosts_of(survey, groups_links(&groups, i));
        g_ptr_array_add(lines, g_strdup_printf("%s is slow on %s: %s", links, hosts,
                                               (char *)groups.texts->pdata[i]));
    }
    groups_clear(&groups);
}

static void remark_on_several_addresses(GPtrArray *lines, const Survey *survey,
                                        const GArray *network)
{
    g_autoptr(GArray) links = index_list_new();
    for (guint i = 0; i < network->len; i++) {
        if (survey_link(survey, index_at(network, i))->interface.has_more_addresses)
            index_list_add(links, index_at(network, i));
    }
    if (!links->len)
        return;
    g_autofree char *names = survey_describe_network(survey, links);
    g_autofree char *hosts = survey_fold_hosts_of(survey, links);
    g_ptr_array_add(lines, g_strdup_printf("kept %s on %s, for lack of another network, though %s",
                                           names, hosts, fault_texts[FAULT_SEVERAL_ADDRESSES]));
}

GPtrArray *remarks_on(const Survey *survey)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (enum fault fault = FAULT_NONE + 1; fault < FAULT_COUNT; fault++)
        remark_on_fault(lines, survey, fault);
    for (guint i = 0; i < survey->networks->len; i++) {
        remark_on_several_addresses(lines, survey, survey->networks->pdata[i]);
        remark_on_slow_links(lines, survey, survey->networks->pdata[i]);
    }
    return lines;
}
