#include "tcp_pairs.h"

#include "device_list.h"

/* This follows Open MPI's btl_tcp_proc.c. From 5.0 on it pairs only interfaces between which
 * the kernel has a route. Open MPI 4 pairs as many as it can, and lists the pairs in the
 * kernel's order. It then gives the n-th pair's far end to the n-th module, which calls from
 * its own address. */

#define DEFAULT_EXCLUDE_LIST "127.0.0.1/8,sppp"

static bool list_keeps(struct device_list list, const Hardware *hardware,
                       const struct device *interface)
{
    for (guint i = 0; i < interface->addresses->len; i++) {
        const struct host_address *address = interface->addresses->pdata[i];
        if (!address->ip.is_ipv6 && device_list_keeps(list, hardware, address))
            return true;
    }
    return false;
}

static void add_kept(GPtrArray *in_use, const Hardware *hardware, const char *key,
                     struct span value)
{
    struct device_list list;
    device_list_open(&list, key, value);
    for (guint i = 0; i < hardware->interfaces->len; i++) {
        struct device *interface = hardware->interfaces->pdata[i];
        if (list_keeps(list, hardware, interface) && !g_ptr_array_find(in_use, interface, NULL))
            g_ptr_array_add(in_use, interface);
    }
}

GPtrArray *tcp_interfaces_in_use(const Hardware *hardware, const char *include, const char *exclude)
{
    GPtrArray *in_use = g_ptr_array_new();
    if (!include || !*include) {
        add_kept(in_use, hardware, TCP_EXCLUDE_LIST,
                 span_of(exclude ? exclude : DEFAULT_EXCLUDE_LIST));
        return in_use;
    }
    struct span rest = span_of(include);
    for (struct span item; span_split(&rest, ',', &item);) {
        if (!span_is_empty(item))
            add_kept(in_use, hardware, TCP_INCLUDE_LIST, item);
    }
    return in_use;
}

enum {
    /* Links past this many are not judged. */
    LINKS_MAX = 64,
    BEST_WEIGHT = 3,
};

