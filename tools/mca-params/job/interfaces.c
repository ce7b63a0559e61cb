/* This host's interfaces and routes, as Open MPI's TCP BTL will find them. */
#include "cli.h"
#include "job.h"
#include "param_value.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <unistd.h>

G_STATIC_ASSERT(INTERFACE_NAME_SIZE == IFNAMSIZ);

static bool ask_about(int fd, const char *name, unsigned long question, struct ifreq *answer)
{
    *answer = (struct ifreq){0};
    g_strlcpy(answer->ifr_name, name, sizeof answer->ifr_name);
    return ioctl(fd, question, answer) == 0;
}

/* The first of the interface's addresses, which is the one that Open MPI calls from; or 0. */
static guint32 ask_address(int fd, const char *name, unsigned long question)
{
    struct ifreq answer;
    if (!ask_about(fd, name, question, &answer))
        return 0;
    return ntohl(((const struct sockaddr_in *)&answer.ifr_addr)->sin_addr.s_addr);
}

static enum fault own_fault(const struct interface *interface, int flags, bool is_alias)
{
    if (is_alias)
        return FAULT_ALIAS;
    if (!(flags & IFF_UP))
        return FAULT_DOWN;
    if (!interface->address)
        return FAULT_NO_ADDRESS;
    if (!(flags & IFF_RUNNING))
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

static void add_interface(GArray *all, int fd, const char *name)
{
    struct ifreq flags;
    struct ifreq size;
    if (!ask_about(fd, name, SIOCGIFFLAGS, &flags) || flags.ifr_flags & (IFF_LOOPBACK | IFF_SLAVE))
        return;
    struct interface interface = {.device = if_nametoindex(name),
                                  .address = ask_address(fd, name, SIOCGIFADDR),
                                  .mask = ask_address(fd, name, SIOCGIFNETMASK)};
    bool device_is_known = false;
    for (guint i = 0; i < all->len; i++) {
        const struct interface *known = &g_array_index(all, struct interface, i);
        bool same_device = known->device == interface.device;
        if (same_device && (!interface.address || strcmp(known->name, name) == 0))
            return;
        device_is_known |= same_device;
    }
    g_strlcpy(interface.name, name, sizeof interface.name);
    interface.mtu = ask_about(fd, name, SIOCGIFMTU, &size) ? (guint32)size.ifr_mtu : 0;
    guint64 level = filter_level(name);
    interface.filters_by_route = level < 2 && (level | filter_level("all")) == 1;
    interface.fault = own_fault(&interface, flags.ifr_flags, device_is_known);
    g_array_append_val(all, interface);
}

static void note_further_address(GArray *all, guint32 device)
{
    for (guint i = 0; i < all->len; i++) {
        struct interface *known = &g_array_index(all, struct interface, i);
        known->has_more_addresses |= known->device == device;
    }
}

/* Open MPI asks with this call too, and 4.1 depends on the order of the answer. */
static void add_those_with_addresses(GArray *all, int fd)
{
    struct ifconf list = {0};
    if (ioctl(fd, SIOCGIFCONF, &list) != 0)
        die("cannot list the interfaces: %s", strerror(errno));
    g_autofree struct ifreq *items = list.ifc_req = g_malloc0((gsize)list.ifc_len + 1);
    if (ioctl(fd, SIOCGIFCONF, &list) != 0)
        die("cannot list the interfaces: %s", strerror(errno));
    for (size_t i = 0; i < (size_t)list.ifc_len / sizeof *items; i++) {
        note_further_address(all, if_nametoindex(items[i].ifr_name));
        add_interface(all, fd, items[i].ifr_name);
    }
}

GArray *interfaces_of_this_host(void)
{
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct if_nameindex *devices = if_nameindex();
    if (fd < 0 || !devices)
        die("cannot list the interfaces: %s", strerror(errno));
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct interface));
    add_those_with_addresses(all, fd);
    for (const struct if_nameindex *device = devices; device->if_name; device++)
        add_interface(all, fd, device->if_name);
    if_freenameindex(devices);
    close(fd);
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
