/* Which interfaces the TCP BTL uses on a host, and which of two hosts' it connects. */
#pragma once

#include "host/hardware.h"
#include "release.h"

/*
 * The host's interfaces (struct device) in the order in which the BTL makes its modules: that of
 * an include list, or else the kernel's. Either list may be NULL. The caller frees the array.
 */
GPtrArray *tcp_interfaces_in_use(const Hardware *hardware, const char *include,
                                 const char *exclude);

/* No other host is on a subnet with such a prefix. */
enum {
    POINT_TO_POINT_PREFIX = 30
};

/* One interface in use, with only the facts that the pairing depends on. */
struct tcp_link {
    guint network; /* equal for links on one subnet; 0 for a subnet that no other host is on */
    guint route;   /* equal and not 0 for links between which routers forward */
    guint kernel_order;
    guint traits;
};

enum tcp_link_trait {
    LINK_IS_PUBLIC = 1 << 0,
    LINK_HAS_MORE_ADDRESSES = 1 << 1,
    LINK_IS_SECOND_ON_SUBNET = 1 << 2, /* so the kernel's route there leaves by another interface */
};

/* A host's links, in the order of its modules. */
struct tcp_host {
    const struct tcp_link *links;
    guint count;
};

/* A link's network and traits, from its interface's first IPv4 address or from all of them. */
guint tcp_network_of(const struct ip_network *address);
guint tcp_traits_of(const struct ip_network *address);
guint tcp_traits_of_interface(const Hardware *hardware, const struct device *interface);

/* A host's links as an array of guint, which can key a table of the kinds of hosts. */
static inline void tcp_links_add(GArray *links, struct tcp_link link)
{
    g_array_append_vals(links, &link, sizeof link / sizeof(guint));
}

static inline struct tcp_host tcp_host_of(const GArray *links)
{
    return (struct tcp_host){(const void *)links->data,
                             links->len / (guint)(sizeof(struct tcp_link) / sizeof(guint))};
}

/* Counts the kernel's order from 0, so that hosts which are alike have equal arrays. */
void tcp_links_renumber(GArray *links);

enum tcp_verdict {
    TCP_CONNECTS,
    TCP_NO_NETWORK,         /* in common */
    TCP_SHARES_SUBNET,      /* a host has two links there, and lists the second; from 5.0 on */
                            /* Only Open MPI 4 has the rest. A job hangs on each. */
    TCP_PAIRS_TWO_NETWORKS, /* which do not reach each other */
    TCP_CALLS_OUT_OF_ORDER, /* from another address than the peer expects */
    TCP_HAS_MORE_ADDRESSES,
};

enum tcp_verdict tcp_verdict_on(struct tcp_host one, struct tcp_host other, Release release);
