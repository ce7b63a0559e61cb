#include "probe.h"

#include "base/text.h"
#include "format/host_pattern.h"
#include "format/lines.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    ATTRIBUTE_BYTES = 4096,
    CPUS_MAX = 8192,
    /* A port has hundreds of slots for GIDs, and fills them from the first. */
    EMPTY_SLOTS_MAX = 4,
};

struct probe {
    char *sysfs;
    unsigned fetched;
    GArray *flags;       /* of each interface, as getifaddrs() lists them */
    GPtrArray *names;    /* likewise */
    int socket;          /* for ioctl(); -1 until it is needed */
    Hardware *ipv4_only; /* or NULL */
};

Hardware *hardware_probe(const char *sysfs)
{
    Hardware *hardware = hardware_new();
    hardware->has_facts = true;
    hardware->probe = g_new(struct probe, 1);
    *hardware->probe =
        (struct probe){g_strdup(sysfs),   0,  g_array_new(FALSE, FALSE, sizeof(unsigned)),
                       g_ptr_array_new(), -1, NULL};
    return hardware;
}

Hardware *hardware_of_this_machine(void)
{
    return hardware_probe("/sys");
}

void probe_free(struct probe *probe)
{
    if (!probe)
        return;
    if (probe->socket >= 0)
        close(probe->socket);
    hardware_free(probe->ipv4_only);
    g_array_unref(probe->flags);
    g_ptr_array_unref(probe->names);
    g_free(probe->sysfs);
    g_free(probe);
}

/* Other errors, such as a lack of memory or a failing disk, tell nothing. */
static bool means_absent(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EACCES || error == ELOOP ||
           error == ENAMETOOLONG;
}

enum answer probe_path(Hardware *hardware, const char *path)
{
    enum answer answer = ANSWER_YES;
    if (stat(path, &(struct stat){0}) != 0)
        answer = means_absent(errno) ? ANSWER_NO : ANSWER_UNKNOWN;
    hardware_note_path(hardware, path, answer);
    return answer;
}

/* The trimmed start of the file, or NULL. It reads only once, since the kernel takes milliseconds
 * to write all of /proc/cpuinfo. */
static char *read_attribute(const char *folder, const char *name)
{
    g_autofree char *path = g_strconcat(folder, "/", name, NULL);
    char text[ATTRIBUTE_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text);
    if (fd >= 0)
        close(fd);
    return length > 0 ? g_strstrip(g_strndup(text, (gsize)length)) : NULL;
}

static const char *keep_attribute(Hardware *hardware, const char *folder, const char *name)
{
    g_autofree char *text = read_attribute(folder, name);
    return hardware_keep(hardware, text);
}

static bool ask_kernel(struct probe *probe, unsigned long question, void *answer)
{
    if (probe->socket < 0)
        probe->socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return ioctl(probe->socket, question, answer) == 0;
}

static guint8 prefix_of(const struct sockaddr *netmask, guint8 whole)
{
    struct ip_network mask;
    if (!ip_address_of_socket(netmask, &mask))
        return whole;
    int bits = 0;
    for (size_t i = 0; i < sizeof mask.bytes; i++)
        bits += __builtin_popcount(mask.bytes[i]);
    return (guint8)bits;
}

/* Each interface comes once without an IP address. An address may come under an alias. */
static void add_entry(Hardware *hardware, const struct ifaddrs *entry)
{
    char *label = g_string_chunk_insert(hardware->strings, entry->ifa_name);
    struct host_address address = {.label = label,
                                   .is_loopback = entry->ifa_flags & IFF_LOOPBACK,
                                   .is_down = !(entry->ifa_flags & IFF_UP)};
    if (!ip_address_of_socket(entry->ifa_addr, &address.ip)) {
        g_ptr_array_add(hardware->names, label);
        g_ptr_array_add(hardware->probe->names, label);
        g_array_append_val(hardware->probe->flags, entry->ifa_flags);
        return;
    }
    address.ip.prefix = prefix_of(entry->ifa_netmask, address.ip.prefix);
    address.interface =
        g_string_chunk_insert_len(hardware->strings, label, (gssize)strcspn(label, ":"));
    g_array_append_val(hardware->addresses, address);
}

