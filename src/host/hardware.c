#include "hardware.h"

#include <dirent.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/stat.h>

#define RDMA_DEVICES "/sys/class/infiniband"

const struct host_address loopback_address = {
    "lo", "lo", {{127, 0, 0, 1}, 8, false}, .is_loopback = true};

struct probe {
    GStringChunk *names;
    GHashTable *paths; /* path -> answer */
    bool has_fetched_interfaces;
    bool has_fetched_devices;
};

Hardware *hardware_new(void)
{
    Hardware *hardware = g_new(Hardware, 1);
    *hardware = (Hardware){g_ptr_array_new(), g_ptr_array_new(),
                           .addresses = g_array_new(FALSE, FALSE, sizeof(struct host_address))};
    return hardware;
}

Hardware *hardware_of_this_machine(void)
{
    Hardware *hardware = hardware_new();
    hardware->probe = g_new(struct probe, 1);
    *hardware->probe =
        (struct probe){g_string_chunk_new(256),
                       .paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return hardware;
}

void hardware_free(Hardware *hardware)
{
    if (!hardware)
        return;
    if (hardware->probe) {
        g_string_chunk_free(hardware->probe->names);
        g_hash_table_unref(hardware->probe->paths);
        g_free(hardware->probe);
    }
    g_ptr_array_unref(hardware->names);
    g_ptr_array_unref(hardware->devices);
    g_array_unref(hardware->addresses);
    g_free(hardware);
}

/* Each interface comes once without an IP address. An address may come under an alias. */
static void add_entry(Hardware *hardware, const struct ifaddrs *entry)
{
    GStringChunk *names = hardware->probe->names;
    char *label = g_string_chunk_insert(names, entry->ifa_name);
    struct host_address address = {.label = label,
                                   .is_loopback = entry->ifa_flags & IFF_LOOPBACK,
                                   .is_down = !(entry->ifa_flags & IFF_UP)};
    if (!ip_address_of_socket(entry->ifa_addr, &address.ip)) {
        g_ptr_array_add(hardware->names, label);
        return;
    }
    address.interface = g_string_chunk_insert_len(names, label, (gssize)strcspn(label, ":"));
    g_array_append_val(hardware->addresses, address);
}

/* /sys/class/net would show the network namespace of whoever mounted it, which may not be ours. */
static void fetch_interfaces(Hardware *hardware)
{
    if (!hardware->probe || hardware->probe->has_fetched_interfaces)
        return;
    hardware->probe->has_fetched_interfaces = true;
    struct ifaddrs *list;
    if (getifaddrs(&list) != 0)
        return;
    hardware->all_interfaces = hardware->all_addresses = true;
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next)
        add_entry(hardware, entry);
    freeifaddrs(list);
}

/* Other errors, such as a lack of memory or a failing disk, tell nothing. */
static bool means_absent(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EACCES || error == ELOOP ||
           error == ENAMETOOLONG;
}

static void fetch_devices(Hardware *hardware)
{
    if (!hardware->probe || hardware->probe->has_fetched_devices)
        return;
    hardware->probe->has_fetched_devices = true;
    DIR *folder = opendir(RDMA_DEVICES);
    hardware->all_devices = folder || means_absent(errno);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (*entry->d_name == '.')
            continue;
        char *name = g_string_chunk_insert(hardware->probe->names, entry->d_name);
        g_ptr_array_add(hardware->names, name);
        g_ptr_array_add(hardware->devices, name);
    }
    closedir(folder);
}

Hardware *hardware_fetch_all(Hardware *hardware)
{
    fetch_interfaces(hardware);
    fetch_devices(hardware);
    return hardware;
}

bool hardware_has_name(const Hardware *hardware, const char *name)
{
    return g_ptr_array_find_with_equal_func(hardware->names, name, g_str_equal, NULL);
}

static bool any_matches(const GPtrArray *names, const struct condition *condition)
{
    for (guint i = 0; i < names->len; i++) {
        if (condition_matches(condition, names->pdata[i]))
            return true;
    }
    return false;
}

