#include "transport_networks.h"

#include "inputs/ompi_reading.h"
#include "transport_links.h"

#define INCLUDE "btl_tcp_if_include"
#define EXCLUDE "btl_tcp_if_exclude"

static const struct reach_words network_words = {
    RULE_NO_COMMON_NETWORK,
    "the TCP BTL has no network in common between these hosts and others, so a job across both "
    "hangs or stops",
    "the TCP BTL uses a different network on each of these hosts, so a job across them hangs or "
    "stops",
    "include a network that all of them have, or allow this rule if a router joins theirs",
    .clash = NULL,
};

static bool has_spare_link(const GArray *links, const GArray *other_links)
{
    for (guint i = 0; i < links->len; i++) {
        if (index_at(links, i) == ITS_OWN || !index_list_contains(other_links, index_at(links, i)))
            return true;
    }
    return false;
}

/* Open MPI 4 pairs as many interfaces as it can, whatever their networks. */
static bool would_be_paired(const GArray *links, const GArray *other_links)
{
    bool share_one = false;
    for (guint i = 0; i < links->len; i++)
        share_one |=
            index_at(links, i) != ITS_OWN && index_list_contains(other_links, index_at(links, i));
    return share_one && has_spare_link(links, other_links) && has_spare_link(other_links, links);
}

static const struct reach_words pairing_words = {
    RULE_MISMATCHED_NETWORKS,
    "these hosts and others each use a network that the other lacks, and the TCP BTL of Open MPI 4 "
    "connects the two, so a job across both hangs",
    "each of these hosts uses a network of its own, and the TCP BTL of Open MPI 4 connects those, "
    "so a job across them hangs",
    "include only the networks that they share, or allow this rule if a router joins the others",
    .clash = would_be_paired,
};

struct networks {
    struct mutual_reach *links;
    struct mutual_reach *private_links;
    guint lone_hosts;         /* whose networks no other host has */
    GHashTable *local_in_use; /* an interface's name -> its finding, where no line is at fault */
};

/* What the TCP BTL makes of one host's lists. */
struct choice_of_interfaces {
    const struct setting *setting; /* the list that decides, or NULL for the default */
    bool includes;
    GPtrArray *names; /* borrowed from the hardware */
};

struct networks *networks_new(void)
{
    struct networks *networks = g_new(struct networks, 1);
    *networks = (struct networks){
        .links = mutual_reach_new(&network_words),
        .private_links = mutual_reach_new(&pairing_words),
        .local_in_use = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return networks;
}

static bool has_address_in(const struct hardware *hardware, const char *label,
                           const struct ip_network *network)
{
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (ip_network_contains(network, &address->ip) && strcmp(address->label, label) == 0)
            return true;
    }
    return false;
}

static bool list_covers(struct device_list list, const struct hardware *hardware, const char *name)
{
    for (struct device_item item; device_list_next(&list, &item);) {
        if (item.is_network ? item.is_valid && has_address_in(hardware, name, &item.network)
                            : device_item_names(&list, &item, name))
            return true;
    }
    return false;
}

/* Open MPI sees an interface only through its IPv4 addresses, which are sorted by their labels. */
static GPtrArray *candidates(const struct hardware *hardware)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (!address->ip.is_ipv6 && (!names->len || names->pdata[names->len - 1] != address->label))
            g_ptr_array_add(names, (char *)address->label);
    }
    for (guint i = 0; !hardware->all_addresses && i < hardware->names->len; i++)
        g_ptr_array_add(names, hardware->names->pdata[i]);
    return names;
}

static GPtrArray *chosen_by(const struct hardware *hardware, const char *key, const char *value)
{
    struct device_list list;
    device_list_open(&list, key, span_of(value));
    GPtrArray *names = candidates(hardware);
    guint kept = 0;
    for (guint i = 0; i < names->len; i++) {
        if (list_covers(list, hardware, names->pdata[i]) == !(list.traits & LIST_EXCLUDES))
            names->pdata[kept++] = names->pdata[i];
    }
    g_ptr_array_set_size(names, (gint)kept);
    return names;
}

static struct choice_of_interfaces choose_interfaces(const struct group_check *check)
{
    const struct setting *include = group_setting(check, INCLUDE);
    if (include && *include->value)
        return (struct choice_of_interfaces){include, true,
                                             chosen_by(check->hardware, INCLUDE, include->value)};
    const struct setting *exclude = group_setting(check, EXCLUDE);
    return (struct choice_of_interfaces){
        exclude, false,
        chosen_by(check->hardware, EXCLUDE, exclude ? exclude->value : "127.0.0.1/8,sppp")};
}

static void add_interface(struct usage *usage, const struct hardware *hardware, const char *name)
{
    const struct host_address *local = NULL;
    bool leads_out = !hardware->all_addresses;
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (address->ip.is_ipv6 || address->label != name)
            continue;
        if (leads_nowhere(address)) {
            local = address;
        } else {
            leads_out = true;
            usage_add(usage, address);
        }
    }
    usage->outward += leads_out;
    usage->local = usage->local || leads_out ? usage->local : local;
}

static struct usage usage_of(const struct hardware *hardware, const GPtrArray *names)
{
    struct usage usage = usage_new();
    for (guint i = 0; i < names->len; i++) {
        if (is_in_service(names->pdata[i]))
            add_interface(&usage, hardware, names->pdata[i]);
    }
    index_list_sort(usage.links);
    index_list_sort(usage.private_links);
    return usage;
}