/* /sys/class/net would show the network namespace of whoever mounted it, which may not be ours. */
static void fetch_addresses(Hardware *hardware)
{
    struct ifaddrs *list;
    if (getifaddrs(&list) != 0)
        return;
    hardware->all_interfaces = hardware->all_addresses = true;
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next)
        add_entry(hardware, entry);
    freeifaddrs(list);
}

static void add_interface_with_flags(Hardware *hardware, const char *name, unsigned flags)
{
    struct device *interface = hardware_add_device(hardware, name, 0);
    interface->is_enslaved = flags & IFF_SLAVE;
    interface->state = !(flags & IFF_UP) ? "down" : flags & IFF_RUNNING ? "up" : "no-carrier";
}

/* A struct ifreq for each IPv4 address. The caller frees the array. */
static GArray *list_ipv4_addresses(struct probe *probe)
{
    GArray *items = g_array_new(FALSE, TRUE, sizeof(struct ifreq));
    struct ifconf list = {0};
    if (!ask_kernel(probe, SIOCGIFCONF, &list) || list.ifc_len == 0)
        return items;
    list.ifc_buf = g_array_set_size(items, (guint)list.ifc_len / sizeof(struct ifreq))->data;
    bool is_listed = ask_kernel(probe, SIOCGIFCONF, &list);
    return g_array_set_size(items, is_listed ? (guint)list.ifc_len / sizeof(struct ifreq) : 0);
}

/* Does nothing the second time. The table gives each name's index + 1. */
static void add_interface(Hardware *hardware, GHashTable *waiting, const char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(waiting, name));
    if (!number)
        return;
    g_hash_table_remove(waiting, name);
    add_interface_with_flags(hardware, name,
                             g_array_index(hardware->probe->flags, unsigned, number - 1));
}

/* Open MPI asks with SIOCGIFCONF, whose order need not be that of getifaddrs(). */
static void fetch_interfaces(Hardware *hardware)
{
    const GPtrArray *names = hardware->probe->names;
    g_autoptr(GHashTable) waiting = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++)
        g_hash_table_insert(waiting, names->pdata[i], GUINT_TO_POINTER(i + 1));

    g_autoptr(GArray) items = list_ipv4_addresses(hardware->probe);
    for (guint i = 0; i < items->len; i++)
        add_interface(hardware, waiting,
                      g_strdelimit(g_array_index(items, struct ifreq, i).ifr_name, ":", '\0'));
    for (guint i = 0; i < names->len; i++)
        add_interface(hardware, waiting, names->pdata[i]);
    hardware_link_addresses(hardware);
}

static Hardware *probe_ipv4_only(struct probe *probe)
{
    Hardware *hardware = hardware_new();
    g_autoptr(GArray) items = list_ipv4_addresses(probe);
    const char *previous = NULL;
    for (guint i = 0; i < items->len; i++) {
        struct ifreq *item = &g_array_index(items, struct ifreq, i);
        struct ifreq mask = *item;
        struct ifreq flags = *item;
        if (!ask_kernel(probe, SIOCGIFNETMASK, &mask) || !ask_kernel(probe, SIOCGIFFLAGS, &flags))
            continue;
        add_entry(hardware, &(struct ifaddrs){.ifa_name = item->ifr_name,
                                              .ifa_flags = (guint16)flags.ifr_flags,
                                              .ifa_addr = &item->ifr_addr,
                                              .ifa_netmask = &mask.ifr_netmask});
        const char *name = host_address_at(hardware, hardware->addresses->len - 1)->interface;
        if (g_strcmp0(name, previous) != 0)
            add_interface_with_flags(hardware, name, (guint16)flags.ifr_flags);
        previous = name;
    }
    hardware->all_addresses = hardware->addresses->len > 0;
    hardware_link_addresses(hardware);
    return hardware;
}