static enum answer has_interface(Hardware *hardware, const struct condition *condition)
{
    fetch_interfaces(hardware);
    if (any_matches(hardware->names, condition))
        return ANSWER_YES;
    fetch_devices(hardware);
    if (any_matches(hardware->devices, condition))
        return ANSWER_YES;
    enum name_kind kind = name_kind_of(condition->value);
    bool would_be_listed = (kind == NAME_OF_DEVICE || hardware->all_interfaces) &&
                           (kind == NAME_OF_INTERFACE || hardware->all_devices);
    return would_be_listed ? ANSWER_NO : ANSWER_UNKNOWN;
}

static enum answer is_in_network(Hardware *hardware, const struct ip_network *network)
{
    fetch_interfaces(hardware);
    for (guint i = 0; i < hardware->addresses->len; i++) {
        if (ip_network_contains(network, &host_address_at(hardware, i)->ip))
            return ANSWER_YES;
    }
    return hardware->all_addresses ? ANSWER_NO : ANSWER_UNKNOWN;
}

static enum answer has_path(const struct probe *probe, struct span text)
{
    g_autofree char *path = span_dup(text);
    void *known;
    if (g_hash_table_lookup_extended(probe->paths, path, NULL, &known))
        return GPOINTER_TO_UINT(known);
    enum answer answer = ANSWER_YES;
    if (stat(path, &(struct stat){0}) != 0)
        answer = means_absent(errno) ? ANSWER_NO : ANSWER_UNKNOWN;
    g_hash_table_insert(probe->paths, g_steal_pointer(&path), GUINT_TO_POINTER(answer));
    return answer;
}

enum answer hardware_answer(Hardware *hardware, const struct condition *condition)
{
    switch (condition->kind) {
    case CONDITION_INTERFACE:
        return has_interface(hardware, condition);
    case CONDITION_NETWORK:
        return is_in_network(hardware, &condition->network);
    case CONDITION_PATH:
        return hardware->probe ? has_path(hardware->probe, condition->value) : ANSWER_UNKNOWN;
    default:
        return ANSWER_UNKNOWN;
    }
}

/* The kernel drivers' own names, and those that rdma-core's rules for udev give. */
static const char *const device_prefixes[] = {
    "bnxt_re", "cxgb3_", "cxgb4_", "efa_",  "erdma_", "hfi1_", "hns_",   "i40iw",     "ionic_",
    "ipath",   "irdma",  "iwp",    "mana_", "mlx4_",  "mlx5_", "mthca",  "ocrdma",    "opap",
    "qedr",    "qib",    "rdmap",  "rocep", "rxe",    "siw",   "usnic_", "vmw_pvrdma"};

/* udev names an InfiniBand card and its IP interface alike; sites give these to both kinds. */
static const char *const shared_prefixes[] = {"ibo", "ibp", "ibs", "ibP", "hca", "rdma", "roce"};

static bool starts_with(struct span text, struct span prefix)
{
    return span_length(text) >= span_length(prefix) &&
           memcmp(text.start, prefix.start, span_length(prefix)) == 0;
}

enum name_kind name_kind_of(struct span name)
{
    struct span literal = {name.start, name.start};
    while (literal.end < name.end && !is_one_of(*literal.end, "*?["))
        literal.end++;

    enum name_kind kind = NAME_OF_INTERFACE;
    for (size_t i = 0; i < G_N_ELEMENTS(device_prefixes); i++) {
        struct span prefix = span_of(device_prefixes[i]);
        if (starts_with(literal, prefix))
            return NAME_OF_DEVICE;
        if (literal.end < name.end && starts_with(prefix, literal))
            kind = span_length(literal) < 3 ? NAME_OF_EITHER : NAME_OF_DEVICE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shared_prefixes); i++) {
        if (starts_with(literal, span_of(shared_prefixes[i])))
            return NAME_OF_EITHER;
    }
    return kind;
}

bool is_usual_interface(struct span name)
{
    static const char *const prefixes[] = {"bond", "br", "docker", "em", "en", "eth", "ib", "lo"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (starts_with(name, span_of(prefixes[i])))
            return name_kind_of(name) == NAME_OF_INTERFACE;
    }
    return false;
}
