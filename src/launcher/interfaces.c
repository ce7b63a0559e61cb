#include "interfaces.h"

#include "ip_network.h"
#include "job/stop.h"
#include "lent_values.h"
#include "model/launcher_keys.h"
#include "pmix/interface_list.h"
#include "route.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

/* One value of either list, with this host's addresses. */
struct selection {
    const char *list;
    bool is_include;
    struct ifaddrs *addresses;
};

static struct {
    bool is_due;
    char *fault;
    char *route; /* an include list that stands in for the variables, or NULL */
    GSList *hidden;
    char **storage; /* of the variable that is blank for now */
    char *value;
} takeover;

static struct selection selection_of(const char *list, bool is_include)
{
    struct selection selection = {list, is_include, NULL};
    if (getifaddrs(&selection.addresses) != 0)
        stop_for_ini("cannot list this host's interfaces: %s", g_strerror(errno));
    return selection;
}

/* As for PRRTE, "eth0:1" is the interface eth0. */
static bool is_same_interface(struct span name, const char *other)
{
    const char *colon = span_find(name, ':');
    return span_same((struct span){name.start, colon ? colon : name.end},
                     (struct span){other, other + strcspn(other, ":")});
}

static bool address_of(const struct ifaddrs *entry, struct ip_network *address)
{
    const void *socket = entry->ifa_addr;
    int family = socket ? entry->ifa_addr->sa_family : AF_UNSPEC;
    *address = (struct ip_network){.is_ipv6 = family == AF_INET6};
    if (family == AF_INET)
        memcpy(address->bytes, &((const struct sockaddr_in *)socket)->sin_addr, 4);
    else if (family == AF_INET6)
        memcpy(address->bytes, &((const struct sockaddr_in6 *)socket)->sin6_addr, 16);
    return family == AF_INET || family == AF_INET6;
}

static bool item_names(const struct selection *selection, struct span item, const char *interface)
{
    struct ip_network network;
    struct ip_network address;
    if (!ip_network_parse(item, &network))
        return is_same_interface(item, interface);
    for (const struct ifaddrs *each = selection->addresses; each; each = each->ifa_next) {
        if (is_same_interface(span_of(each->ifa_name), interface) && address_of(each, &address) &&
            ip_network_contains(&network, &address))
            return true;
    }
    return false;
}

static bool is_wanted(const char *interface, const void *data)
{
    const struct selection *selection = data;
    struct span rest = span_of(selection->list);
    for (struct span item; span_split(&rest, ',', &item);) {
        if (item_names(selection, item, interface))
            return selection->is_include;
    }
    return !selection->is_include;
}

/* mpirun can run a job on its own host over the loopback interface. */
static bool is_usable(const struct ifaddrs *entry, bool is_daemon)
{
    struct ip_network address;
    return address_of(entry, &address) && (entry->ifa_flags & IFF_UP) &&
           !(is_daemon && (entry->ifa_flags & IFF_LOOPBACK));
}

static char *describe_fault(const struct setting *line)
{
    g_autofree char *place = place_of_assignment(line->assignment);
    g_autofree char *value = printable(line->value);
    return g_strdup_printf("%s: %s = %s leaves the launcher no interface that is up", place,
                           line->key, value);
}

static void check_line(const struct setting *line, bool is_include, bool is_daemon)
{
    if (!line || level_of(line->assignment) != LEVEL_INI || !*line->value)
        return;
    struct selection selection = selection_of(line->value, is_include);
    bool leaves_one = false;
    for (const struct ifaddrs *each = selection.addresses; each; each = each->ifa_next)
        leaves_one |= is_usable(each, is_daemon) && is_wanted(each->ifa_name, &selection);
    freeifaddrs(selection.addresses);
    if (!leaves_one)
        takeover.fault = describe_fault(line);
}

void interfaces_prepare(const Outcome *outcome, bool is_daemon)
{
    check_line(outcome_winner(outcome, PRRTE_INCLUDE_LIST), true, is_daemon);
    check_line(outcome_winner(outcome, PRRTE_EXCLUDE_LIST), false, is_daemon);
    takeover.is_due = ini_has_a_say(outcome, PRRTE_INCLUDE_LIST);
}

void interfaces_check(void)
{
    if (!takeover.fault)
        return;
    takeover.is_due = false;
    stop_for_ini("%s", (char *)g_steal_pointer(&takeover.fault));
}

void interfaces_follow_route_to(const char *mpirun_uri)
{
    takeover.route = route_sources_for(mpirun_uri);
    takeover.is_due = takeover.route != NULL;
}

void interfaces_hide(const struct libpmix *pmix)
{
    if (!takeover.is_due)
        return;
    takeover.is_due = false;
    bool is_include = libpmix_string(pmix, PRRTE_INCLUDE_LIST);
    char **storage = libpmix_storage(pmix, is_include ? PRRTE_INCLUDE_LIST : PRRTE_EXCLUDE_LIST);
    if (!storage || !(*storage || takeover.route))
        return;
    if (!interface_list_is_understood(pmix))
        stop_unsupported("the layout of PMIx's interfaces");

    struct selection selection =
        takeover.route ? selection_of(takeover.route, true) : selection_of(*storage, is_include);
    takeover.hidden = interface_list_hide(pmix, is_wanted, &selection);
    takeover.storage = storage;
    takeover.value = g_steal_pointer(storage);
    freeifaddrs(selection.addresses);
}

void interfaces_restore(const struct libpmix *pmix)
{
    if (!takeover.storage)
        return;
    interface_list_restore(pmix, g_steal_pointer(&takeover.hidden));
    *takeover.storage = g_steal_pointer(&takeover.value);
    takeover.storage = NULL;
}
