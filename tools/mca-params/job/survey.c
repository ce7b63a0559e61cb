#include "survey.h"

#include "cli.h"
#include "format/host_pattern.h"
#include "indexes.h"

enum {
    NAMES_SHOWN_MAX = 4
};

Survey *survey_new(void)
{
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){host_set_new(), g_array_new(FALSE, FALSE, sizeof(struct host)),
                       g_array_new(FALSE, FALSE, sizeof(struct link)),
                       g_ptr_array_new_with_free_func(index_list_free), false};
    return survey;
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    host_set_free(survey->names);
    g_array_unref(survey->hosts);
    g_array_unref(survey->links);
    g_ptr_array_unref(survey->networks);
    g_free(survey);
}

/* Interfaces may come and go between two looks, as containers start; addresses in use stay. */
static bool has_same_addresses(const Survey *survey, const struct host *host,
                               const struct interface *interfaces, guint count)
{
    for (guint link = host->first_link; link < host->end_link; link++) {
        const struct link *known = survey_link(survey, link);
        bool found = known->fault != FAULT_NONE;
        for (guint i = 0; i < count; i++)
            found = found || interfaces[i].address == known->interface.address;
        if (!found)
            return false;
    }
    return true;
}

bool survey_add_process(Survey *survey, guint rank, const char *host_name,
                        const struct interface *interfaces, guint count, GError **error)
{
    if (!is_host_name(host_name))
        return fail(error, "no section can name the host '%s': use letters, digits and '._-'",
                    host_name);
    guint host;
    if (host_set_find(survey->names, host_name, &host))
        return has_same_addresses(survey, survey_host(survey, host), interfaces, count) ||
               fail(error, "two hosts are called %s, so no section can tell them apart", host_name);

    host = host_set_add(survey->names, host_name);
    struct host added = {rank, survey->links->len, survey->links->len + count};
    g_array_append_val(survey->hosts, added);
    for (guint i = 0; i < count; i++) {
        struct link link = {.interface = interfaces[i], .host = host, .fault = interfaces[i].fault};
        g_array_append_val(survey->links, link);
    }
    return true;
}

bool survey_check_hosts(const Survey *survey, GError **error)
{
    const GPtrArray *names = survey->names->names;
    if (names->len < 2)
        return fail(error, "measure needs at least two hosts, and runs only on %s",
                    (char *)names->pdata[0]);
    for (guint host = 0; host < names->len; host++) {
        const char *name = names->pdata[host];
        g_autofree char *short_name = g_strndup(name, strcspn(name, "."));
        guint other;
        if (host_set_find(survey->names, short_name, &other) && other != host)
            return fail(error, "a section for the host %s would reach %s too", short_name, name);
    }
    return true;
}

static void keep_best(struct link *link, double sent, double received, double latency)
{
    link->sent_mbps = MAX(link->sent_mbps, sent);
    link->received_mbps = MAX(link->received_mbps, received);
    link->latency_us = link->latency_us > 0 ? MIN(link->latency_us, latency) : latency;
}

void survey_add_figures(Survey *survey, const GArray *trials)
{
    for (guint i = 0; i < trials->len; i++) {
        const struct trial *trial = &g_array_index(trials, struct trial, i);
        if (trial->fault)
            continue;
        keep_best(survey_link(survey, trial->from), trial->sent_mbps, trial->received_mbps,
                  trial->latency_us);
        keep_best(survey_link(survey, trial->to), trial->received_mbps, trial->sent_mbps,
                  trial->latency_us);
    }
}

char *survey_fold_hosts_of(const Survey *survey, const GArray *links)
{
    g_autoptr(GArray) hosts = index_list_new();
    for (guint i = 0; i < links->len; i++)
        g_array_append_val(hosts, survey_link(survey, index_at(links, i))->host);
    index_list_sort(hosts);
    return host_fold(survey->names, hosts);
}

static void append_names(GString *out, const Survey *survey, const GArray *network)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < network->len && g_hash_table_size(seen) <= NAMES_SHOWN_MAX; i++) {
        char *name = survey_link(survey, index_at(network, i))->interface.name;
        if (g_hash_table_add(seen, name))
            g_string_append_printf(out, "%s%s", i ? "," : "",
                                   g_hash_table_size(seen) > NAMES_SHOWN_MAX ? "..." : name);
    }
}

char *survey_describe_network(const Survey *survey, const GArray *network)
{
    const struct interface *first = &survey_link(survey, index_at(network, 0))->interface;
    bool routed = false;
    for (guint i = 1; i < network->len; i++)
        routed |= !same_subnet(first, &survey_link(survey, index_at(network, i))->interface);

    GString *out = g_string_new(NULL);
    append_names(out, survey, network);
    struct ip_network subnet = subnet_of_interface(first);
    g_autofree char *text = ip_network_to_string(&subnet);
    g_string_append_printf(out, " (%s%s)", text, routed ? " and others" : "");
    return g_string_free(out, FALSE);
}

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
    [FAULT_PACKETS_TOO_LARGE] = "full-size packets are lost",
    [FAULT_OUT_OF_ORDER] =
        "the hosts list this network in an order on which Open MPI 4.1 would hang",
    [FAULT_ALONE] = "it reaches no other host",
    [FAULT_SOME_UNREACHED] = "some connections to or from it fail",
    [FAULT_STALLED] = "it connects, but a transfer failed; did the link die, or do MTUs differ?",
    [FAULT_UNMATCHED] = unmatched,
};

const char *fault_text(enum fault fault)
{
    return fault_texts[fault];
}