Hardware *hardware_fetch_ipv4(Hardware *hardware)
{
    struct probe *probe = hardware->probe;
    if (probe && !probe->ipv4_only && !(probe->fetched & FETCH_ADDRESSES))
        probe->ipv4_only = probe_ipv4_only(probe);
    return probe && probe->ipv4_only && probe->ipv4_only->all_addresses
               ? probe->ipv4_only
               : hardware_fetch(hardware, FETCH_INTERFACES);
}

/* Adds the folder's entries to the names. Returns whether those are all that there are. */
static bool list_folder(Hardware *hardware, const char *path, GPtrArray *names)
{
    DIR *folder = opendir(path);
    if (!folder)
        return means_absent(errno);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (*entry->d_name != '.')
            g_ptr_array_add(names, g_string_chunk_insert(hardware->strings, entry->d_name));
    }
    closedir(folder);
    return true;
}

static char *folder_of_card(const Hardware *hardware, const char *card, const char *part)
{
    return g_strconcat(hardware->probe->sysfs, "/class/infiniband/", card, part, NULL);
}

static char *folder_of_port(const Hardware *hardware, const struct device *port)
{
    return g_strdup_printf("%s/class/infiniband/%s/ports/%u", hardware->probe->sysfs, port->card,
                           port->port);
}

static void fetch_rdma_devices(Hardware *hardware)
{
    g_autofree char *folder = g_strconcat(hardware->probe->sysfs, "/class/infiniband", NULL);
    hardware->all_devices = list_folder(hardware, folder, hardware->devices);
    for (guint i = 0; i < hardware->devices->len; i++)
        g_ptr_array_add(hardware->names, hardware->devices->pdata[i]);
}

/* "4: ACTIVE" gives "active", and "InfiniBand" gives "infiniband". */
static const char *keep_last_word(Hardware *hardware, const char *folder, const char *name)
{
    g_autofree char *text = read_attribute(folder, name);
    const char *blank = text ? strrchr(text, ' ') : NULL;
    g_autofree char *word = g_ascii_strdown(blank ? blank + 1 : text ? text : "unknown", -1);
    return hardware_keep(hardware, word);
}

static int compare_device_names(const void *left, const void *right)
{
    return strverscmp((*(const struct device *const *)left)->name,
                      (*(const struct device *const *)right)->name);
}

static void fetch_ports(Hardware *hardware)
{
    for (guint i = 0; i < hardware->devices->len; i++) {
        const char *card = hardware->devices->pdata[i];
        g_autofree char *ports = folder_of_card(hardware, card, "/ports");
        g_autoptr(GPtrArray) numbers = g_ptr_array_new();
        list_folder(hardware, ports, numbers);
        for (guint j = 0; j < numbers->len; j++) {
            guint number = (guint)strtoul(numbers->pdata[j], NULL, 10);
            if (!number)
                continue;
            struct device *port = hardware_add_device(hardware, card, number);
            g_autofree char *folder = folder_of_port(hardware, port);
            port->state = keep_last_word(hardware, folder, "state");
            port->link_layer = keep_last_word(hardware, folder, "link_layer");
        }
    }
    g_ptr_array_sort(hardware->ports, compare_device_names);
}

static void fetch_machine(Hardware *hardware)
{
    struct utsname system;
    struct rlimit limit;
    hardware->machine = uname(&system) == 0 ? hardware_keep(hardware, system.machine) : NULL;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        hardware->memlock = limit.rlim_cur == RLIM_INFINITY ? UNLIMITED_MEMLOCK : limit.rlim_cur;
}

static void fetch_cpu(Hardware *hardware)
{
    g_autofree char *text = read_attribute("/proc", "cpuinfo");
    struct line_reader lines = {span_of(text ? text : ""), 0};
    for (struct ini_line line; line_reader_next(&lines, &line) && !span_is_empty(line.text);) {
        struct span name = line.text;
        span_split(&line.text, ':', &name);
        g_autofree char *value = line.text.start ? span_dup(span_trim(line.text)) : NULL;
        if (span_equals(name, "vendor_id"))
            hardware->cpu_vendor = hardware_keep(hardware, value);
        /* On POWER, the model's line is called "cpu". */
        else if (span_equals(name, "model name") || span_equals(name, "cpu"))
            hardware->cpu_model = hardware_keep(hardware, value);
    }
}

