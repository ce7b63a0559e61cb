/* Holds what --interfaces says of each host: the output of `mca-params facts`, or that of `clush -a
 * ls /sys/class/net`, `clush -a ip -o addr` and `clush -a ls /sys/class/infiniband`. */
#pragma once

#include "host/hardware.h"
#include "listing.h"

/* Hosts with the same hardware share a tag. Tag 0 is that of hosts with no data. */
struct inventory {
    HostSet *hosts;
    struct listing *listing;
    struct address_owners *owners;
    struct network_set *named; /* those that inventory_tell_apart() was given */

    /* These are made when they are first needed. */
    GArray *tags;            /* for each of those hosts */
    GPtrArray *hardware;     /* for each tag */
    GPtrArray *all_hardware; /* owns those, and those of earlier tags */
    ShortNames *short_names;
};

/* Reads a file, a pipe or "-". Dies on a fault, and complains of lines that it passes over. */
struct inventory *inventory_load(const char *path);
struct inventory *inventory_parse(const File *file, GError **error);
void inventory_free(struct inventory *inventory);

/*
 * Makes the tags finer, so that hosts with one tag are all inside or all outside each of these
 * networks and of those given before. Tags from before the call are void.
 */
void inventory_tell_apart(struct inventory *inventory, const GArray *ip_networks);

/* A tag for each host. A name with a domain and one without are taken for the same host. */
GArray *inventory_tags(struct inventory *inventory, const HostSet *hosts);
/* The addresses are those of the tag's first host. It is never NULL: without an inventory, or for
 * tag 0, it knows nothing. */
Hardware *inventory_hardware(const struct inventory *inventory, guint tag);

/* One host's hardware, with its exact addresses. NULL if the inventory is NULL or lacks the host.
 * The caller frees it. */
Hardware *inventory_of_host(struct inventory *inventory, const char *name);

/* Every name that any host has. */
const GPtrArray *inventory_all_names(const struct inventory *inventory);
