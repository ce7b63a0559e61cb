#include "hardware.h"

#include "probe.h"

const struct host_address loopback_address = {
    "lo", "lo", {{127, 0, 0, 1}, 8, false}, .is_loopback = true};

static void device_free(void *data)
{
    struct device *device = data;
    g_clear_pointer(&device->addresses, g_ptr_array_unref);
    g_clear_pointer(&device->interfaces, g_ptr_array_unref);
    g_clear_pointer(&device->gids, g_array_unref);
    g_free(device);
}

Hardware *hardware_new(void)
{
    Hardware *hardware = g_new(Hardware, 1);
    *hardware = (Hardware){
        .names = g_ptr_array_new(),
        .devices = g_ptr_array_new(),
        .addresses = g_array_new(FALSE, FALSE, sizeof(struct host_address)),
        .interfaces = g_ptr_array_new_with_free_func(device_free),
        .ports = g_ptr_array_new_with_free_func(device_free),
        .strings = g_string_chunk_new(256),
    };
    return hardware;
}

void hardware_free(Hardware *hardware)
{
    if (!hardware)
        return;
    probe_free(hardware->probe);
    g_clear_pointer(&hardware->paths, g_hash_table_unref);
    g_ptr_array_unref(hardware->names);
    g_ptr_array_unref(hardware->devices);
    g_array_unref(hardware->addresses);
    g_ptr_array_unref(hardware->interfaces);
    g_ptr_array_unref(hardware->ports);
    g_string_chunk_free(hardware->strings);
    g_free(hardware);
}

const char *hardware_keep(Hardware *hardware, const char *text)
{
    return text ? g_string_chunk_insert(hardware->strings, text) : NULL;
}

/* Port 0 makes it an interface. */
struct device *hardware_add_device(Hardware *hardware, const char *name, guint port)
{
    struct device *device = g_new(struct device, 1);
    *device = (struct device){.name = hardware_keep(hardware, name), .port = port, .numa_node = -1};
    if (port) {
        g_autofree char *whole = g_strdup_printf("%s:%u", name, port);
        device->card = device->name;
        device->name = hardware_keep(hardware, whole);
        device->interfaces = g_ptr_array_new();
        device->gids = g_array_new(FALSE, FALSE, sizeof(struct gid));
    } else {
        device->addresses = g_ptr_array_new();
    }
    g_ptr_array_add(port ? hardware->ports : hardware->interfaces, device);
    return device;
}

void hardware_note_path(Hardware *hardware, const char *path, enum answer exists)
{
    if (!hardware->paths)
        hardware->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(hardware->paths, g_strdup(path), GUINT_TO_POINTER(exists));
}

void hardware_link_addresses(Hardware *hardware)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < hardware->interfaces->len; i++) {
        struct device *interface = hardware->interfaces->pdata[i];
        g_hash_table_insert(by_name, (char *)interface->name, interface);
    }
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        struct device *interface = g_hash_table_lookup(by_name, address->interface);
        if (interface)
            g_ptr_array_add(interface->addresses, (void *)address);
    }
}

struct device *device_named(const GPtrArray *devices, struct span name)
{
    for (guint i = 0; i < devices->len; i++) {
        if (span_equals(name, ((struct device *)devices->pdata[i])->name))
            return devices->pdata[i];
    }
    return NULL;
}

const struct host_address *device_ipv4_address(const struct device *interface)
{
    for (guint i = 0; i < interface->addresses->len; i++) {
        const struct host_address *address = interface->addresses->pdata[i];
        if (!address->ip.is_ipv6)
            return address;
    }
    return NULL;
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
    hardware_fetch(hardware, FETCH_ADDRESSES);
    if (any_matches(hardware->names, condition))
        return ANSWER_YES;
    hardware_fetch(hardware, FETCH_RDMA_DEVICES);
    if (any_matches(hardware->devices, condition))
        return ANSWER_YES;
    enum name_kind kind = name_kind_of(condition->value);
    bool would_be_listed = (kind == NAME_OF_DEVICE || hardware->all_interfaces) &&
                           (kind == NAME_OF_INTERFACE || hardware->all_devices);
    return would_be_listed ? ANSWER_NO : ANSWER_UNKNOWN;
}

static enum answer is_in_network(Hardware *hardware, const struct ip_network *network)
{
    hardware = network->is_ipv6 ? hardware_fetch(hardware, FETCH_ADDRESSES)
                                : hardware_fetch_ipv4(hardware);
    for (guint i = 0; i < hardware->addresses->len; i++) {
        if (ip_network_contains(network, &host_address_at(hardware, i)->ip))
            return ANSWER_YES;
    }
    return hardware->all_addresses ? ANSWER_NO : ANSWER_UNKNOWN;
}

static enum answer has_path(Hardware *hardware, struct span text)
{
    g_autofree char *path = span_dup(text);
    void *known;
    if (hardware->paths && g_hash_table_lookup_extended(hardware->paths, path, NULL, &known))
        return GPOINTER_TO_UINT(known);
    return hardware->probe ? probe_path(hardware, path) : ANSWER_UNKNOWN;
}

static enum answer has_active_port(Hardware *hardware, const struct condition *link_layer)
{
    hardware_fetch(hardware, FETCH_PORTS);
    for (guint i = 0; i < hardware->ports->len; i++) {
        const struct device *port = hardware->ports->pdata[i];
        if (device_is_up(port) && condition_matches(link_layer, port->link_layer))
            return ANSWER_YES;
    }
    bool knows_all = hardware->all_devices && (hardware->has_facts || !hardware->devices->len);
    return knows_all ? ANSWER_NO : ANSWER_UNKNOWN;
}

/* The field is read only after the fetch. */
static enum answer has_text(Hardware *hardware, enum hardware_part part, const char *const *field,
                            const struct condition *condition)
{
    hardware_fetch(hardware, part);
    return hardware->has_facts ? answer_of(*field && condition_matches(condition, *field))
                               : ANSWER_UNKNOWN;
}

static enum answer has_cpu(Hardware *hardware, const struct condition *condition)
{
    enum answer answer = has_text(hardware, FETCH_MACHINE, &hardware->machine, condition);
    if (answer == ANSWER_NO)
        answer = has_text(hardware, FETCH_CPU, &hardware->cpu_vendor, condition);
    return answer == ANSWER_NO ? has_text(hardware, FETCH_CPU, &hardware->cpu_model, condition)
                               : answer;
}

enum answer hardware_answer(Hardware *hardware, const struct condition *condition)
{
    switch (condition->kind) {
    case CONDITION_INTERFACE:
        return has_interface(hardware, condition);
    case CONDITION_NETWORK:
        return is_in_network(hardware, &condition->network);
    case CONDITION_PATH:
        return has_path(hardware, condition->value);
    case CONDITION_RDMA:
        return has_active_port(hardware, condition);
    case CONDITION_CPU:
        return has_cpu(hardware, condition);
    case CONDITION_PRODUCT:
        return has_text(hardware, FETCH_PRODUCT, &hardware->product, condition);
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
