#include "network.h"

#include <arpa/inet.h>

bool network_parse(struct span text, guint32 *address, unsigned *prefix)
{
    const char *slash = span_find(text, '/');
    if (!slash)
        return false;
    g_autofree char *host = span_dup((struct span){text.start, slash});
    g_autofree char *bits = span_dup((struct span){slash + 1, text.end});
    struct in_addr parsed;
    guint64 length;
    if (inet_pton(AF_INET, host, &parsed) != 1 ||
        !g_ascii_string_to_unsigned(bits, 10, 0, 32, &length, NULL))
        return false;
    *address = ntohl(parsed.s_addr);
    *prefix = (unsigned)length;
    return true;
}
