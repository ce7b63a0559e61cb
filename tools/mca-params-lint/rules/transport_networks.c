#include "transport_networks.h"

#include "index_list.h"
#include "printable.h"
#include "transport_links.h"
#include "transport_reach.h"

static const struct reach_words network_words = {
    RULE_NO_COMMON_NETWORK,
    "the TCP BTL has no network in common between these hosts and others, so a job across both "
    "hangs or stops",
    "the TCP BTL uses a different network on each of these hosts, so a job across them hangs or "
    "stops",
    "include a network that all of them have, or allow this rule if a router joins theirs",
    .may_be_routed = true,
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
    .may_be_routed = true,
};

/* What the TCP BTL makes of one host's lists. */
struct choice_of_interfaces {
    const struct setting *setting; /* the list that decides, or NULL for the default */
    bool includes;
    GPtrArray *names; /* borrowed from the hardware */
};

/* Open MPI sees an interface only through its IPv4 addresses, which are sorted by their labels. */
static GPtrArray *chosen_by(const struct hardware *hardware, const char *key, const char *value)
{
    struct device_list list;
    device_list_open(&list, key, span_of(value));
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        bool is_new = !names->len || names->pdata[names->len - 1] != address->label;
        if (is_new && !address->ip.is_ipv6 && device_list_keeps(list, hardware, address))
            g_ptr_array_add(names, (char *)address->label);
    }
    for (guint i = 0; !hardware->all_addresses && i < hardware->names->len; i++) {
        if (device_list_admits(list, &(struct host_address){.label = hardware->names->pdata[i]}))
            g_ptr_array_add(names, hardware->names->pdata[i]);
    }
    return names;
}

static struct choice_of_interfaces choose_interfaces(const struct group_check *check)
{
    const struct setting *include = group_setting(check, TCP_INCLUDE_LIST);
    if (include && *include->value)
        return (struct choice_of_interfaces){
            include, true, chosen_by(check->hardware, TCP_INCLUDE_LIST, include->value)};
    const struct setting *exclude = group_setting(check, TCP_EXCLUDE_LIST);
    return (struct choice_of_interfaces){exclude, false,
                                         chosen_by(check->hardware, TCP_EXCLUDE_LIST,
                                                   exclude ? exclude->value : "127.0.0.1/8,sppp")};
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

static void hint_at_exclusion(struct finding *finding, const struct choice_of_interfaces *choice,
                              const char *name)
{
    /* The exclude list matches by prefix, and these bridges' names differ from host to host. */
    const char *item = g_str_has_prefix(name, "br-") && is_bridge_of_guests(name) ? "br-" : name;
    if (choice->includes)
        finding_hint(finding, "name only the interfaces or networks that lead to other hosts");
    else
        finding_hint(finding, "write '" TCP_EXCLUDE_LIST " = %s,%s'",
                     choice->setting ? EXCERPT_STR(choice->setting->value) : "lo",
                     EXCERPT_STR(item));
}

static void report_local(const struct group_check *check, const struct choice_of_interfaces *choice,
                         const char *name, enum severity severity)
{
    bool has_id = g_str_has_prefix(name, "br-") && is_bridge_of_guests(name);
    struct finding *finding = is_from_ini(choice->setting)
                                  ? group_report(check, RULE_LOCAL_NETWORK, choice->setting, NULL)
                                  : findings_add_about(&check->lint->findings, RULE_LOCAL_NETWORK,
                                                       has_id ? "br-" : name, check->group);
    if (!finding)
        return;
    finding->severity = severity;
    finding_say(finding, "the TCP BTL uses '%s', %s, so a job across hosts can hang",
                EXCERPT_STR(name),
                is_bridge_of_guests(name) ? "a bridge that leads to no other host"
                                          : "whose address other hosts have too");
    hint_at_exclusion(finding, choice, name);
}

static void report_none(const struct group_check *check, const struct choice_of_interfaces *choice,
                        enum severity severity)
{
    struct finding *finding =
        is_from_ini(choice->setting)
            ? group_report(check, RULE_NO_USABLE_NETWORK, choice->setting, NULL)
            : findings_add_about(&check->lint->findings, RULE_NO_USABLE_NETWORK, "", check->group);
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
static enum severity severity_for_tcp(const struct group_check *check)
{
    const char *btl = value_of(group_setting(check, "btl"));
    bool has_choice = !selects_only(check->lint, "pml", group_pml(check), "ob1") ||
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
    device_list_open(&list, TCP_INCLUDE_LIST, span_of(choice->setting->value));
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
        if (address->is_loopback || is_link_local_ipv6(&address->ip))
            continue;
        if (!address->ip.is_ipv6)
            return false;
        has_ipv6 = true;
    }
    return has_ipv6;
}

static void compare_with_others(const struct group_check *check, const struct usage *usage,
                                const struct setting *setting, enum severity severity)
{
    mutual_reach_see(check, &network_words, usage->links, setting, severity);
    group_reach(check, &network_words)->lone_hosts += count_if_lone(check, usage);
    if (release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE))
        mutual_reach_see(check, &pairing_words, usage->private_links, setting, severity);
}

void check_tcp_networks(const struct group_check *check)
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
    enum severity severity = severity_for_tcp(check);
    if (usage.local)
        report_local(check, &choice, usage.local->label, severity);
    else if (!usage.outward && (hardware->all_addresses || choice.setting) &&
             !has_only_ipv6(hardware))
        report_none(check, &choice, severity);
    if (usage.outward && hardware->all_addresses && !usage.is_routed)
        compare_with_others(check, &usage, choice.setting, severity);
    usage_clear(&usage);
}
