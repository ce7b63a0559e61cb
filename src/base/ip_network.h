/* An IPv4 or IPv6 address with the length of its network's prefix. */
#pragma once

#include "span.h"

#include <sys/socket.h>

struct ip_network {
    guint8 bytes[16]; /* in network order; IPv4 takes the first four, and the rest are 0 */
    guint8 prefix;
    bool is_ipv6;
};

/* Reads "10.8.0.0/22" or "fd00::1/64". The bits past the prefix are kept. */
bool ip_network_parse(struct span text, struct ip_network *network);
/* Reads an address without a prefix, as a network of that address alone. */
bool ip_address_parse(struct span text, struct ip_network *address);
/* The same for an entry of getifaddrs(). False for NULL, and for any other family. */
bool ip_address_of_socket(const struct sockaddr *socket, struct ip_network *address);

/* The network of that length which holds the address. */
struct ip_network ip_network_of(const struct ip_network *address, unsigned prefix);
/* The address's own prefix plays no part. */
bool ip_network_contains(const struct ip_network *network, const struct ip_network *address);

static inline bool is_link_local_ipv6(const struct ip_network *address)
{
    return ip_network_contains(&(struct ip_network){{0xfe, 0x80}, 10, true}, address);
}

/* The caller frees the text. */
char *ip_network_to_string(const struct ip_network *network);

/* For a GHashTable. */
guint ip_network_hash(const void *network);
gboolean ip_network_equal(const void *left, const void *right);

/* An IPv4 address in host byte order. */
static inline guint32 ipv4_number(const struct ip_network *address)
{
    const guint8 *b = address->bytes;
    return (guint32)b[0] << 24 | (guint32)b[1] << 16 | (guint32)b[2] << 8 | b[3];
}