static void fetch_product(Hardware *hardware)
{
    hardware->product =
        keep_attribute(hardware, hardware->probe->sysfs, "class/dmi/id/product_name");
}

Hardware *hardware_fetch(Hardware *hardware, unsigned parts)
{
    /* In the order of enum hardware_part. */
    static void (*const fetchers[])(Hardware *) = {
        fetch_addresses, fetch_interfaces, fetch_rdma_devices, fetch_ports,
        fetch_machine,   fetch_cpu,        fetch_product};
    parts |= (parts & FETCH_INTERFACES ? FETCH_ADDRESSES : 0) |
             (parts & FETCH_PORTS ? FETCH_RDMA_DEVICES : 0);
    for (size_t i = 0; hardware->probe && i < G_N_ELEMENTS(fetchers); i++) {
        if (parts & ~hardware->probe->fetched & 1U << i)
            fetchers[i](hardware);
        hardware->probe->fetched |= parts & 1U << i;
    }
    return hardware;
}

static bool ask_interface(Hardware *hardware, const struct device *interface,
                          unsigned long question, struct ifreq *request)
{
    g_strlcpy(request->ifr_name, interface->name, sizeof request->ifr_name);
    return ask_kernel(hardware->probe, question, request);
}

static void fetch_rate(Hardware *hardware, struct device *device)
{
    if (device->card) {
        g_autofree char *folder = folder_of_port(hardware, device);
        g_autofree char *gbps = read_attribute(folder, "rate");
        device->rate_mbps = gbps ? (guint)(1000 * g_ascii_strtod(gbps, NULL)) : 0;
        return;
    }
    struct ethtool_cmd link = {.cmd = ETHTOOL_GSET};
    if (ask_interface(hardware, device, SIOCETHTOOL, &(struct ifreq){.ifr_data = (char *)&link}) &&
        ethtool_cmd_speed(&link) != (guint32)SPEED_UNKNOWN)
        device->rate_mbps = ethtool_cmd_speed(&link);
}

static void fetch_mtu(Hardware *hardware, struct device *device)
{
    struct ifreq request = {0};
    if (!device->card && ask_interface(hardware, device, SIOCGIFMTU, &request))
        device->mtu = (guint)request.ifr_mtu;
}

static char *link_to_bus(Hardware *hardware, const struct device *device)
{
    if (device->card)
        return folder_of_card(hardware, device->card, "/device");
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    if (!ask_interface(hardware, device, SIOCETHTOOL,
                       &(struct ifreq){.ifr_data = (char *)&driver}) ||
        !strchr(driver.bus_info, ':'))
        return NULL;
    return g_strdup_printf("%s/bus/pci/devices/%.32s", hardware->probe->sysfs, driver.bus_info);
}

/* A virtio device, or a sub-function of a card, hangs one folder below its PCI device. */
static void fetch_place(Hardware *hardware, struct device *device)
{
    g_autofree char *link = link_to_bus(hardware, device);
    if (!link)
        return;
    device->cpus = keep_attribute(hardware, link, "local_cpulist");
    g_autofree char *folder = g_strconcat(link, device->cpus ? "" : "/..", NULL);
    /* The link mostly ends in the address, and realpath() takes a call for each part of a path. */
    g_autofree char *target = device->cpus ? g_file_read_link(link, NULL) : NULL;
    if (!device->cpus)
        device->cpus = keep_attribute(hardware, folder, "local_cpulist");
    if (!device->cpus)
        return;
    g_autofree char *whole = target && strchr(target, ':') ? NULL : realpath(folder, NULL);
    g_autofree char *slot = whole || target ? g_path_get_basename(whole ? whole : target) : NULL;
    g_autofree char *node = read_attribute(folder, "numa_node");
    device->numa_node = node ? (int)strtol(node, NULL, 10) : -1;
    device->pci = hardware_keep(hardware, slot);
}

