#include "ip_network.h"

#include <arpa/inet.h>

bool ip_address_parse(struct span text, struct ip_network *address)
{
    char copy[INET6_ADDRSTRLEN] = "";
    if (span_length(text) >= sizeof copy || span_find(text, '\0'))
        return false;
    memcpy(copy, text.start, span_length(text));
    bool is_ipv6 = span_find(text, ':');
    *address = (struct ip_network){.prefix = is_ipv6 ? 128 : 32, .is_ipv6 = is_ipv6};
    return inet_pton(is_ipv6 ? AF_INET6 : AF_INET, copy, address->bytes) == 1;
}

bool ip_network_parse(struct span text, struct ip_network *network)
{
    const char *slash = span_find(text, '/');
    if (!slash || !ip_address_parse((struct span){text.start, slash}, network))
        return false;
    struct span rest = {slash + 1, text.end};
    struct span digits = span_take_digits(&rest);
    if (span_is_empty(digits) || span_length(digits) > 3 || !span_is_empty(rest) ||
        span_to_number(digits) > network->prefix)
        return false;
    network->prefix = (guint8)span_to_number(digits);
    return true;
}

bool ip_address_of_socket(const struct sockaddr *socket, struct ip_network *address)
{
    int family = socket ? socket->sa_family : AF_UNSPEC;
    bool is_ipv6 = family == AF_INET6;
    *address = (struct ip_network){.prefix = is_ipv6 ? 128 : 32, .is_ipv6 = is_ipv6};
    if (family == AF_INET)
        memcpy(address->bytes, &((const struct sockaddr_in *)(const void *)socket)->sin_addr, 4);
    else if (is_ipv6)
        memcpy(address->bytes, &((const struct sockaddr_in6 *)(const void *)socket)->sin6_addr, 16);
    return family == AF_INET || is_ipv6;
}

struct ip_network ip_network_of(const struct ip_network *address, unsigned prefix)
{
    struct ip_network network = {.prefix = (guint8)prefix, .is_ipv6 = address->is_ipv6};
    memcpy(network.bytes, address->bytes, prefix / 8);
    if (prefix % 8)
        network.bytes[prefix / 8] = address->bytes[prefix / 8] & (guint8)(0xff00U >> (prefix % 8));
    return network;
}

bool ip_network_contains(const struct ip_network *network, const struct ip_network *address)
{
    struct ip_network wanted = ip_network_of(network, network->prefix);
    struct ip_network found = ip_network_of(address, network->prefix);
    return ip_network_equal(&wanted, &found);
}

char *ip_network_to_string(const struct ip_network *network)
{
    char text[INET6_ADDRSTRLEN] = "";
    inet_ntop(network->is_ipv6 ? AF_INET6 : AF_INET, network->bytes, text, sizeof text);
    return g_strdup_printf("%s/%u", text, network->prefix);
}

guint ip_network_hash(const void *network)
{
    const struct ip_network *it = network;
    guint hash = 2166136261U ^ it->prefix;
    for (int i = 0; i < (it->is_ipv6 ? 16 : 4); i++)
        hash = (hash * 16777619U) ^ it->bytes[i];
    return hash;
}

gboolean ip_network_equal(const void *left, const void *right)
{
    const struct ip_network *a = left;
    const struct ip_network *b = right;
    return a->prefix == b->prefix && a->is_ipv6 == b->is_ipv6 &&
           memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
