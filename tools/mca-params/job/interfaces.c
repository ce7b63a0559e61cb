/* This host's interfaces and routes, as Open MPI's TCP BTL will find them. */
#include "cli.h"
#include "host/probe.h"
#include "job.h"
#include "ompi/tcp_pairs.h"
#include "param_value.h"
#include "setups.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <unistd.h>

G_STATIC_ASSERT(INTERFACE_NAME_SIZE == IFNAMSIZ);

static enum fault own_fault(const struct device *device, const struct interface *interface)
{
    if (strcmp(device->state, "down") == 0)
        return FAULT_DOWN;
    if (!interface->address)
        return FAULT_NO_ADDRESS;
    if (!device_is_up(device))
        return FAULT_NO_CARRIER;
    /* Open MPI reads an item that starts with anything but a letter as a network. */
    if (!g_ascii_isalpha(interface->name[0]) || !is_interface_name(span_of(interface->name)))
        return FAULT_BAD_NAME;
    return FAULT_NONE;
}

static guint64 filter_level(const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/sys/net/ipv4/conf/%s/rp_filter", name);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoull(text, NULL, 10) : 0;
}

/* The address may be NULL. Its label is Open MPI's name for the interface. */
static struct interface interface_at(const struct device *device,
                                     const struct host_address *address)
{
    struct interface interface = {.device = if_nametoindex(device->name), .mtu = device->mtu};
    g_strlcpy(interface.name, address ? address->label : device->name, sizeof interface.name);
    if (address) {
        interface.address = ipv4_number(&address->ip);
        interface.mask = (guint32)(G_MAXUINT64 << (32 - address->ip.prefix));
    }
    return interface;
}

/* Adds the device with its first IPv4 address, and then the others. */
static void add_interface(GArray *all, Hardware *hardware, struct device *device)
{
    const struct host_address *first = device_ipv4_address(device);
    if (strcmp(device->name, loopback_address.interface) == 0 || device->is_enslaved)
        return;
    struct interface own = interface_at(device_fetch(hardware, device, DETAIL_MTU), first);
    guint64 level = filter_level(device->name);
    own.filters_by_route = level < 2 && (level | filter_level("all")) == 1;
    own.fault = own_fault(device, &own);
    guint place = all->len;
    for (guint i = 0; first && i < device->addresses->len; i++) {
        const struct host_address *address = device->addresses->pdata[i];
        if (address == first || address->ip.is_ipv6)
            continue;
        own.has_more_addresses = true;
        struct interface alias = interface_at(device, address);
        alias.fault = strcmp(alias.name, own.name) == 0 ? FAULT_FURTHER_ADDRESS : FAULT_ALIAS;
        g_array_append_val(all, alias);
    }
    own.hangs_own_open_mpi = first &&
                             release_has(this_setup()->release, TRAIT_PAIRS_EVERY_INTERFACE) &&
                             (tcp_traits_of_interface(hardware, device) & LINK_HAS_MORE_ADDRESSES);
    g_array_insert_val(all, place, own);
}

GArray *interfaces_of_this_host(void)
{
    Hardware *hardware = hardware_fetch(this_host(NULL).hardware, FETCH_INTERFACES);
    if (!hardware->all_interfaces)
        die("cannot list the interfaces of %s", g_get_host_name());
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct interface));
    for (guint i = 0; i < hardware->interfaces->len; i++)
        add_interface(all, hardware, hardware->interfaces->pdata[i]);
    return all;
}

struct address_attribute {
    struct rtattr header;
    guint32 address;
};

/* What `ip route get TO from FROM` asks, and room for the answer's attributes. */
struct route_message {
    struct nlmsghdr header;
    struct rtmsg route;
    struct address_attribute attributes[128];
};

static bool ask_route(guint32 from, guint32 to, struct route_message *message)
{
    *message = (struct route_message){
        {.nlmsg_len = offsetof(struct route_message, attributes[2]),
         .nlmsg_type = RTM_GETROUTE,
         .nlmsg_flags = NLM_F_REQUEST},
        {.rtm_family = AF_INET, .rtm_dst_len = 32, .rtm_src_len = 32},
        {{{sizeof(struct address_attribute), RTA_SRC}, htonl(from)},
         {{sizeof(struct address_attribute), RTA_DST}, htonl(to)}},
    };
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (fd < 0 || send(fd, message, message->header.nlmsg_len, 0) < 0)
        die("cannot ask for a route: %s", strerror(errno));
    ssize_t size = recv(fd, message, sizeof *message, 0);
    close(fd);
    return NLMSG_OK(&message->header, size) && message->header.nlmsg_type == RTM_NEWROUTE;
}

enum fault interface_route_fault(const struct interface *interface, guint32 destination)
{
    struct route_message answer;
    if (!ask_route(interface->address, destination, &answer))
        return FAULT_NO_ROUTE;
    if (answer.route.rtm_type == RTN_LOCAL)
        return FAULT_OWN_ADDRESS;
    int left = (int)RTM_PAYLOAD(&answer.header);
    for (struct rtattr *it = RTM_RTA(&answer.route); RTA_OK(it, left); it = RTA_NEXT(it, left)) {
        if (it->rta_type == RTA_OIF)
            return *(guint32 *)RTA_DATA(it) == interface->device ? FAULT_NONE : FAULT_DETOUR;
    }
    return FAULT_NO_ROUTE;
}
