#include "facts.h"

#include "cli.h"
#include "format/host_pattern.h"
#include "host/probe.h"

enum {
    FACTS_VERSION = 1
};

static void set_text(json_t *object, const char *field, const char *text)
{
    if (text)
        json_object_set_new(object, field, json_text(text));
}

static json_t *with_details(json_t *object, const struct device *device)
{
    if (device->mtu)
        json_object_set_new(object, "mtu", json_integer(device->mtu));
    if (device->rate_mbps)
        json_object_set_new(object, "rate_mbps", json_integer(device->rate_mbps));
    set_text(object, "pci", device->pci);
    if (device->numa_node >= 0)
        json_object_set_new(object, "numa_node", json_integer(device->numa_node));
    set_text(object, "cpus", device->cpus);
    return object;
}

static json_t *interface_to_json(const struct device *interface)
{
    json_t *addresses = json_array();
    for (guint i = 0; i < interface->addresses->len; i++) {
        const struct host_address *address = interface->addresses->pdata[i];
        g_autofree char *ip = ip_network_to_string(&address->ip);
        bool is_alias = strcmp(address->label, interface->name) != 0;
        g_autofree char *text = g_strconcat(ip, is_alias ? " " : NULL, address->label, NULL);
        json_array_append_new(addresses, json_text(text));
    }
    json_t *object = with_details(
        json_pack("{so ss}", "name", json_text(interface->name), "state", interface->state),
        interface);
    json_object_set_new(object, "addresses", addresses);
    return object;
}

static json_t *address_to_json(const struct ip_network *address)
{
    g_autofree char *text = ip_network_to_string(address);
    return json_stringn(text, strcspn(text, "/"));
}

static json_t *port_to_json(const struct device *port)
{
    json_t *interfaces = json_array();
    for (guint i = 0; i < port->interfaces->len; i++)
        json_array_append_new(interfaces, json_text(port->interfaces->pdata[i]));
    json_t *gids = json_array();
    for (guint i = 0; i < port->gids->len; i++) {
        const struct gid *gid = &g_array_index(port->gids, struct gid, i);
        json_t *slot =
            json_pack("{si so}", "index", gid->index, "gid", address_to_json(&gid->address));
        set_text(slot, "type", gid->type);
        json_array_append_new(gids, slot);
    }
    json_t *object = with_details(json_pack("{so si so so}", "device", json_text(port->card),
                                            "port", port->port, "state", json_text(port->state),
                                            "link_layer", json_text(port->link_layer)),
                                  port);
    json_object_set_new(object, "interfaces", interfaces);
    json_object_set_new(object, "gids", gids);
    return object;
}

static json_t *devices_to_json(Hardware *hardware, const GPtrArray *devices)
{
    json_t *array = json_array();
    for (guint i = 0; i < devices->len; i++) {
        const struct device *device = device_fetch(hardware, devices->pdata[i], DETAIL_ALL);
        json_array_append_new(array, (device->card ? port_to_json : interface_to_json)(device));
    }
    return array;
}

static void add_path(void *path, void *answer, void *paths)
{
    if (GPOINTER_TO_UINT(answer) != ANSWER_UNKNOWN)
        json_object_set_new(paths, path, json_boolean(GPOINTER_TO_UINT(answer) == ANSWER_YES));
}

json_t *facts_to_json(Hardware *hardware, const char *host)
{
    hardware_fetch(hardware, FETCH_ALL);
    json_t *facts =
        json_pack("{si so}", "mca_params_facts", FACTS_VERSION, "host", json_text(host));
    set_text(facts, "machine", hardware->machine);
    set_text(facts, "cpu_vendor", hardware->cpu_vendor);
    set_text(facts, "cpu_model", hardware->cpu_model);
    set_text(facts, "product", hardware->product);
    json_object_set_new(facts, "memlock",
                        hardware->memlock > G_MAXINT64
                            ? json_string("unlimited")
                            : json_integer((json_int_t)hardware->memlock));
    json_t *paths = json_object();
    if (hardware->paths)
        g_hash_table_foreach(hardware->paths, add_path, paths);
    json_object_set_new(facts, "paths", paths);
    json_object_set_new(facts, "interfaces", devices_to_json(hardware, hardware->interfaces));
    json_object_set_new(facts, "ports", devices_to_json(hardware, hardware->ports));
    return facts;
}

