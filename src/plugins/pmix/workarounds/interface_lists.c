/*
 * For the choice of interfaces in PRRTE's oob_tcp_component.c, which is oob_tcp.c from 4.0 on. The
 * PRRTE of Open MPI up to 5.0.5 ignores prte_if_include and prte_if_exclude, and later ones crash
 * on a list of two.
 */
#include "workarounds.h"

#include <arpa/inet.h>
#include <unistd.h>

/* How this daemon reaches mpirun. */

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

/*
 * This host's addresses on the routes to those in a URI such as "job@0.0;tcp://10.0.0.1:4711:24",
 * as a comma list of networks. NULL if there are none. The caller frees it.
 */
static char *route_sources_for(const char *uri)
{
    GString *list = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(uri ? uri : "", ";/,:", -1);
    for (char **word = words; *word; word++)
        append_source(list, *word);
    return g_string_free(list, list->len == 0);
}

static struct {
    bool is_due;
    char *route; /* an include list that stands in for the variables, or NULL */
    GSList *hidden;
    char **storage; /* of the variable that is blank for now */
    char *value;
} takeover;

void interfaces_prepare(const Outcome *outcome)
{
    takeover.is_due = ini_has_a_say(outcome, PRRTE_INCLUDE_LIST);
}

void interfaces_follow_route_to(const char *mpirun_uri)
{
    takeover.route = route_sources_for(mpirun_uri);
    takeover.is_due = takeover.route != NULL;
}

void interfaces_hide(const struct libpmix *pmix)
{
    if (!takeover.is_due)
        return;
    takeover.is_due = false;
    bool is_include = libpmix_string(pmix, PRRTE_INCLUDE_LIST);
    char **storage = libpmix_storage(pmix, is_include ? PRRTE_INCLUDE_LIST : PRRTE_EXCLUDE_LIST);
    if (!storage || !(*storage || takeover.route))
        return;

    struct device_list choice;
    device_list_open(&choice,
                     takeover.route || is_include ? PRRTE_INCLUDE_LIST : PRRTE_EXCLUDE_LIST,
                     span_of(takeover.route ? takeover.route : *storage));
    takeover.hidden = interface_list_hide(pmix, choice);
    takeover.storage = storage;
    takeover.value = g_steal_pointer(storage);
}

void interfaces_restore(const struct libpmix *pmix)
{
    if (!takeover.storage)
        return;
    interface_list_restore(pmix, g_steal_pointer(&takeover.hidden));
    *takeover.storage = g_steal_pointer(&takeover.value);
    takeover.storage = NULL;
}
