/* Checks the devices that UCX and NCCL would use on each host against its facts and its peers'. */
#include "host/rdma.h"
#include "base/text.h"
#include "checks.h"
#include "ompi/values.h"
#include "transports.h"

enum {
    /* These set the numbers of fabrics apart from those of add_links_of_address(). */
    INFINIBAND = 7,
    ROCE = 2,
};

const struct rule RULE_GID_INDEX = {
    "gid-index",
    SEVERITY_ERROR,
    NEEDS_INTERFACES,
    "a GID slot that is empty, or of another kind than on other hosts",
    "With an empty slot, UCX aborts or silently runs over TCP. Between an IPv4 and an IPv6 GID, or "
    "RoCE v1 and v2, a job hangs. The slots depend on the order in which a host got its addresses. "
    "UCX, and NCCL from 2.21 on, choose one by themselves.",
};

static const struct reach_words gid_words = {
    &RULE_GID_INDEX,
    "this slot holds another kind of GID on these hosts than on others, so a job across both hangs",
    "this slot holds no GID",
    "leave the line out, or give each kind of host its own index",
    .clash = NULL,
};

static void check_gids(const struct class_check *check, const char *key, const GPtrArray *ports)
{
    const struct setting *line = class_setting(check, key);
    struct integer_reading index = read_integer(line && !line->is_open ? line->value : "");
    guint kinds = 0;
    for (guint i = 0; is_from_ini(line) && index.has_digits && !index.is_negative && i < ports->len;
         i++) {
        const struct device *port = ports->pdata[i];
        const struct gid *gid = gid_at(port, index.bits);
        /* NCCL reads it only for RoCE. */
        bool is_read = is_roce(port) || strstr(key, "UCX");
        struct finding *finding =
            !gid && is_read ? class_report(check, &RULE_GID_INDEX, line, NULL) : NULL;
        if (finding) {
            finding_say(finding, "this slot of %s holds no GID, so RDMA fails there",
                        EXCERPT_STR(port->name));
            finding_hint(finding, "leave the line out; 'mca-params facts' lists the slots");
        }
        if (gid && is_roce(port))
            kinds |= 1U << gid_kind(gid);
    }
    if (kinds)
        mutual_reach_record_bits(check, &gid_words, kinds, line, SEVERITY_ERROR);
}

const struct rule RULE_LOW_MEMLOCK = {
    "low-memlock",
    SEVERITY_WARNING,
    NEEDS_INTERFACES,
    "too little memory that a rank may lock for RDMA",
    "A rank that cannot register its buffers fails, or repeats an error for ever. The limit "
    "is that of the process which printed the facts, so collect them with the launcher that "
    "starts the jobs.",
};

static void check_memlock(const struct class_check *check)
{
    guint64 limit = check->hardware->memlock;
    struct finding *finding =
        limit < MEMLOCK_MIN
            ? findings_add_about(&check->lint->findings, &RULE_LOW_MEMLOCK, "", check->class)
            : NULL;
    if (!finding)
        return;
    finding_say(finding,
                "the memlock limit is %" G_GUINT64_FORMAT " KiB, too little for a job over RDMA",
                limit / 1024);
    finding_hint(finding, MEMLOCK_REMEDY);
}

/* Returns whether it may reach any host. The mark keeps TCP and RoCE on one network apart. */
static bool add_links_of_interface(GArray *links, const struct class_check *check,
                                   const struct device *interface, guint mark)
{
    const struct host_address *address = interface ? device_ipv4_address(interface) : NULL;
    guint first = links->len;
    bool reaches_any = !address || add_links_of_address(links, check->lint, address);
    for (guint i = first; i < links->len; i++)
        g_array_index(links, guint, i) ^= mark;
    return reaches_any;
}

/* InfiniBand's subnets differ in the prefix of their GIDs, if the site has given them their own. */
static bool add_links_of_port(GArray *links, const struct class_check *check,
                              const struct device *port)
{
    if (!is_roce(port)) {
        const struct gid *gid = gid_at(port, 0);
        index_list_add(links, (gid ? ip_network_hash(&gid->address) : 0) | INFINIBAND);
        return false;
    }
    bool has_address = false;
    bool reaches_any = false;
    for (guint i = 0; i < port->interfaces->len; i++) {
        const struct device *interface =
            device_named(check->hardware->interfaces, span_of(port->interfaces->pdata[i]));
        if (interface && device_ipv4_address(interface)) {
            has_address = true;
            reaches_any |= add_links_of_interface(links, check, interface, ROCE);
        }
    }
    /* Without an address it has only a link-local GID, and no listing shows what that reaches. */
    if (!has_address)
        index_list_add(links, ROCE);
    return reaches_any;
}

static const struct reach_words ucx_network_words = {
    &RULE_NO_COMMON_NETWORK,
    "UCX's devices here and on other hosts or ranks have no link layer and network in common, so a "
    "job across both stops",
    "UCX's devices are on a different network on each of these hosts, so a job across them stops",
    "give all ranks a device on one network, or if routers join theirs write '# lint: routed "
    "NETWORK, NETWORK'",
    .may_be_routed = true,
};