static const char *text_in(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

/* 0 for what is missing or out of range. */
static guint number_in(const json_t *object, const char *field)
{
    json_int_t number = json_integer_value(json_object_get(object, field));
    return number > 0 && number <= G_MAXINT ? (guint)number : 0;
}

bool facts_address(const json_t *interface, size_t index, struct host_address *address)
{
    const char *text =
        json_string_value(json_array_get(json_object_get(interface, "addresses"), index));
    struct span label = span_of(text ? text : "");
    *address = (struct host_address){.interface = text_in(interface, "name")};
    bool is_sound = ip_network_parse(span_take_word(&label), &address->ip);
    address->label = span_is_empty(label) ? address->interface : label.start;
    return is_sound;
}

static bool has_name(const json_t *object, const char *field)
{
    const char *name = text_in(object, field);
    return name && *name;
}

const char *facts_fault(json_t *facts)
{
    if (number_in(facts, "mca_params_facts") != FACTS_VERSION)
        return "these facts are of a later release of mca-params";
    json_t *interfaces = json_object_get(facts, "interfaces");
    json_t *ports = json_object_get(facts, "ports");
    if (!text_in(facts, "host") || !is_host_name(text_in(facts, "host")) ||
        !json_is_array(interfaces) || !json_is_array(ports))
        return "the facts need a host's name, interfaces and ports";
    for (size_t i = 0; i < json_array_size(interfaces); i++) {
        const json_t *interface = json_array_get(interfaces, i);
        size_t count = 0;
        while (facts_address(interface, count, &(struct host_address){0}))
            count++;
        if (!has_name(interface, "name") || !has_name(interface, "state") ||
            count < json_array_size(json_object_get(interface, "addresses")))
            return "an interface needs a name, a state, and addresses such as 10.8.0.1/16";
    }
    for (size_t i = 0; i < json_array_size(ports); i++) {
        const json_t *port = json_array_get(ports, i);
        if (!has_name(port, "device") || !number_in(port, "port") || !has_name(port, "state") ||
            !has_name(port, "link_layer"))
            return "an RDMA port needs a device, a port, a state and a link_layer";
    }
    return NULL;
}

/* Leaves an IPv4 GID its family, and any other its subnet. */
static void reduce_gids(const json_t *gids)
{
    for (size_t i = 0; i < json_array_size(gids); i++) {
        const char *text = text_in(json_array_get(gids, i), "gid");
        struct ip_network gid;
        if (!text || !ip_address_parse(span_of(text), &gid))
            continue;
        gid = ip_network_of(&gid, gid_is_ipv4(&gid) ? 96 : 64);
        json_object_set_new(json_array_get(gids, i), "gid", address_to_json(&gid));
    }
}

char *facts_reduce(json_t *facts)
{
    const json_t *interfaces = json_object_get(facts, "interfaces");
    const json_t *ports = json_object_get(facts, "ports");
    json_object_del(facts, "host");
    for (size_t i = 0; i < json_array_size(interfaces); i++)
        json_object_del(json_array_get(interfaces, i), "addresses");
    for (size_t i = 0; i < json_array_size(ports); i++)
        reduce_gids(json_object_get(json_array_get(ports, i), "gids"));
    return json_dumps(facts, JSON_COMPACT);
}

static struct device *add_device(Hardware *hardware, const json_t *object, const char *name,
                                 guint port)
{
    struct device *device = hardware_add_device(hardware, name, port);
    device->state = hardware_keep(hardware, text_in(object, "state"));
    device->link_layer = hardware_keep(hardware, text_in(object, "link_layer"));
    device->mtu = number_in(object, "mtu");
    device->rate_mbps = number_in(object, "rate_mbps");
    device->pci = hardware_keep(hardware, text_in(object, "pci"));
    device->numa_node =
        json_object_get(object, "numa_node") ? (int)number_in(object, "numa_node") : -1;
    device->cpus = hardware_keep(hardware, text_in(object, "cpus"));
    return device;
}

static void add_port(Hardware *hardware, const json_t *object)
{
    struct device *port =
        add_device(hardware, object, text_in(object, "device"), number_in(object, "port"));
    const json_t *interfaces = json_object_get(object, "interfaces");
    for (size_t i = 0; i < json_array_size(interfaces); i++) {
        const char *name =
            hardware_keep(hardware, json_string_value(json_array_get(interfaces, i)));
        if (name)
            g_ptr_array_add(port->interfaces, (char *)name);
    }
    const json_t *gids = json_object_get(object, "gids");
    for (size_t i = 0; i < json_array_size(gids); i++) {
        const json_t *slot = json_array_get(gids, i);
        struct gid gid = {number_in(slot, "index"),
                          .type = hardware_keep(hardware, text_in(slot, "type"))};
        if (text_in(slot, "gid") && ip_address_parse(span_of(text_in(slot, "gid")), &gid.address))
            g_array_append_val(port->gids, gid);
    }
}

void facts_fill(Hardware *hardware, const char *reduced)
{
    json_t *facts = json_loads(reduced, 0, NULL);
    hardware->has_facts = hardware->all_interfaces = hardware->all_devices =
        hardware->all_addresses = true;
    hardware->machine = hardware_keep(hardware, text_in(facts, "machine"));
    hardware->cpu_vendor = hardware_keep(hardware, text_in(facts, "cpu_vendor"));
    hardware->cpu_model = hardware_keep(hardware, text_in(facts, "cpu_model"));
    hardware->product = hardware_keep(hardware, text_in(facts, "product"));
    const json_t *memlock = json_object_get(facts, "memlock");
    hardware->memlock =
        json_is_integer(memlock) ? (guint64)json_integer_value(memlock) : UNLIMITED_MEMLOCK;

    json_t *paths = json_object_get(facts, "paths");
    for (void *each = json_object_iter(paths); each; each = json_object_iter_next(paths, each))
        hardware_note_path(hardware, json_object_iter_key(each),
                           answer_of(json_is_true(json_object_iter_value(each))));
    const json_t *interfaces = json_object_get(facts, "interfaces");
    for (size_t i = 0; i < json_array_size(interfaces); i++)
        add_device(hardware, json_array_get(interfaces, i),
                   text_in(json_array_get(interfaces, i), "name"), 0);
    const json_t *ports = json_object_get(facts, "ports");
    for (size_t i = 0; i < json_array_size(ports); i++)
        add_port(hardware, json_array_get(ports, i));
    json_decref(facts);
}
