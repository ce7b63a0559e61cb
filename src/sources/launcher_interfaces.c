#include "launcher_interfaces.h"

#include "model/launcher_keys.h"

static const struct launcher_list lists[] = {
    {PRRTE_INCLUDE_LIST, OMPI_FROM_5, .is_include = true},
    {PRRTE_EXCLUDE_LIST, OMPI_FROM_5, .is_include = false},
    {PMIX_INCLUDE_LIST, OMPI_FROM_5, .is_include = true, .needs_exact_name = true,
     .serves_own_host = true, .warns_of_absent_network = true},
    {PMIX_EXCLUDE_LIST, OMPI_FROM_5, .serves_own_host = true, .warns_of_absent_network = true},
    {ORTE_INCLUDE_LIST, OMPI_4, .is_include = true, .needs_exact_name = true,
     .warns_of_absent_network = true},
    {ORTE_EXCLUDE_LIST, OMPI_4, .needs_exact_name = true, .warns_of_absent_network = true},
};

const struct launcher_list *launcher_list_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (strcmp(name, lists[i].name) == 0)
            return &lists[i];
    }
    return NULL;
}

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

/* The launchers pass over libvirt's bridges, and no build of them takes a link-local address. */
static bool is_usable(const struct interface_address *address)
{
    return !g_str_has_prefix(address->interface, "vir") && !is_link_local_ipv6(&address->address);
}

static const struct interface_address *address_at(const GArray *addresses, guint index)
{
    return &g_array_index(addresses, struct interface_address, index);
}

bool launcher_list_leaves(const struct launcher_list *list, const char *value,
                          const GArray *addresses, guint index)
{
    const struct interface_address *own = address_at(addresses, index);
    if (!is_usable(own))
        return false;
    if (!list)
        return true;
    struct interface_choice choice = {value, list->is_include, list->needs_exact_name};
    /* To Open MPI 4, an item that fits one address of an interface stands for all of them. */
    for (guint i = 0; list->series == OMPI_4 && i < addresses->len; i++) {
        const struct interface_address *other = address_at(addresses, i);
        if (is_same_interface(span_of(own->interface), other->interface, false) &&
            interface_is_chosen(other, &choice) == list->is_include)
            return list->is_include;
    }
    return interface_is_chosen(own, &choice);
}

bool launcher_list_leaves_one(const struct launcher_list *list, const char *value,
                              const GArray *addresses, bool spans_hosts)
{
    bool takes_loopback = list->serves_own_host || !spans_hosts;
    for (guint i = 0; i < addresses->len; i++) {
        if ((takes_loopback || !address_at(addresses, i)->is_loopback) &&
            launcher_list_leaves(list, value, addresses, i))
            return true;
    }
    return false;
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
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (lists[i].series == OMPI_4)
            continue;
        const struct setting *line = outcome_winner(outcome, lists[i].name);
        /* mpirun may run a job on its own host. */
        if (is_from_ini(line) && *line->value &&
            !launcher_list_leaves_one(&lists[i], line->value, addresses, is_daemon))
            return describe_fault(line);
    }
    return NULL;
}
