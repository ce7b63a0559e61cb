/* What an admin should know beside the file that `measure` writes. */
#include "indexes.h"
#include "measure.h"

/* A link is slow below this share of its network's median, or above this latency. */
static const double slow_share = 0.7;
static const struct likeness usual_latency = {3, 200};
static const struct likeness same_remark = {1.1, 0};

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
    struct text_groups groups = text_groups_new();
    for (guint link = 0; link < survey->links->len; link++) {
        bool has_it = survey_link(survey, link)->fault == fault;
        char *names = has_it ? names_with_fault_of(survey, link) : NULL;
        if (names)
            text_groups_add(&groups, names, link);
    }
    for (guint i = 0; i < groups.texts->len; i++) {
        g_autofree char *hosts = survey_fold_hosts_of(survey, text_groups_members(&groups, i));
        g_ptr_array_add(lines,
                        g_strdup_printf("left out %s on %s: %s", (char *)groups.texts->pdata[i],
                                        hosts, fault_text(fault)));
    }
    text_groups_clear(&groups);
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

static struct text_groups find_slow_links(const Survey *survey, const GArray *network)
{
    struct column sent = column_of(survey, network, offsetof(struct link, sent_mbps));
    struct column received = column_of(survey, network, offsetof(struct link, received_mbps));
    struct column delay = column_of(survey, network, offsetof(struct link, latency_us));
    struct text_groups groups = text_groups_new();
    for (guint i = 0; i < network->len; i++) {
        guint link = index_at(network, i);
        if (sent.values[i] < slow_share * sent.usual)
            text_groups_add(&groups, slowness("sends", &sent, i, "Mbps"), link);
        /* Of two hosts, one receives just what the other sends. */
        else if (network->len > 2 && received.values[i] < slow_share * received.usual)
            text_groups_add(&groups, slowness("receives", &received, i, "Mbps"), link);
        else if (delay.values[i] > delay.usual &&
                 !are_alike(delay.values[i], delay.usual, usual_latency))
            text_groups_add(&groups, slowness("has a latency of", &delay, i, "us"), link);
    }
    g_free(sent.values);
    g_free(received.values);
    g_free(delay.values);
    return groups;
}

static void remark_on_slow_links(GPtrArray *lines, const Survey *survey, const GArray *network)
{
    struct text_groups groups = find_slow_links(survey, network);
    for (guint i = 0; i < groups.texts->len; i++) {
        g_autofree char *links = survey_describe_network(survey, text_groups_members(&groups, i));
        g_autofree char *hosts = survey_fold_hosts_of(survey, text_groups_members(&groups, i));
        g_ptr_array_add(lines, g_strdup_printf("%s is slow on %s: %s", links, hosts,
                                               (char *)groups.texts->pdata[i]));
    }
    text_groups_clear(&groups);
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
                                           names, hosts, fault_text(FAULT_SEVERAL_ADDRESSES)));
}

GPtrArray *remarks_on(const Survey *survey)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (enum fault fault = FAULT_NONE + 1; fault < FAULT_COUNT; fault++) {
        if (fault != FAULT_FURTHER_ADDRESS)
            remark_on_fault(lines, survey, fault);
    }
    for (guint i = 0; i < survey->networks->len; i++) {
        remark_on_several_addresses(lines, survey, survey->networks->pdata[i]);
        remark_on_slow_links(lines, survey, survey->networks->pdata[i]);
    }
    return lines;
}