/* UCX pairs two hosts' cards by their order. These channels hold a number for each card. */
static bool rails_cross(const GArray *rails, const GArray *other_rails)
{
    for (guint i = 0; i < MIN(rails->len, other_rails->len); i++) {
        for (guint j = 0; j < other_rails->len; j++) {
            if (index_at(rails, i) != index_at(other_rails, i) &&
                index_at(rails, i) == index_at(other_rails, j))
                return true;
        }
    }
    return false;
}

#define RAILS_CROSS                                                                                \
    "the RoCE cards are on their networks in another order here than on other hosts, so a job "    \
    "across both stops or hangs"

static const struct reach_words rail_words = {
    &RULE_NO_COMMON_NETWORK,
    RAILS_CROSS,
    RAILS_CROSS,
    "choose one network, as in 'pick " UCX_DEVICES
    " = network=CIDR', or write '# lint: routed' if routers join them",
    .clash = rails_cross,
};

static bool add_links_over_tcp(GArray *links, const struct class_check *check,
                               const struct setting *devices)
{
    struct device_list list;
    device_list_open(&list, UCX_DEVICES, span_of(devices ? devices->value : "all"));
    bool reaches_any = false;
    for (guint i = 0; i < check->hardware->interfaces->len; i++) {
        const struct device *interface = check->hardware->interfaces->pdata[i];
        const struct host_address *address = device_ipv4_address(interface);
        if (address && !address->is_loopback && !address->is_down && !address->is_repeated &&
            device_list_admits(list, address))
            reaches_any |= add_links_of_interface(links, check, interface, 0);
    }
    return reaches_any;
}

/* A list that leaves no device at all has a finding of its own. */
static void compare_networks(const struct class_check *check, const struct setting *devices,
                             const GPtrArray *ports, bool takes_tcp)
{
    g_autoptr(GArray) links = index_list_new();
    g_autoptr(GArray) rails = index_list_new();
    bool reaches_any = false;
    for (guint i = 0; i < ports->len; i++) {
        guint first = links->len;
        reaches_any |= add_links_of_port(links, check, ports->pdata[i]);
        if (is_roce(ports->pdata[i]) && links->len > first)
            index_list_add(rails, index_at(links, links->len - 1));
    }
    /* UCX takes RDMA wherever both ends have it, and does not fall back if that fails. */
    if (takes_tcp && ports->len == 0)
        reaches_any = add_links_over_tcp(links, check, devices);
    if (reaches_any || (links->len == 0 && !devices))
        return;
    index_list_sort(links);
    if (ports->len || takes_tcp)
        mutual_reach_record(check, &ucx_network_words, links, devices, SEVERITY_WARNING);
    if (rails->len > 1)
        mutual_reach_record(check, &rail_words, rails, devices, SEVERITY_WARNING);
}

static void check_ucx_devices(const struct class_check *check)
{
    const Hardware *hardware = check->hardware;
    const struct setting *devices = class_setting(check, UCX_DEVICES);
    bool is_forced = false;
    guint transports = class_ucx_transports(check, &is_forced);
    bool takes_rdma = (transports & UCX_RDMA) && (hardware->devices->len || !hardware->all_devices);
    if (takes_rdma && !hardware->has_facts) {
        if (is_from_ini(devices) || is_from_ini(class_setting(check, UCX_GID_INDEX)) ||
            (is_forced && is_from_ini(class_setting(check, "pml"))))
            class_skip(check, SKIPPED_RDMA);
        return;
    }
    if (!transports || is_open(devices) || !hardware->all_addresses)
        return;
    g_autoptr(GPtrArray) ports =
        takes_rdma ? ports_in_use(hardware, UCX_DEVICES, devices) : g_ptr_array_new();
    check_gids(check, UCX_GID_INDEX, ports);
    if (ports->len)
        check_memlock(check);
    if (may_span_hosts(check->lint) && !class_has_missing_device(check, UCX_DEVICES))
        compare_networks(check, devices, ports, is_forced && (transports & UCX_TCP));
}

void check_rdma(const struct class_check *check)
{
    check_ucx_devices(check);
    const struct setting *cards = class_setting(check, NCCL_DEVICES);
    const struct setting *slot = class_setting(check, "env.NCCL_IB_GID_INDEX");
    if (!check->hardware->has_facts && (is_from_ini(cards) || is_from_ini(slot)))
        class_skip(check, SKIPPED_RDMA);
    if ((!is_from_ini(slot) && !is_from_ini(cards)) || is_open(cards))
        return;
    g_autoptr(GPtrArray) ports = ports_in_use(check->hardware, NCCL_DEVICES, cards);
    check_gids(check, "env.NCCL_IB_GID_INDEX", ports);
    if (ports->len)
        check_memlock(check);
}
