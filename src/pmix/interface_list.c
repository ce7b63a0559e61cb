#include "interface_list.h"

#include "list.h"

#include <net/if.h>

/* A pmix_pif_t starts with the name. */
static const char *name_of(const struct libpmix *pmix, void *item)
{
    return list_payload(pmix, item);
}

bool interface_list_is_understood(const struct libpmix *pmix)
{
    void *first = list_first(pmix, pmix->interfaces);
    char name[IF_NAMESIZE + 1] = "";
    return !first || (pmix->call.ifindextoname(pmix->call.ifbegin(), name, IF_NAMESIZE) == 0 &&
                      strncmp(name_of(pmix, first), name, IF_NAMESIZE) == 0);
}

Hardware *interface_list_read(const struct libpmix *pmix)
{
    void *list = pmix->interfaces;
    Hardware *hardware = hardware_new();
    /* Each address has an item, and PMIx numbers them as it appends them. */
    int index = pmix->call.ifbegin();
    for (void *item = list_first(pmix, list); item; item = list_next(pmix, list, item), index++) {
        struct sockaddr_storage socket = {0};
        pmix->call.ifindextoaddr(index, &socket, sizeof socket);
        struct host_address found = {name_of(pmix, item), name_of(pmix, item),
                                     .is_loopback = pmix->call.ifisloopback(index)};
        ip_address_of_socket((struct sockaddr *)&socket, &found.ip);
        g_array_append_val(hardware->addresses, found);
    }
    return hardware;
}

GSList *interface_list_hide(const struct libpmix *pmix, struct device_list choice)
{
    void *list = pmix->interfaces;
    g_autoptr(Hardware) hardware = interface_list_read(pmix);
    guint index = 0;
    GSList *hidden = NULL;
    for (void *item = list_first(pmix, list); item; item = list_next(pmix, list, item)) {
        if (!device_list_admits(choice, host_address_at(hardware, index++))) {
            list_unlink(pmix, list, item);
            hidden = g_slist_prepend(hidden, item);
        }
    }
    return hidden;
}

void interface_list_restore(const struct libpmix *pmix, GSList *hidden)
{
    for (const GSList *each = hidden; each; each = each->next)
        list_relink(pmix, pmix->interfaces, each->data);
    g_slist_free(hidden);
}
