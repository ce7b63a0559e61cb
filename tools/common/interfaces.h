/*
 * What --interfaces says of each host: the output of `clush -a ls /sys/class/net`,
 * `clush -a ip -o addr` and `clush -a ls /sys/class/infiniband`, alone or mixed.
 */
#pragma once

#include "host_set.h"
#include "ip_network.h"

struct host_address {
    const char *interface;
    const char *label;    /* the name that Open MPI sees: the interface's, or one like eth0:1 */
    struct ip_network ip; /* that of the first host with this hardware */
    /* For IPv4: the widest network of any host that holds the address. */
    struct ip_network link;
    bool is_alone;    /* no other host is on that link, so each of these hosts has its own */
    bool is_repeated; /* another host has the very same address */
};

/* What some hosts have in common. Their addresses differ, but lie in the same networks. */
struct hardware {
    GPtrArray *names;    /* of interfaces and RDMA devices alike, sorted */
    GPtrArray *devices;  /* those that are or may be RDMA devices, sorted */
    GArray *addresses;   /* of struct host_address */
    bool all_interfaces; /* `ip -o addr` alone leaves out those that have no address */
    bool all_devices;
    bool all_addresses;
};

/* Hosts with the same hardware share a tag. Tag 0 is that of hosts with no data. */
struct interfaces {
    HostSet *hosts;
    struct listing *listing;
    struct survey *survey;
    struct network_set *named; /* those that interfaces_tell_apart() was given */

    /* These are made when they are first needed. */
    GArray *tags;         /* for each of those hosts */
    GPtrArray *hardware;  /* for each tag */
    HostSet *short_names; /* of the hosts that have a domain */
    GArray *long_names;   /* for each of those, its host */
};

/* Reads a file, a pipe or "-". Dies on a fault, and complains of lines that it passes over. */
struct interfaces *interfaces_load(const char *path);
struct interfaces *interfaces_parse(const File *file, GError **error);
void interfaces_free(struct interfaces *interfaces);

/*
 * Makes the tags finer, so that hosts with one tag are all inside or all outside each of these
 * networks and of those given before. Tags and hardware from before the call are void.
 */
void interfaces_tell_apart(struct interfaces *interfaces, const GArray *ip_networks);

/* A tag for each host. A name with a domain and one without are taken for the same host. */
GArray *interfaces_tags(struct interfaces *interfaces, const HostSet *hosts);
/* Never NULL. With no interfaces, or for tag 0, nothing is known. */
const struct hardware *interfaces_hardware(const struct interfaces *interfaces, guint tag);

/* One host's own hardware, with its exact addresses. Never NULL, and the caller frees it. */
struct hardware *interfaces_of_host(struct interfaces *interfaces, const char *name);
void hardware_free(struct hardware *hardware);

/* Every name that any host has. */
const GPtrArray *interfaces_all_names(const struct interfaces *interfaces);

bool hardware_has_name(const struct hardware *hardware, const char *name);
/* True if the names would hold any interface or RDMA device that this name or pattern means. */
bool hardware_would_list(const struct hardware *hardware, struct span pattern);
/* Holds for all of its hosts if interfaces_tell_apart() was given the network. */
bool hardware_is_in(const struct hardware *hardware, const struct ip_network *network);
