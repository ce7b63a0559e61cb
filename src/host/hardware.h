/* A host's interfaces, addresses and RDMA devices, whether probed here or read from a listing. */
#pragma once

#include "format/condition.h"

struct host_address {
    const char *interface;
    const char *label; /* the name that Open MPI sees: the interface's, or an alias like eth0:1 */
    struct ip_network ip;
    bool is_loopback;
    bool is_down; /* a listing does not tell */

    /* Only a listing of many hosts gives the rest, and only for IPv4. */
    struct ip_network link; /* the widest network of any host that holds the address */
    bool is_alone;          /* no other host is on that link */
    bool is_repeated;       /* another host has the very same address */
};

extern const struct host_address loopback_address;

typedef struct hardware {
    GPtrArray *names;   /* of interfaces and RDMA devices alike */
    GPtrArray *devices; /* those that are or may be RDMA devices */
    GArray *addresses;  /* struct host_address */

    /* Whether each list is complete. `ip -o addr` leaves out interfaces without an address. */
    bool all_interfaces;
    bool all_devices;
    bool all_addresses;

    struct probe *probe; /* NULL unless it is this machine's */
} Hardware;

/* Nothing is known, until the caller fills it. It borrows the names. */
Hardware *hardware_new(void);

/* This machine's. A rank asks for little, so each part is fetched when it is first needed. */
Hardware *hardware_of_this_machine(void);

void hardware_free(Hardware *hardware);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hardware, hardware_free)

/* For those who read the lists themselves. Returns its argument. */
Hardware *hardware_fetch_all(Hardware *hardware);

/* A condition on the process, such as local_rank=, is unknown here. */
enum answer hardware_answer(Hardware *hardware, const struct condition *condition);

static inline const struct host_address *host_address_at(const Hardware *hardware, guint index)
{
    return &g_array_index(hardware->addresses, struct host_address, index);
}

bool hardware_has_name(const Hardware *hardware, const char *name);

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
