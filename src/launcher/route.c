#include "route.h"

#include <arpa/inet.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

/* Connecting a datagram socket sends nothing. It only makes the kernel choose a route. */
static void append_source(GString *list, const char *destination)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(1)};
    if (inet_pton(AF_INET, destination, &address.sin_addr) != 1)
        return;
    int probe = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return;
    socklen_t size = sizeof address;
    char text[INET_ADDRSTRLEN];
    if (connect(probe, (struct sockaddr *)&address, size) == 0 &&
        getsockname(probe, (struct sockaddr *)&address, &size) == 0)
        g_string_append_printf(list, "%s/32,",
                               inet_ntop(AF_INET, &address.sin_addr, text, sizeof text));
    close(probe);
}

char *route_sources_for(const char *uri)
{
    GString *list = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(uri ? uri : "", ";/,:", -1);
    for (char **word = words; *word; word++)
        append_source(list, *word);
    return g_string_free(list, list->len == 0);
}