static bool is_private(const struct ip_network *address)
{
    static const struct ip_network private[] = {
        {{10}, 8, false}, {{172, 16}, 12, false}, {{192, 168}, 16, false}, {{169, 254}, 16, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(private); i++) {
        if (ip_network_contains(&private[i], address))
            return true;
    }
    return false;
}

guint tcp_traits_of(const struct ip_network *address)
{
    return is_private(address) ? 0 : LINK_IS_PUBLIC;
}

static bool is_on_subnet(const struct device *interface, guint network)
{
    for (guint i = 0; network && i < interface->addresses->len; i++) {
        const struct host_address *address = interface->addresses->pdata[i];
        if (!address->ip.is_ipv6 && !address->is_down && tcp_network_of(&address->ip) == network)
            return true;
    }
    return false;
}

/*
 * Open MPI 4 asks for each address by its label, and so gets the first one again. A slip in that
 * call shows it the others on the interface whose index is 2, which follows loopback.
 */
guint tcp_traits_of_interface(const Hardware *hardware, const struct device *interface)
{
    const struct host_address *first = device_ipv4_address(interface);
    guint place = 0;
    g_ptr_array_find(hardware->interfaces, interface, &place);
    bool sees_all = place <= 1;
    guint traits = tcp_traits_of(&first->ip);
    for (guint i = 0; i < interface->addresses->len; i++) {
        const struct host_address *address = interface->addresses->pdata[i];
        if (address != first && !address->ip.is_ipv6 &&
            (sees_all || strcmp(address->label, first->label) != 0))
            traits |= LINK_HAS_MORE_ADDRESSES;
    }
    for (guint i = 0; i < place; i++) {
        if (is_on_subnet(hardware->interfaces->pdata[i], tcp_network_of(&first->ip)))
            traits |= LINK_IS_SECOND_ON_SUBNET;
    }
    return traits;
}

guint tcp_network_of(const struct ip_network *address)
{
    struct ip_network subnet = ip_network_of(address, address->prefix);
    return address->prefix < POINT_TO_POINT_PREFIX ? ipv4_number(&subnet) : 0;
}

static bool share_subnet(const struct tcp_link *a, const struct tcp_link *b)
{
    return a->network && a->network == b->network;
}

static bool reach_each_other(const struct tcp_link *a, const struct tcp_link *b)
{
    return share_subnet(a, b) || (a->route && a->route == b->route) ||
           (a->traits & b->traits & LINK_IS_PUBLIC);
}

static int weight_of(const struct tcp_link *a, const struct tcp_link *b)
{
    return (a->traits & b->traits & LINK_IS_PUBLIC ? 2 : 0) + share_subnet(a, b);
}

/* For each of a host's first modules, the index of the peer's link that it calls. */
struct calls {
    guint far_end[LINKS_MAX];
    guint count;
    bool pairs_two_networks;
};

static void list_in_kernel_order(struct tcp_host host, guint *order)
{
    for (guint i = 0; i < host.count; i++) {
        guint at = i;
        for (; at > 0 && host.links[order[at - 1]].kernel_order > host.links[i].kernel_order; at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
}

void tcp_links_renumber(GArray *links)
{
    struct tcp_host host = tcp_host_of(links);
    g_autofree guint *order = g_new(guint, host.count);
    list_in_kernel_order(host, order);
    for (guint i = 0; i < host.count; i++)
        ((struct tcp_link *)(void *)links->data)[order[i]].kernel_order = i;
}

static struct calls calls_of(struct tcp_host own, struct tcp_host peer)
{
    guint order[LINKS_MAX];
    guint partner[LINKS_MAX] = {0}; /* its index + 1 */
    bool is_taken[LINKS_MAX] = {0};
    list_in_kernel_order(own, order);
    for (int weight = BEST_WEIGHT; weight >= 0; weight--) {
        for (guint i = 0; i < own.count; i++) {
            for (guint j = 0; !partner[i] && j < peer.count; j++) {
                if (!is_taken[j] && weight_of(&own.links[order[i]], &peer.links[j]) == weight) {
                    partner[i] = j + 1;
                    is_taken[j] = true;
                }
            }
        }
    }
    struct calls calls = {0};
    for (guint i = 0; i < own.count; i++) {
        if (!partner[i])
            continue;
        calls.far_end[calls.count++] = partner[i] - 1;
        calls.pairs_two_networks |=
            !reach_each_other(&own.links[order[i]], &peer.links[partner[i] - 1]);
    }
    return calls;
}

/* A call goes to the peer's module that expects its source. That module must in turn
 * call the caller. */
static bool calls_meet(const struct calls *own, const struct calls *peers)
{
    for (guint module = 0; module < own->count; module++) {
        guint callee = own->far_end[module];
        if (callee >= peers->count || peers->far_end[callee] != module)
            return false;
    }
    return true;
}

/* A module calls from its interface's first address, and the peer expects the last. */
static bool calls_from_one_of_several(struct tcp_host host, const struct calls *calls)
{
    for (guint module = 0; module < calls->count; module++) {
        if (host.links[module].traits & LINK_HAS_MORE_ADDRESSES)
            return true;
    }
    return false;
}

/* With two links on one subnet, the peer expects the one that the BTL lists first, but the kernel
 * routes through the one that comes first in its own order, even if that one is not in use. */
static bool lists_unrouted_link_first(struct tcp_host host, struct tcp_host peer)
{
    for (guint i = 0; i < peer.count; i++) {
        guint first = 0;
        while (first < host.count && !share_subnet(&host.links[first], &peer.links[i]))
            first++;
        if (first < host.count && (host.links[first].traits & LINK_IS_SECOND_ON_SUBNET))
            return true;
    }
    return false;
}

enum tcp_verdict tcp_verdict_on(struct tcp_host one, struct tcp_host other, Release release)
{
    bool can_reach = false;
    for (guint i = 0; i < one.count; i++) {
        for (guint j = 0; j < other.count; j++)
            can_reach |= reach_each_other(&one.links[i], &other.links[j]);
    }
    if (!can_reach)
        return TCP_NO_NETWORK;
    if (!release_has(release, TRAIT_PAIRS_EVERY_INTERFACE))
        return lists_unrouted_link_first(one, other) || lists_unrouted_link_first(other, one)
                   ? TCP_SHARES_SUBNET
                   : TCP_CONNECTS;
    if (MAX(one.count, other.count) > LINKS_MAX)
        return TCP_CONNECTS;
    struct calls outgoing = calls_of(one, other);
    struct calls incoming = calls_of(other, one);
    if (outgoing.pairs_two_networks || incoming.pairs_two_networks)
        return TCP_PAIRS_TWO_NETWORKS;
    if (!calls_meet(&outgoing, &incoming) || !calls_meet(&incoming, &outgoing))
        return TCP_CALLS_OUT_OF_ORDER;
    return calls_from_one_of_several(one, &outgoing) || calls_from_one_of_several(other, &incoming)
               ? TCP_HAS_MORE_ADDRESSES
               : TCP_CONNECTS;
}
