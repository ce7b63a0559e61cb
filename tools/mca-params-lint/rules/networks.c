/* The networks over which the TCP BTL and the launcher would reach other hosts. */
#include "base/text.h"
#include "checks.h"
#include "ompi/names.h"

/* The networks to which a host's addresses lead, as the TCP BTL and the launcher both see them. */

/* A link is the first IPv4 address of a network. None starts at these numbers. */
enum {
    THE_INTERNET = 1, /* stands for all that public addresses reach */
    ITS_OWN = 2,      /* stands for any network that no other host has */
};

/* What the chosen interfaces amount to. */
struct usage {
    guint outward; /* those that lead to other hosts */
    bool is_routed;
    GArray *links;
    GArray *private_links;
    const struct host_address *local; /* the first of an interface that leads to none */
};

enum {
    POINT_TO_POINT_PREFIX = 30
};

/* Kubernetes gives these every service's address, and leaves them down. */
static bool is_never_up(const char *name)
{
    return strcmp(name, "kube-ipvs0") == 0 || strcmp(name, "nodelocaldns") == 0;
}

static bool is_bridge_of_guests(const char *name)
{
    static const char *const prefixes[] = {"docker", "virbr",      "lxcbr",   "lxdbr", "incusbr",
                                           "podman", "cni-podman", "vboxnet", "vmnet"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    }
    /* Docker names the bridge of each further network after the start of its id. */
    const size_t digits = 12;
    return g_str_has_prefix(name, "br-") && strspn(name + 3, "0123456789abcdef") == digits;
}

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

static struct usage usage_new(void)
{
    return (struct usage){.links = index_list_new(), .private_links = index_list_new()};
}

static void usage_clear(struct usage *usage)
{
    g_array_unref(usage->links);
    g_array_unref(usage->private_links);
}

static bool leads_nowhere(const struct host_address *address)
{
    return address->is_repeated || is_bridge_of_guests(address->label);
}

static bool is_in_service(const char *name)
{
    return strcmp(name, "lo") != 0 && !is_never_up(name);
}

/* Takes an IPv4 address that leads to other hosts. */
static void usage_add(struct usage *usage, const struct host_address *address)
{
    const guint8 *b = address->link.bytes;
    guint link = (guint)b[0] << 24 | (guint)b[1] << 16 | (guint)b[2] << 8 | b[3];
    usage->is_routed |= address->ip.prefix >= POINT_TO_POINT_PREFIX;
    if (!address->is_alone && address->link.prefix < POINT_TO_POINT_PREFIX)
        g_array_append_val(usage->links, link);
    if (!is_private(&address->ip))
        g_array_append_vals(usage->links, &(guint){THE_INTERNET}, 1);
    else
        g_array_append_vals(usage->private_links, &(guint){address->is_alone ? ITS_OWN : link}, 1);
}

/*
 * The class's hosts if no other host has any of their networks, or else 0. Counts the same hosts
 * once, whatever is assumed of them.
 */
static guint count_if_lone(const struct class_check *check, const struct usage *usage)
{
    const struct host_class *class = check->view->class;
    bool is_lone = usage->outward && usage->links->len == 0;
    return is_lone && check->class == class->first_scenario ? class->hosts->len : 0;
}

const struct rule RULE_NO_COMMON_NETWORK = {
    "no-common-network",
    SEVERITY_WARNING,
    NEEDS_INTERFACES,
    "hosts with no network in common",
    "The TCP BTL or the launcher then tries addresses of other networks, and the job hangs or "
    "stops unless a router joins them. 'ip -o addr' shows no routes, so allow this rule if one "
    "does. Public addresses and point-to-point links count as routed, and four or more separate "
    "networks are only a note.",
};

