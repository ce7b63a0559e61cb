/* A host's interfaces, addresses and RDMA devices, whether probed here or read from a listing. */
#pragma once

#include "format/condition.h"

struct host_address {
    const char *interface;
    const char *label; /* the name that Open MPI sees: the interface's, or an alias like eth0:1 */
    struct ip_network ip;
    bool is_loopback;
    bool is_down; /* `ip -o addr` does not tell */

    /* Only a listing of many hosts gives the rest, and only for IPv4. */
    struct ip_network link; /* the widest network of any host that holds the address */
    bool is_alone;          /* no other host is on that link */
    bool is_repeated;       /* another host has the very same address */
};

extern const struct host_address loopback_address;

/* One filled slot of an RDMA port's table of addresses. */
struct gid {
    guint index;
    struct ip_network address;
    const char *type; /* such as "RoCE v2", or NULL */
};

/* RoCE writes an IPv4 address as ::ffff:10.8.0.1. */
static inline bool gid_is_ipv4(const struct ip_network *gid)
{
    return ip_network_contains(&(struct ip_network){{[10] = 0xff, 0xff}, 96, true}, gid);
}

/* An interface, or a port of an RDMA device. What is not known is 0 or NULL. */
struct device {
    const char *name;     /* "eth0", or "mlx5_0:1" */
    const char *state;    /* "up", "down" or "no-carrier"; a port's is "active", "down" and so on */
    GPtrArray *addresses; /* an interface's struct host_address, with the primary one first */

    bool is_enslaved; /* to a bond; known only on this machine */

    const char *card; /* a port's RDMA device, as "mlx5_0" */
    guint port;
    const char *link_layer;

    /* On this machine, the rest is there only after device_fetch(). */
    guint rate_mbps;
    guint mtu;
    const char *pci;
    int numa_node;         /* -1 if it is not known */
    const char *cpus;      /* those that are near it, as in "0-15,32-47" */
    GPtrArray *interfaces; /* the names of those that belong to a port */
    GArray *gids;
    unsigned fetched;
};

#define UNLIMITED_MEMLOCK G_MAXUINT64

struct probe;

typedef struct hardware {
    GPtrArray *names;      /* of interfaces and RDMA devices alike */
    GPtrArray *devices;    /* the names among those that are or may be RDMA devices */
    GArray *addresses;     /* struct host_address */
    GPtrArray *interfaces; /* struct device, in the order in which Open MPI finds them */

    /* Whether each list is complete. `ip -o addr` leaves out interfaces without an address. */
    bool all_interfaces;
    bool all_devices;
    bool all_addresses;

    /* Only this machine and `mca-params facts` give the devices' states, and what follows. */
    bool has_facts;
    GPtrArray *ports; /* struct device */
    const char *machine;
    const char *cpu_vendor;
    const char *cpu_model;
    const char *product;
    guint64 memlock;   /* in bytes */
    GHashTable *paths; /* those that were asked about -> enum answer; or NULL */

    GStringChunk *strings;
    struct probe *probe; /* NULL unless it is this machine's */
} Hardware;

/* Nothing is known, until the caller fills it. It borrows the names. */
Hardware *hardware_new(void);

void hardware_free(Hardware *hardware);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hardware, hardware_free)

/* The hardware owns what these return. The second gives NULL for NULL. */
struct device *hardware_add_device(Hardware *hardware, const char *name, guint port);
const char *hardware_keep(Hardware *hardware, const char *text);
void hardware_note_path(Hardware *hardware, const char *path, enum answer exists);
/* Gives each interface its addresses, once both lists are complete. */
void hardware_link_addresses(Hardware *hardware);

/* A condition on the process, such as local_rank=, is unknown here. */
enum answer hardware_answer(Hardware *hardware, const struct condition *condition);

static inline const struct host_address *host_address_at(const Hardware *hardware, guint index)
{
    return &g_array_index(hardware->addresses, struct host_address, index);
}

bool hardware_has_name(const Hardware *hardware, const char *name);
/* Takes hardware->interfaces or hardware->ports. NULL if there is none of that name. */
struct device *device_named(const GPtrArray *devices, struct span name);

/* True for an active port, and for an interface that is up with a carrier. */
static inline bool device_is_up(const struct device *device)
{
    return g_strcmp0(device->state, device->card ? "active" : "up") == 0;
}

/* An interface's first IPv4 address, whose label is Open MPI's name for the interface; or NULL. */
const struct host_address *device_ipv4_address(const struct device *interface);

/* `ls` prints RDMA devices and network interfaces alike, but their drivers' names differ. */
enum name_kind {
    NAME_OF_INTERFACE,
    NAME_OF_DEVICE,
    NAME_OF_EITHER,
};

/* Takes a name, or a pattern with wildcards or brackets. */
enum name_kind name_kind_of(struct span name);

/* True for a name that only network interfaces get, such as eth0, enp1s0 or ib0. */
bool is_usual_interface(struct span name);
