#include "launcher_interfaces.h"

#include "model/launcher_keys.h"

/* As for PRRTE, "eth0:1" is the interface eth0. */
static bool is_same_interface(struct span name, const char *other, bool needs_exact_name)
{
    if (needs_exact_name)
        return span_equals(name, other);
    const char *colon = span_find(name, ':');
    return span_same((struct span){name.start, colon ? colon : name.end},
                     (struct span){other, other + strcspn(other, ":")});
}

bool interface_is_chosen(const struct interface_address *address,
                         const struct interface_choice *choice)
{
    struct span rest = span_of(choice->list);
    for (struct span item; span_split(&rest, ',', &item);) {
        struct ip_network network;
        if (ip_network_parse(item, &network)
                ? ip_network_contains(&network, &address->address)
                : is_same_interface(item, address->interface, choice->needs_exact_name))
            return choice->is_include;
    }
    return !choice->is_include;
}

/* PRRTE and PMIx pass over libvirt's bridges, and no build of them takes a link-local address. */
static bool is_usable(const struct interface_address *address, bool takes_loopback)
{
    return (takes_loopback || !address->is_loopback) &&
           !g_str_has_prefix(address->interface, "vir") && !is_link_local_ipv6(&address->address);
}

static bool leaves_one(const struct interface_choice *choice, const GArray *addresses,
                       bool takes_loopback)
{
    bool found = false;
    for (guint i = 0; !found && i < addresses->len; i++) {
        const struct interface_address *each =
            &g_array_index(addresses, struct interface_address, i);
        found = is_usable(each, takes_loopback) && interface_is_chosen(each, choice);
    }
    return found;
}

static char *describe_fault(const struct setting *line)
{
    g_autofree char *place = place_of_assignment(line->assignment);
    g_autofree char *value = printable(line->value);
    return g_strdup_printf("%s: %s = %s leaves the launcher no interface that it can use", place,
                           line->key, value);
}

char *launcher_interfaces_fault(const Outcome *outcome, const GArray *addresses, bool is_daemon)
{
    /* PMIx serves the ranks of its own host, and mpirun may run a job on its own. */
    const struct {
        const char *name;
        bool is_include;
        bool takes_loopback;
        bool needs_exact_name;
    } lists[] = {
        {PRRTE_INCLUDE_LIST, true, !is_daemon, false},
        {PRRTE_EXCLUDE_LIST, false, !is_daemon, false},
        {PMIX_INCLUDE_LIST, true, true, true},
        {PMIX_EXCLUDE_LIST, false, true, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const struct setting *line = outcome_winner(outcome, lists[i].name);
        if (!is_from_ini(line) || !*line->value)
            continue;
        struct interface_choice choice = {line->value, lists[i].is_include,
                                          lists[i].needs_exact_name};
        if (!leaves_one(&choice, addresses, lists[i].takes_loopback))
            return describe_fault(line);
    }
    return NULL;
}
