#include "ini_text.h"

#include "figures.h"
#include "host_fold.h"
#include "index_list.h"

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