static const struct reach_words network_words = {
    &RULE_NO_COMMON_NETWORK,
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

const struct rule RULE_MISMATCHED_NETWORKS = {
    "mismatched-networks",
    SEVERITY_WARNING,
    NEEDS_REGISTRY | NEEDS_INTERFACES,
    "two private networks that Open MPI 4 would connect",
    "Its TCP BTL pairs as many interfaces of two hosts as it can. If one has eth0 and ib0, and the "
    "other eth0 and myri0, it connects ib0 to myri0, and the job hangs unless a router joins them. "
    "From 5.0 on it asks the kernel for a route first.",
};

static const struct reach_words pairing_words = {
    &RULE_MISMATCHED_NETWORKS,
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
static GPtrArray *chosen_by(const Hardware *hardware, const char *key, const char *value)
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

static struct choice_of_interfaces choose_interfaces(const struct class_check *check)
{
    const struct setting *include = class_setting(check, TCP_INCLUDE_LIST);
    if (include && *include->value)
        return (struct choice_of_interfaces){
            include, true, chosen_by(check->hardware, TCP_INCLUDE_LIST, include->value)};
    const struct setting *exclude = class_setting(check, TCP_EXCLUDE_LIST);
    return (struct choice_of_interfaces){exclude, false,
                                         chosen_by(check->hardware, TCP_EXCLUDE_LIST,
                                                   exclude ? exclude->value : "127.0.0.1/8,sppp")};
}

static void add_interface(struct usage *usage, const Hardware *hardware, const char *name)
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

static struct usage usage_of(const Hardware *hardware, const GPtrArray *names)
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

const struct rule RULE_LOCAL_NETWORK = {
    "local-network",
    SEVERITY_WARNING,
    NEEDS_INTERFACES,
    "a network in use that does not leave its host",
    "The TCP BTL uses every interface that it is not told to leave out, and takes two hosts' "
    "docker0 for one network, so the job hangs. This finds the bridges of containers and virtual "
    "machines by their names, and any interface whose address another host has too.",
};

static void report_local(const struct class_check *check, const struct choice_of_interfaces *choice,
                         const char *name, enum severity severity)
{
    bool has_id = g_str_has_prefix(name, "br-") && is_bridge_of_guests(name);
    struct finding *finding = is_from_ini(choice->setting)
                                  ? class_report(check, &RULE_LOCAL_NETWORK, choice->setting, NULL)
                                  : findings_add_about(&check->lint->findings, &RULE_LOCAL_NETWORK,
                                                       has_id ? "br-" : name, check->class);
    if (!finding)
        return;
    finding->severity = severity;
    finding_say(finding, "the TCP BTL uses '%s', %s, so a job across hosts can hang",
                EXCERPT_STR(name),
                is_bridge_of_guests(name) ? "a bridge that leads to no other host"
                                          : "whose address other hosts have too");
    hint_at_exclusion(finding, choice, name);
}

const struct rule RULE_NO_USABLE_NETWORK = {
    "no-usable-network",
    SEVERITY_ERROR,
    0,
    "no interface left that reaches another host",
    "The list holds only loopback, or leaves out every other interface that has an IPv4 address. "
    "A job across hosts then hangs or stops. A list that leaves the launcher or PMIx not even "
    "loopback stops every job. A disabled family of addresses counts like a list.",
};

static void report_none(const struct class_check *check, const struct choice_of_interfaces *choice,
                        enum severity severity)
{
    struct finding *finding =
        is_from_ini(choice->setting)
            ? class_report(check, &RULE_NO_USABLE_NETWORK, choice->setting, NULL)
            : findings_add_about(&check->lint->findings, &RULE_NO_USABLE_NETWORK, "", check->class);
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
static enum severity severity_for_tcp(const struct class_check *check)
{
    const char *btl = value_of(class_setting(check, "btl"));
    bool has_choice = !selects_only(check->lint, "pml", class_pml(check), "ob1") ||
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
static bool has_only_ipv6(const Hardware *hardware)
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

static void compare_with_others(const struct class_check *check, const struct usage *usage,
                                const struct setting *setting, enum severity severity)
{
    mutual_reach_see(check, &network_words, usage->links, setting, severity);
    class_reach(check, &network_words)->lone_hosts += count_if_lone(check, usage);
    if (release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE))
        mutual_reach_see(check, &pairing_words, usage->private_links, setting, severity);
}

void check_tcp_networks(const struct class_check *check)
{
    const Hardware *hardware = check->hardware;
    if (!may_span_hosts(check->lint) || (!hardware->all_addresses && !hardware->all_interfaces) ||
        !class_may_use_tcp_btl(check) || is_open(class_setting(check, TCP_INCLUDE_LIST)))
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

enum {
    /* Marks a link on which a launcher takes calls. No link has this bit, nor has THE_INTERNET. */
    TAKES_CALLS = 2,
};

static bool can_call(const GArray *links, const GArray *other_links)
{
    for (guint i = 0; i < links->len; i++) {
        guint link = index_at(links, i);
        if (!(link & TAKES_CALLS) && index_list_contains(other_links, link | TAKES_CALLS))
            return true;
    }
    return false;
}

/* mpirun may run on either host, and the other's daemon must then call it. */
static bool one_cannot_call(const GArray *links, const GArray *other_links)
{
    return !can_call(links, other_links) || !can_call(other_links, links);
}

static const struct reach_words launcher_words = {
    &RULE_NO_COMMON_NETWORK,
    "the launcher has no network in common between these hosts and others, so a job across both "
    "can fail to start",
    "the launcher uses a different network on each of these hosts, so a job across them does not "
    "start",
    "leave it a network that all of them have, or allow this rule if a router joins theirs",
    .clash = one_cannot_call,
    .needs_line = true,
    .may_be_routed = true,
};

/* The list by which the launchers of different hosts find each other. */
struct launcher_choice {
    struct device_list list;
    const struct setting *setting; /* NULL if no list is set */
};

static struct launcher_choice every_interface(void)
{
    struct launcher_choice choice = {0};
    device_list_open(&choice.list, PRRTE_EXCLUDE_LIST, span_of(""));
    return choice;
}

static struct launcher_choice launcher_choice_of(const struct class_check *check)
{
    static const char *const names[] = {PRRTE_INCLUDE_LIST, PRRTE_EXCLUDE_LIST, ORTE_INCLUDE_LIST,
                                        ORTE_EXCLUDE_LIST};
    struct launcher_choice choice = every_interface();
    bool has_orte = release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE);
    for (size_t i = has_orte ? 2 : 0; !choice.setting && i < G_N_ELEMENTS(names); i++) {
        const struct setting *setting = class_setting(check, names[i]);
        if (setting && *setting->value &&
            device_list_open(&choice.list, names[i], span_of(setting->value)))
            choice.setting = setting;
    }
    return choice;
}

static struct usage usage_of_launcher(const Hardware *hardware, struct launcher_choice choice)
{
    struct usage usage = usage_new();
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (address->ip.is_ipv6 || !is_in_service(address->interface) ||
            !device_list_keeps(choice.list, hardware, address))
            continue;
        if (leads_nowhere(address)) {
            usage.local = address;
        } else {
            usage.outward++;
            usage_add(&usage, address);
        }
    }
    return usage;
}

/* The links from which the launcher calls, and with their mark those on which it takes calls. */
static GArray *links_of_launcher(const Hardware *hardware, struct launcher_choice choice,
                                 const struct usage *usage)
{
    /* Open MPI 4 calls from any interface, whatever its list says. */
    bool calls_from_any = g_str_has_prefix(choice.list.name, "oob_");
    struct usage caller = usage_of_launcher(hardware, calls_from_any ? every_interface() : choice);
    GArray *links = g_array_ref(caller.links);
    usage_clear(&caller);
    for (guint i = 0; i < usage->links->len; i++)
        g_array_append_vals(links, &(guint){index_at(usage->links, i) | TAKES_CALLS}, 1);
    index_list_sort(links);
    return links;
}

/* A list that leaves no interface at all has a finding of its own. */
void check_callbacks(const struct class_check *check)
{
    if (!may_span_hosts(check->lint) || !check->hardware->all_addresses)
        return;
    struct launcher_choice choice = launcher_choice_of(check);
    if (is_open(choice.setting))
        return;
    struct usage usage = usage_of_launcher(check->hardware, choice);
    if ((usage.outward || (usage.local && choice.setting)) && !usage.is_routed) {
        g_autoptr(GArray) links = links_of_launcher(check->hardware, choice, &usage);
        mutual_reach_see(check, &launcher_words, links, choice.setting, SEVERITY_WARNING);
        class_reach(check, &launcher_words)->lone_hosts += count_if_lone(check, &usage);
    }
    usage_clear(&usage);
}