/* Hosts for which no line is at fault share one finding for each name. */
static struct finding *report_without_line(struct networks *networks,
                                           const struct group_check *check, enum rule_id rule,
                                           const char *name)
{
    struct finding *finding = g_hash_table_lookup(networks->local_in_use, name);
    if (finding) {
        g_array_append_val(finding->groups, check->group);
        return NULL;
    }
    finding = findings_add(&check->lint->findings, rule, AT_WHOLE, "%s", name);
    g_clear_pointer(&finding->message, g_free);
    finding->groups = g_array_append_val(index_list_new(), check->group);
    g_hash_table_insert(networks->local_in_use, (char *)name, finding);
    return finding;
}

static void hint_at_exclusion(struct finding *finding, const struct choice_of_interfaces *choice,
                              const char *name)
{
    /* The exclude list matches by prefix, and these bridges' names differ from host to host. */
    const char *item = g_str_has_prefix(name, "br-") && is_bridge_of_guests(name) ? "br-" : name;
    if (choice->includes)
        finding_hint(finding, "name only the interfaces or networks that lead to other hosts");
    else
        finding_hint(finding, "write '" EXCLUDE " = %s,%s'",
                     choice->setting ? EXCERPT_STR(choice->setting->value) : "lo",
                     EXCERPT_STR(item));
}

static void report_local(struct networks *networks, const struct group_check *check,
                         const struct choice_of_interfaces *choice, const char *name,
                         enum severity severity)
{
    bool has_id = g_str_has_prefix(name, "br-") && is_bridge_of_guests(name);
    struct finding *finding =
        is_ini_line(choice->setting)
            ? group_report(check, RULE_LOCAL_NETWORK, choice->setting, NULL)
            : report_without_line(networks, check, RULE_LOCAL_NETWORK, has_id ? "br-" : name);
    if (!finding)
        return;
    finding->severity = severity;
    finding_say(finding, "the TCP BTL uses '%s', %s, so a job across hosts can hang",
                EXCERPT_STR(name),
                is_bridge_of_guests(name) ? "a bridge that leads to no other host"
                                          : "whose address other hosts have too");
    hint_at_exclusion(finding, choice, name);
}

static void report_none(struct networks *networks, const struct group_check *check,
                        const struct choice_of_interfaces *choice, enum severity severity)
{
    struct finding *finding =
        is_ini_line(choice->setting)
            ? group_report(check, RULE_NO_USABLE_NETWORK, choice->setting, NULL)
            : report_without_line(networks, check, RULE_NO_USABLE_NETWORK, "");
    if (!finding)
        return;
    finding->severity = severity == SEVERITY_NOTE ? severity : finding->severity;
    finding_say(finding, "the TCP BTL has no interface left that reaches another host");
    if (choice->includes)
        finding_hint(finding, "include one that has an IPv4 address on the cluster's network");
    else if (choice->setting)
        finding_hint(finding, "exclude less; each name here also excludes all that start with it");
}

/* Where hosts have RDMA devices, Open MPI prefers them unless it is told otherwise. */
static enum severity gravity(const struct group_check *check)
{
    const char *btl = value_of(group_setting(check, "btl"));
    bool has_choice = !selects_only(check->lint, "pml", check->pml, "ob1") ||
                      may_select(check->lint, "btl", btl, "openib");
    return check->hardware->devices->len && check->hardware->all_devices && has_choice
               ? SEVERITY_NOTE
               : SEVERITY_WARNING;
}

/* An include list that names what is not there, or only loopback, has a finding of its own. */
static bool is_reported_elsewhere(const struct choice_of_interfaces *choice)
{
    GPtrArray *names = choice->names;
    if (!choice->includes)
        return false;
    struct device_list list;
    device_list_open(&list, INCLUDE, span_of(choice->setting->value));
    for (struct device_item item; device_list_next(&list, &item);) {
        g_autofree char *name = span_dup(item.text);
        if (!item.is_network && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            return true;
    }
    return names->len == 0 || (names->len == 1 && strcmp(names->pdata[0], "lo") == 0);
}

/* Only some builds use IPv6, so such a host is not judged. */
static bool has_only_ipv6(const struct hardware *hardware)
{
    bool has_ipv6 = false;
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (strcmp(address->interface, "lo") == 0 || is_link_local_ipv6(&address->ip))
            continue;
        if (!address->ip.is_ipv6)
            return false;
        has_ipv6 = true;
    }
    return has_ipv6;
}

static void compare_with_others(struct networks *networks, const struct group_check *check,
                                const struct usage *usage, const struct setting *setting,
                                enum severity severity)
{
    mutual_reach_see(networks->links, check, usage->links, setting, severity);
    networks->lone_hosts += count_if_lone(check, usage);
    if (release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE))
        mutual_reach_see(networks->private_links, check, usage->private_links, setting, severity);
}

void networks_see(struct networks *networks, const struct group_check *check)
{
    const struct hardware *hardware = check->hardware;
    if (!may_span_hosts(check->lint) || (!hardware->all_addresses && !hardware->all_interfaces) ||
        !group_may_use_tcp_btl(check))
        return;
    struct choice_of_interfaces choice = choose_interfaces(check);
    g_autoptr(GPtrArray) names = choice.names;
    if (is_reported_elsewhere(&choice))
        return;

    struct usage usage = usage_of(hardware, names);
    enum severity severity = gravity(check);
    if (usage.local)
        report_local(networks, check, &choice, usage.local->label, severity);
    else if (!usage.outward && (hardware->all_addresses || choice.setting) &&
             !has_only_ipv6(hardware))
        report_none(networks, check, &choice, severity);
    if (usage.outward && hardware->all_addresses && !usage.is_routed)
        compare_with_others(networks, check, &usage, choice.setting, severity);
    usage_clear(&usage);
}

void networks_finish(struct networks *networks, Lint *lint)
{
    finish_links(networks->links, networks->lone_hosts, lint);
    finish_links(networks->private_links, 0, lint);
    g_hash_table_unref(networks->local_in_use);
    g_free(networks);
}
