#include "launcher_interfaces.h"

#include "ip_network.h"
#include "model/launcher_keys.h"

#include <net/if.h>

struct interface_choice interface_choice_of(const char *list, bool is_include)
{
    /* If the system does not tell, no interface is known to be up. */
    struct interface_choice choice = {list, is_include, NULL};
    getifaddrs(&choice.addresses);
    return choice;
}

void interface_choice_clear(struct interface_choice *choice)
{
    g_clear_pointer(&choice->addresses, freeifaddrs);
}

/* As for PRRTE, "eth0:1" is the interface eth0. */
static bool is_same_interface(struct span name, const char *other)
{
    const char *colon = span_find(name, ':');
    return span_same((struct span){name.start, colon ? colon : name.end},
                     (struct span){other, other + strcspn(other, ":")});
}

static bool item_names(const struct interface_choice *choice, struct span item,
                       const char *interface)
{
    struct ip_network network;
    struct ip_network address;
    if (!ip_network_parse(item, &network))
        return is_same_interface(item, interface);
    for (const struct ifaddrs *each = choice->addresses; each; each = each->ifa_next) {
        if (is_same_interface(span_of(each->ifa_name), interface) &&
            ip_address_of_socket(each->ifa_addr, &address) &&
            ip_network_contains(&network, &address))
            return true;
    }
    return false;
}

bool interface_is_chosen(const char *interface, const void *data)
{
    const struct interface_choice *choice = data;
    struct span rest = span_of(choice->list);
    for (struct span item; span_split(&rest, ',', &item);) {
        if (item_names(choice, item, interface))
            return choice->is_include;
    }
    return !choice->is_include;
}

/* mpirun can run a job on its own host over the loopback interface. */
static bool is_usable(const struct ifaddrs *entry, bool is_daemon)
{
    struct ip_network address;
    return ip_address_of_socket(entry->ifa_addr, &address) && (entry->ifa_flags & IFF_UP) &&
           !(is_daemon && (entry->ifa_flags & IFF_LOOPBACK));
}

static char *describe_fault(const struct setting *line)
{
    g_autofree char *place = place_of_assignment(line->assignment);
    g_autofree char *value = printable(line->value);
    return g_strdup_printf("%s: %s = %s leaves the launcher no interface that is up", place,
                           line->key, value);
}

static char *fault_of_line(const struct setting *line, bool is_include, bool is_daemon)
{
    if (!line || level_of(line->assignment) != LEVEL_INI || !*line->value)
        return NULL;
    struct interface_choice choice = interface_choice_of(line->value, is_include);
    bool leaves_one = false;
    for (const struct ifaddrs *each = choice.addresses; each; each = each->ifa_next)
        leaves_one |= is_usable(each, is_daemon) && interface_is_chosen(each->ifa_name, &choice);
    interface_choice_clear(&choice);
    return leaves_one ? NULL : describe_fault(line);
}

char *launcher_interfaces_fault(const Outcome *outcome, bool is_daemon)
{
    char *fault = fault_of_line(outcome_winner(outcome, PRRTE_INCLUDE_LIST), true, is_daemon);
    return fault ? fault
                 : fault_of_line(outcome_winner(outcome, PRRTE_EXCLUDE_LIST), false, is_daemon);
}
