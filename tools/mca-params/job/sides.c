/* The pairs of hosts between which something fails, in few words. */
#include "indexes.h"
#include "survey.h"

static void sides_clear(void *data)
{
    struct sides *sides = data;
    g_free(sides->hosts);
    g_free(sides->text);
}

/* An index list for each host. */
static GPtrArray *partners_of_hosts(guint count, const GArray *pairs)
{
    GPtrArray *partners = g_ptr_array_new_with_free_func(index_list_free);
    for (guint host = 0; host < count; host++)
        g_ptr_array_add(partners, index_list_new());
    for (guint i = 0; i < pairs->len; i++)
        index_list_add(partners->pdata[index_at(pairs, i)], index_at(pairs, i ^ 1));
    for (guint host = 0; host < count; host++)
        index_list_sort(partners->pdata[host]);
    return partners;
}

static int compare_by_partners(const void *left, const void *right, void *data)
{
    const GPtrArray *partners = data;
    const GArray *a = partners->pdata[*(const guint *)left];
    const GArray *b = partners->pdata[*(const guint *)right];
    return (a->len < b->len) - (a->len > b->len);
}

static struct sides describe(const HostSet *names, const GArray *one, const GArray *other)
{
    g_autofree char *first = host_fold(names, one);
    g_autofree char *second = host_fold(names, other);
    g_autoptr(GArray) blamed = index_list_extend(index_list_new(), one);
    if (one->len > 1 || other->len == 1)
        index_list_sort(index_list_extend(blamed, other));
    return (struct sides){host_fold(names, blamed),
                          strcmp(first, second) == 0
                              ? g_strconcat("within ", first, NULL)
                              : g_strdup_printf("between %s and %s", first, second)};
}

static bool are_equal(const GArray *a, const GArray *b)
{
    return a->len == b->len && memcmp(a->data, b->data, a->len * sizeof(guint)) == 0;
}

/* The hosts with the most trouble come first, and take their pairs with them. */
GArray *sides_of_pairs(const HostSet *names, const GArray *pairs)
{
    guint count = names->names->len;
    g_autoptr(GPtrArray) partners = partners_of_hosts(count, pairs);
    g_autoptr(GArray) order = index_list_new();
    for (guint host = 0; host < count; host++)
        index_list_add(order, host);
    g_array_sort_with_data(order, compare_by_partners, partners);

    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct sides));
    g_array_set_clear_func(all, sides_clear);
    g_autofree bool *is_told = g_new0(bool, count);
    for (guint i = 0; i < count; i++) {
        const GArray *own = partners->pdata[index_at(order, i)];
        g_autoptr(GArray) one = index_list_new();
        g_autoptr(GArray) other = index_list_new();
        for (guint j = 0; !is_told[index_at(order, i)] && j < own->len; j++) {
            if (!is_told[index_at(own, j)])
                index_list_add(other, index_at(own, j));
        }
        for (guint host = 0; other->len && host < count; host++) {
            if (!is_told[host] && are_equal(own, partners->pdata[host])) {
                index_list_add(one, host);
                is_told[host] = true;
            }
        }
        if (one->len)
            g_array_append_vals(all, (struct sides[]){describe(names, one, other)}, 1);
    }
    return all;
}

static void blocked_calls_clear(void *data)
{
    struct blocked_calls *calls = data;
    g_free(calls->hosts);
    g_free(calls->text);
}

/* To an admin, the ways in which a firewall shows are one. */
static enum fault kind_of(const struct trial *call)
{
    bool is_shut = call->fault == FAULT_REFUSED || call->fault == FAULT_SILENT;
    return is_shut ? FAULT_NO_ANSWER : call->fault;
}

/* Takes the calls that are like the first out of the list. Returns their pairs of hosts. */
static GArray *take_alike(const Survey *survey, GArray *calls, GArray *links)
{
    GArray *pairs = index_list_new();
    struct trial first = g_array_index(calls, struct trial, 0);
    for (guint i = calls->len; i-- > 0;) {
        const struct trial *call = &g_array_index(calls, struct trial, i);
        if (kind_of(call) != kind_of(&first) ||
            !same_subnet(&survey_link(survey, call->to)->interface,
                         &survey_link(survey, first.to)->interface))
            continue;
        index_list_add(links, call->to);
        index_list_add(pairs, survey_link(survey, call->from)->host);
        index_list_add(pairs, survey_link(survey, call->to)->host);
        g_array_remove_index_fast(calls, i);
    }
    return pairs;
}

static char *likely_cause(const Survey *survey, enum fault fault, const GArray *links)
{
    if (fault == FAULT_PACKETS_TOO_LARGE)
        return g_strdup_printf("small packets pass, but those of %u bytes are lost; does a switch "
                               "or link have a smaller MTU than the hosts?",
                               survey_link(survey, index_at(links, 0))->interface.mtu);
    return g_strdup(fault == FAULT_NO_ANSWER
                        ? "calls get no answer; is there a firewall, or a wrong cable?"
                        : fault_text(fault));
}

GArray *sides_of_failures(const Survey *survey, const GArray *failures)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct blocked_calls));
    g_array_set_clear_func(all, blocked_calls_clear);
    g_autoptr(GArray) rest = g_array_append_vals(trials_new(), failures->data, failures->len);
    while (rest->len > 0) {
        enum fault fault = kind_of(&g_array_index(rest, struct trial, 0));
        g_autoptr(GArray) links = index_list_new();
        g_autoptr(GArray) pairs = take_alike(survey, rest, links);
        g_autofree char *network = survey_describe_network(survey, links);
        g_autofree char *cause = likely_cause(survey, fault, links);
        g_autoptr(GArray) all_sides = sides_of_pairs(survey->names, pairs);
        for (guint i = 0; i < all_sides->len; i++) {
            const struct sides *sides = &g_array_index(all_sides, struct sides, i);
            struct blocked_calls calls = {
                fault, g_strdup(sides->hosts),
                g_strdup_printf("%s fails %s: %s", network, sides->text, cause)};
            g_array_append_val(all, calls);
        }
    }
    return all;
}
