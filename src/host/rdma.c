#include "rdma.h"

#include "ompi/device_list.h"

GPtrArray *ports_in_use(const Hardware *hardware, const char *key, const struct setting *setting)
{
    GPtrArray *ports = g_ptr_array_new();
    struct device_list list;
    device_list_open(&list, key, span_of(setting && *setting->value ? setting->value : "^"));
    for (guint i = 0; i < hardware->ports->len; i++) {
        if (device_list_takes_port(list, hardware->ports->pdata[i]))
            g_ptr_array_add(ports, hardware->ports->pdata[i]);
    }
    return ports;
}

const struct gid *gid_at(const struct device *port, guint64 index)
{
    for (guint i = 0; i < port->gids->len; i++) {
        if (g_array_index(port->gids, struct gid, i).index == index)
            return &g_array_index(port->gids, struct gid, i);
    }
    return NULL;
}

guint gid_kind(const struct gid *gid)
{
    return gid_is_ipv4(&gid->address) + 2U * (gid->type && strstr(gid->type, "v2"));
}

const char *gid_kind_name(guint kind)
{
    static const char *const names[] = {"IPv6, RoCE v1", "IPv4, RoCE v1", "IPv6, RoCE v2",
                                        "IPv4, RoCE v2"};
    return names[kind];
}

const struct device *port_interface(const Hardware *hardware, const struct device *port)
{
    for (guint i = 0; i < port->interfaces->len; i++) {
        const struct device *interface =
            device_named(hardware->interfaces, span_of(port->interfaces->pdata[i]));
        if (interface && device_ipv4_address(interface))
            return interface;
    }
    return NULL;
}
