/* Checks the networks over which the TCP BTL and the launcher would reach other hosts. */
#include "base/text.h"
#include "checks.h"
#include "ompi/names.h"
#include "ompi/tcp_pairs.h"
#include "process/on_host.h"

/* Here a "link" is a network, as the number of its first IPv4 address. No network
 * starts at these numbers. */
enum {
    THE_INTERNET = 1, /* stands for all that public addresses reach */
    ROUTED = 4,       /* is in each number that stands for the networks of a "lint: routed" */
};

/* What the chosen interfaces amount to. */
struct usage {
    guint outward; /* those that lead to other hosts */
    bool is_routed;
    GArray *links;

    const struct host_address *local; /* the first of an interface that leads to none */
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

static struct usage usage_new(void)
{
    return (struct usage){.links = index_list_new()};
}

static void usage_clear(struct usage *usage)
{
    g_array_unref(usage->links);
}

static bool leads_nowhere(const struct host_address *address)
{
    return address->is_repeated || is_bridge_of_guests(address->label);
}

static bool is_in_service(const char *name)
{
    return strcmp(name, "lo") != 0 && !is_never_up(name);
}

static guint subnet_of(const struct host_address *address)
{
    return address->is_alone ? 0 : tcp_network_of(&address->link);
}

bool add_links_of_address(GArray *links, const Lint *lint, const struct host_address *address)
{
    guint route = site_route_of(lint->site, &address->ip);
    if (subnet_of(address))
        index_list_add(links, subnet_of(address));
    if (route)
        index_list_add(links, route << 3 | ROUTED);
    if (tcp_traits_of(&address->ip) & LINK_IS_PUBLIC)
        index_list_add(links, THE_INTERNET);
    return address->ip.prefix >= POINT_TO_POINT_PREFIX;
}

/* Takes an IPv4 address that leads to other hosts. */
static void usage_add(struct usage *usage, const Lint *lint, const struct host_address *address)
{
    usage->is_routed |= add_links_of_address(usage->links, lint, address);
}

static void record_usage(const struct class_check *check, const struct reach_words *words,
                         const GArray *channels, const struct usage *usage,
                         const struct setting *setting, enum severity severity)
{
    mutual_reach_record(check, words, channels, setting, severity);
    if (usage->outward && usage->links->len == 0)
        mutual_reach_count_lone(check, words);
}

const struct rule RULE_NO_COMMON_NETWORK = {
    "no-common-network",
    SEVERITY_WARNING,
    NEEDS_INTERFACES,
    "hosts with no network in common",
    "The TCP BTL, UCX or the launcher then tries addresses of other networks, and the job hangs or "
    "stops unless a router joins them. No listing shows routes, so write '# lint: routed' with the "
    "networks if one does. Public addresses and point-to-point links count as routed. It is only a "
    "note for four or more separate networks, and where one network in the line holds them all.",
};

static const struct reach_words network_words = {
    &RULE_NO_COMMON_NETWORK,
    "the TCP BTL has no network in common between these hosts and others, so a job across both "
    "hangs or stops",
    "the TCP BTL uses a different network on each of these hosts, so a job across them "
    "hangs or stops",
    "include a network that all of them have, or if routers join theirs write "
    "'# lint: routed NETWORK, NETWORK'",
    .may_be_routed = true,
};

/* For the tests below, a host's channels are its struct tcp_link, in the order of its modules. */
static enum tcp_verdict verdict_on(const GArray *channels, const GArray *other_channels)
{
    return tcp_verdict_on(tcp_host_of(channels), tcp_host_of(other_channels),
                          releases_with(TRAIT_PAIRS_EVERY_INTERFACE));
}

static bool pairs_two_networks(const GArray *channels, const GArray *other_channels)
{
    return verdict_on(channels, other_channels) == TCP_PAIRS_TWO_NETWORKS;
}

static bool calls_out_of_order(const GArray *channels, const GArray *other_channels)
{
    return verdict_on(channels, other_channels) == TCP_CALLS_OUT_OF_ORDER;
}

static bool has_more_addresses(const GArray *channels, const GArray *other_channels)
{
    return verdict_on(channels, other_channels) == TCP_HAS_MORE_ADDRESSES;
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
    "include only the networks that they share, or if routers join the others write "
    "'# lint: routed NETWORK, NETWORK'",
    .clash = pairs_two_networks,
    .may_be_routed = true,
};

const struct rule RULE_INTERFACE_ORDER = {
    "interface-order",
    SEVERITY_ERROR,
    NEEDS_REGISTRY | NEEDS_INTERFACES,
    "interfaces that the TCP BTL connects from the wrong address",
    "Open MPI 4 finds a peer's addresses in the kernel's order, and hands them to its own "
    "interfaces in the list's. The peer refuses a call from an address that it does not expect, "
    "and the job can hang. So it can where one host uses a network that the other lacks, unless "
    "that one comes last. Two IPv4 addresses on an interface have the same effect, and from 5.0 on "
    "the second of two interfaces on a subnet; these are warnings.",
};

#define ORDER_HINT                                                                                 \
    "use the same networks on all hosts, in the kernel's order, as 'pick btl_tcp_if_include = "    \
    "network=CIDR' does"

static const struct reach_words order_words = {
    &RULE_INTERFACE_ORDER,
    "the TCP BTL of Open MPI 4 calls between these hosts and others from an address that the "
    "callee does not expect, so a job across both can hang",
    "the TCP BTL of Open MPI 4 calls between these hosts from an address that the callee does not "
    "expect, so a job across them can hang",
    ORDER_HINT,
    .clash = calls_out_of_order,
};

#define MORE_ADDRESSES                                                                             \
    "an interface in use has several IPv4 addresses, on which the TCP BTL of Open MPI 4 hangs"

static const struct reach_words addresses_words = {
    &RULE_INTERFACE_ORDER,
    MORE_ADDRESSES,
    MORE_ADDRESSES,
    "leave that interface out, or take its other addresses away",
    .clash = has_more_addresses,
};

static bool shares_subnet(const GArray *channels, const GArray *other_channels)
{
    return tcp_verdict_on(tcp_host_of(channels), tcp_host_of(other_channels),
                          releases_with(TRAIT_HAS_PRRTE)) == TCP_SHARES_SUBNET;
}

#define SHARED_SUBNET                                                                              \
    "an interface in use shares its subnet with an earlier one, by which the kernel routes, so a " \
    "job across hosts hangs or stops"

static const struct reach_words subnet_words = {
    &RULE_INTERFACE_ORDER,  SHARED_SUBNET, SHARED_SUBNET, "use the one that the kernel lists first",
    .clash = shares_subnet,
};

/* What the TCP BTL makes of one host's lists. */
struct choice_of_interfaces {
    const struct setting *setting; /* the list that decides, or NULL for the default */
    bool includes;
    GPtrArray *interfaces; /* struct device */
};

static struct choice_of_interfaces choose_interfaces(const struct class_check *check)
{
    const struct setting *include = class_setting(check, TCP_INCLUDE_LIST);
    const struct setting *exclude = class_setting(check, TCP_EXCLUDE_LIST);
    bool includes = include && *include->value;
    return (struct choice_of_interfaces){
        includes ? include : exclude, includes,
        tcp_interfaces_in_use(check->hardware, value_of(include), value_of(exclude))};
}

/* Open MPI sees an interface only through its IPv4 addresses. */
static void add_interface(struct usage *usage, const Lint *lint, const struct device *interface)
{
    const struct host_address *local = NULL;
    bool leads_out = false;
    for (guint i = 0; i < interface->addresses->len; i++) {
        const struct host_address *address = interface->addresses->pdata[i];
        if (address->ip.is_ipv6)
            continue;
        if (leads_nowhere(address)) {
            local = address;
        } else {
            leads_out = true;
            usage_add(usage, lint, address);
        }
    }
    usage->outward += leads_out;
    usage->local = usage->local || leads_out ? usage->local : local;
}

/* Also fills the index list with the host's struct tcp_link. */
static struct usage usage_of(const struct class_check *check, const GPtrArray *interfaces,
                             GArray *tcp_links)
{
    struct usage usage = usage_new();
    for (guint i = 0; i < interfaces->len; i++) {
        const struct device *interface = interfaces->pdata[i];
        if (!is_in_service(interface->name))
            continue;
        const struct host_address *address = device_ipv4_address(interface);
        struct tcp_link link = {subnet_of(address), site_route_of(check->lint->site, &address->ip),
                                .traits = tcp_traits_of_interface(check->hardware, interface)};
        add_interface(&usage, check->lint, interface);
        g_ptr_array_find(check->hardware->interfaces, interface, &link.kernel_order);
        tcp_links_add(tcp_links, link);
    }
    tcp_links_renumber(tcp_links);
    index_list_sort(usage.links);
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
static bool is_reported_elsewhere(const struct class_check *check,
                                  const struct choice_of_interfaces *choice)
{
    const GPtrArray *interfaces = choice->interfaces;
    if (!choice->includes)
        return false;
    struct device_list list;
    device_list_open(&list, TCP_INCLUDE_LIST, span_of(choice->setting->value));
    for (struct device_item item; device_list_next(&list, &item);) {
        if (!item.is_network && device_item_is_on(&list, &item, check->hardware) != ANSWER_YES)
            return true;
    }
    return interfaces->len == 0 ||
           (interfaces->len == 1 && device_named(interfaces, span_of("lo")));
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

/* Whoever names one network for several subnets most likely has routers between those. */
static bool names_wider_network(const struct choice_of_interfaces *choice)
{
    g_autoptr(GArray) networks = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    const struct on_host *picked = choice->includes ? choice->setting->assignment->on_host : NULL;
    if (picked)
        line_add_networks(picked->written, networks);
    struct device_list list;
    device_list_open(&list, TCP_INCLUDE_LIST,
                     span_of(choice->includes ? choice->setting->value : ""));
    device_list_add_networks(list, networks);
    for (guint i = 0; i < networks->len; i++) {
        const struct ip_network *network = &g_array_index(networks, struct ip_network, i);
        for (guint j = 0; j < choice->interfaces->len; j++) {
            const struct ip_network *address =
                &device_ipv4_address(choice->interfaces->pdata[j])->ip;
            if (network->prefix < address->prefix && ip_network_contains(network, address))
                return true;
        }
    }
    return false;
}

static void compare_with_others(const struct class_check *check,
                                const struct choice_of_interfaces *choice,
                                const struct usage *usage, const GArray *tcp_links)
{
    enum severity severity = severity_for_tcp(check);
    enum severity of_networks = names_wider_network(choice) ? SEVERITY_NOTE : severity;
    record_usage(check, &network_words, usage->links, usage, choice->setting, of_networks);
    if (release_has(check->lint->flat_values->release, TRAIT_HAS_PRRTE))
        mutual_reach_record(check, &subnet_words, tcp_links, choice->setting, severity);
    if (!release_has(check->lint->flat_values->release, TRAIT_PAIRS_EVERY_INTERFACE) ||
        usage->local)
        return;
    mutual_reach_record(check, &pairing_words, tcp_links, choice->setting, of_networks);
    mutual_reach_record(check, &order_words, tcp_links, choice->setting,
                        severity == SEVERITY_NOTE ? severity : SEVERITY_ERROR);
    mutual_reach_record(check, &addresses_words, tcp_links, choice->setting, severity);
}

/* `ls /sys/class/net` shows no addresses, so only an exclude list that takes all
 * names is judged. */
static void check_names_are_left(const struct class_check *check,
                                 const struct choice_of_interfaces *choice)
{
    struct device_list list;
    bool is_left = choice->includes || !choice->setting ||
                   !device_list_open(&list, TCP_EXCLUDE_LIST, span_of(choice->setting->value));
    for (guint i = 0; !is_left && i < check->hardware->names->len; i++) {
        const char *name = check->hardware->names->pdata[i];
        is_left =
            is_in_service(name) && device_list_admits(list, &(struct host_address){.label = name});
    }
    if (!is_left)
        report_none(check, choice, severity_for_tcp(check));
}

void check_tcp_networks(const struct class_check *check)
{
    const Hardware *hardware = check->hardware;
    if (!may_span_hosts(check->lint) || (!hardware->all_addresses && !hardware->all_interfaces) ||
        !class_may_use_tcp_btl(check) || is_open(class_setting(check, TCP_INCLUDE_LIST)) ||
        is_open(class_setting(check, TCP_EXCLUDE_LIST)))
        return;
    struct choice_of_interfaces choice = choose_interfaces(check);
    g_autoptr(GPtrArray) interfaces = choice.interfaces;
    if (!hardware->all_addresses)
        check_names_are_left(check, &choice);
    if (!hardware->all_addresses || is_reported_elsewhere(check, &choice))
        return;

    g_autoptr(GArray) tcp_links = index_list_new();
    struct usage usage = usage_of(check, interfaces, tcp_links);
    if (usage.local)
        report_local(check, &choice, usage.local->label, severity_for_tcp(check));
    else if (!usage.outward && !has_only_ipv6(hardware))
        report_none(check, &choice, severity_for_tcp(check));
    if (usage.outward && !usage.is_routed)
        compare_with_others(check, &choice, &usage, tcp_links);
    usage_clear(&usage);
}

enum {
    /* Marks a link on which a launcher takes calls. No link has this bit. */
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
    "the launcher uses a different network on each of these hosts, so a job across them "
    "does not start",
    "leave it a network that all of them have, or if routers join theirs write "
    "'# lint: routed NETWORK, NETWORK'",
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

static struct usage usage_of_launcher(const struct class_check *check,
                                      struct launcher_choice choice)
{
    const Hardware *hardware = check->hardware;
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
            usage_add(&usage, check->lint, address);
        }
    }
    return usage;
}

/* The links from which the launcher calls, and with their mark those on which it takes calls. */
static GArray *links_of_launcher(const struct class_check *check, struct launcher_choice choice,
                                 const struct usage *usage)
{
    /* Open MPI 4 calls from any interface, whatever its list says. */
    bool calls_from_any = g_str_has_prefix(choice.list.name, "oob_");
    struct usage caller = usage_of_launcher(check, calls_from_any ? every_interface() : choice);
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
    struct usage usage = usage_of_launcher(check, choice);
    if ((usage.outward || (usage.local && choice.setting)) && !usage.is_routed) {
        g_autoptr(GArray) links = links_of_launcher(check, choice, &usage);
        record_usage(check, &launcher_words, links, &usage, choice.setting, SEVERITY_WARNING);
    }
    usage_clear(&usage);
}
