#include "launcher_interfaces.h"

#include "ompi/names.h"
#include "param_value.h"

static const struct launcher_list lists[] = {
    {PRRTE_INCLUDE_LIST, TRAIT_HAS_PRRTE, .is_include = true},
    {PRRTE_EXCLUDE_LIST, TRAIT_HAS_PRRTE, .is_include = false},
    {PMIX_INCLUDE_LIST, TRAIT_HAS_PRRTE, .is_include = true, .needs_exact_name = true,
     .serves_own_host = true, .warns_of_absent_network = true},
    {PMIX_EXCLUDE_LIST, TRAIT_HAS_PRRTE, .serves_own_host = true, .warns_of_absent_network = true},
    {ORTE_INCLUDE_LIST, TRAIT_HAS_ORTE, .is_include = true, .needs_exact_name = true,
     .warns_of_absent_network = true},
    {ORTE_EXCLUDE_LIST, TRAIT_HAS_ORTE, .needs_exact_name = true, .warns_of_absent_network = true},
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
    for (guint i = 0; (list->launcher == TRAIT_HAS_ORTE) && i < addresses->len; i++) {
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

/* The parameters by which PRRTE or PMIx narrows a host's addresses. */
static const struct listener {
    const char *include;
    const char *exclude;
    const char *disable_ipv4;
    const char *disable_ipv6;
    bool disables_ipv6_by_default;
} listeners[] = {
    {PRRTE_INCLUDE_LIST, PRRTE_EXCLUDE_LIST, "oob_tcp_disable_ipv4_family",
     "oob_tcp_disable_ipv6_family", false},
    {PMIX_INCLUDE_LIST, PMIX_EXCLUDE_LIST, "ptl_base_disable_ipv4_family",
     "ptl_base_disable_ipv6_family", true},
};

/* Releases differ on other words, so only these may end a job. */
static bool is_surely_true(const struct setting *flag)
{
    return flag && (g_ascii_strcasecmp(flag->value, "true") == 0 || strcmp(flag->value, "1") == 0);
}

static GArray *without_families(const GArray *addresses, bool lacks_ipv4, bool lacks_ipv6)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct interface_address));
    for (guint i = 0; i < addresses->len; i++) {
        if (!(address_at(addresses, i)->address.is_ipv6 ? lacks_ipv6 : lacks_ipv4))
            g_array_append_vals(kept, address_at(addresses, i), 1);
    }
    return kept;
}

static const struct setting *ini_list(const Outcome *outcome, const char *name)
{
    const struct setting *line = outcome_winner(outcome, name);
    return is_from_ini(line) && *line->value ? line : NULL;
}

/* The INI line that leaves no address, by itself or with the families that are disabled; or NULL.
 */
static const struct setting *line_at_fault(const struct listener *listener, const Outcome *outcome,
                                           const GArray *addresses, bool spans_hosts)
{
    const char *name = ini_list(outcome, listener->include) ? listener->include : listener->exclude;
    const struct launcher_list *list = launcher_list_named(name);
    const struct setting *line = ini_list(outcome, name);
    const char *value = line ? line->value : "";
    if (!launcher_list_leaves_one(list, value, addresses, spans_hosts))
        return line;

    const struct setting *ipv4 = outcome_winner(outcome, listener->disable_ipv4);
    const struct setting *ipv6 = outcome_winner(outcome, listener->disable_ipv6);
    g_autoptr(GArray) enabled =
        without_families(addresses, is_surely_true(ipv4),
                         ipv6 ? is_surely_true(ipv6) : listener->disables_ipv6_by_default);
    if (launcher_list_leaves_one(list, value, enabled, spans_hosts))
        return NULL;
    if (is_from_ini(ipv4) && is_surely_true(ipv4))
        return ipv4;
    return is_from_ini(ipv6) && is_surely_true(ipv6) ? ipv6 : line;
}

const struct setting *launcher_line_without_address(const Outcome *outcome, const GArray *addresses,
                                                    bool spans_hosts)
{
    const struct setting *line = NULL;
    for (size_t i = 0; !line && i < G_N_ELEMENTS(listeners); i++)
        line = line_at_fault(&listeners[i], outcome, addresses, spans_hosts);
    return line;
}

char *launcher_interfaces_fault(const Outcome *outcome, const GArray *addresses, bool spans_hosts)
{
    const struct setting *line = launcher_line_without_address(outcome, addresses, spans_hosts);
    return line ? describe_fault(line) : NULL;
}

static bool is_malformed(struct span item)
{
    struct ip_network network;
    return !span_is_empty(item) && !ip_network_parse(item, &network) &&
           (!is_interface_name(item) || ip_address_parse(item, &network));
}

char *launcher_interfaces_warning(const Outcome *outcome)
{
    const struct setting *line = ini_list(outcome, PRRTE_EXCLUDE_LIST);
    if (!line)
        return NULL;
    struct span rest = span_of(line->value);
    for (struct span item; span_split(&rest, ',', &item);) {
        if (!is_malformed(item))
            continue;
        g_autofree char *place = place_of_assignment(line->assignment);
        return g_strdup_printf("%s: %s: '%s' is no interface name and no network such as "
                               "10.8.0.0/16, so it excludes nothing",
                               place, line->key, EXCERPT(item));
    }
    return NULL;
}