static void add_interface_of_port(struct device *port, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(port->interfaces, name, g_str_equal, NULL))
        g_ptr_array_add(port->interfaces, (char *)name);
}

/* A RoCE port's GIDs name its interfaces, VLANs and bonds too. Those of IPoIB share its card. */
static void fetch_interfaces_of_port(Hardware *hardware, struct device *port)
{
    if (!port->card)
        return;
    g_autofree char *folder = folder_of_port(hardware, port);
    for (guint slot = 0, empty = 0;
         empty < EMPTY_SLOTS_MAX && strcmp(port->link_layer, "ethernet") == 0; slot++) {
        g_autofree char *attribute = g_strdup_printf("gid_attrs/ndevs/%u", slot);
        const char *name = keep_attribute(hardware, folder, attribute);
        empty = name ? 0 : empty + 1;
        if (name)
            add_interface_of_port(port, name);
    }
    g_autofree char *net = folder_of_card(hardware, port->card, "/device/net");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    list_folder(hardware, net, names);
    g_ptr_array_sort(names, compare_strings);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *attribute = g_strconcat(names->pdata[i], "/dev_port", NULL);
        g_autofree char *from_zero = read_attribute(net, attribute);
        if ((from_zero ? strtoul(from_zero, NULL, 10) : 0) + 1 == port->port)
            add_interface_of_port(port, names->pdata[i]);
    }
}

/* An empty slot reads as zeros, or for InfiniBand as the subnet's prefix and then zeros. */
static void fetch_gids(Hardware *hardware, struct device *port)
{
    g_autofree char *folder = port->card ? folder_of_port(hardware, port) : NULL;
    for (struct gid gid = {0}; folder; gid.index++) {
        g_autofree char *slot = g_strdup_printf("gids/%u", gid.index);
        g_autofree char *type = g_strdup_printf("gid_attrs/types/%u", gid.index);
        g_autofree char *text = read_attribute(folder, slot);
        if (!text || !ip_address_parse(span_of(text), &gid.address))
            return;
        if (g_str_has_suffix(text, ":0000:0000:0000:0000"))
            continue;
        gid.type = keep_attribute(hardware, folder, type);
        g_array_append_val(port->gids, gid);
    }
}

struct device *device_fetch(Hardware *hardware, struct device *device, unsigned details)
{
    /* In the order of enum device_detail. */
    static void (*const fetchers[])(Hardware *, struct device *) = {
        fetch_rate, fetch_mtu, fetch_place, fetch_interfaces_of_port, fetch_gids};
    for (size_t i = 0; hardware->probe && i < G_N_ELEMENTS(fetchers); i++) {
        if (details & ~device->fetched & 1U << i)
            fetchers[i](hardware, device);
    }
    device->fetched |= details;
    return device;
}

bool probe_is_near(Hardware *hardware, struct device *device)
{
    cpu_set_t bound[CPUS_MAX / CPU_SETSIZE];
    if (!device_fetch(hardware, device, DETAIL_PLACE)->cpus ||
        sched_getaffinity(0, sizeof bound, bound) != 0)
        return false;
    struct span rest = span_of(device->cpus);
    for (struct number_range range; *device->cpus && numbers_next_range(&rest, &range);) {
        for (guint64 cpu = range.low; cpu <= range.high && cpu < CPUS_MAX; cpu++) {
            if (CPU_ISSET_S(cpu, sizeof bound, bound))
                return true;
        }
    }
    return false;
}

guint64 probe_sent_packets(const Hardware *hardware, const struct device *port)
{
    /* Soft RoCE and EFA have only counters of their own. */
    static const char *const counters[] = {"counters/port_xmit_packets", "hw_counters/sent_pkts",
                                           "hw_counters/tx_pkts"};
    g_autofree char *folder = folder_of_port(hardware, port);
    g_autofree char *count = NULL;
    for (size_t i = 0; !count && i < G_N_ELEMENTS(counters); i++)
        count = read_attribute(folder, counters[i]);
    return count ? g_ascii_strtoull(count, NULL, 10) : 0;
}
