/* Edits PMIx's lists of file values and of interfaces. */
#include "base/text.h"
#include "libpmix.h"

#include <fcntl.h>
#include <malloc.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The empty lines make the line numbers ones that no other field holds by chance. */
static const char sample_text[] = "\n\n\n\n\n\nmca_base_ini_first = 1\nmca_base_ini_second = 2\n";
enum {
    FIRST_LINE = 7
};

/* PMIx keeps this pointer in each item that it reads. */
static char sample_path[32];

/* Only PMIx knows how to make an item, and it makes them only from files. Ours copy this one. */
static void *sample;

static GSList *own_items;

static bool read_samples(const struct libpmix *pmix, void *list)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    bool is_written = write(ends[1], sample_text, strlen(sample_text)) > 0;
    close(ends[1]);
    snprintf(sample_path, sizeof sample_path, "/proc/self/fd/%d", ends[0]);
    bool is_read = is_written && pmix->call.parse_paramfile(sample_path, list) == 0;
    close(ends[0]);
    return is_read;
}

static bool links_are(const struct libpmix *pmix, void *item, const void *previous,
                      const void *next)
{
    const struct pmix_abi_links *links = list_links(pmix, item);
    return links->previous == previous && links->next == next;
}

static bool is_empty(const struct libpmix *pmix, void *list)
{
    void *sentinel = list_sentinel(pmix, list);
    return links_are(pmix, sentinel, sentinel, sentinel);
}

/* The numbers come first, so that only what PMIx has stored as a pointer is followed. */
static bool item_holds(const struct libpmix *pmix, void *item, int line, const char *name,
                       const char *value)
{
    const struct pmix_abi_file_value *entry = list_payload(pmix, item);
    return entry->line == line && entry->file == sample_path && g_strcmp0(entry->name, name) == 0 &&
           g_strcmp0(entry->value, value) == 0;
}

static bool sizes_fit(const struct libpmix *pmix)
{
    const struct pmix_abi_class *list = pmix->list_class;
    return pmix->list_item_size >= pmix->object_size + sizeof(struct pmix_abi_links) &&
           list->size == pmix->object_size + pmix->list_item_size + sizeof(size_t) &&
           list->construct;
}

static void free_item(const struct libpmix *pmix, void *item)
{
    const struct pmix_abi_file_value *entry = list_payload(pmix, item);
    free(entry->name);
    free(entry->value);
    free(item);
}

/* It takes two items to tell `next` from `previous`. */
static bool holds_the_samples(const struct libpmix *pmix, void *list)
{
    void *sentinel = list_sentinel(pmix, list);
    void *first = list_links(pmix, sentinel)->next;
    void *second = list_links(pmix, sentinel)->previous;
    return *list_length(pmix, list) == 2 && links_are(pmix, first, sentinel, second) &&
           links_are(pmix, second, first, sentinel) &&
           item_holds(pmix, first, FIRST_LINE, "mca_base_ini_first", "1") &&
           item_holds(pmix, second, FIRST_LINE + 1, "mca_base_ini_second", "2");
}

const char *value_lists_check_layout(const struct libpmix *pmix)
{
    static const char layout[] = "the layout of PMIx's lists";
    if (!sizes_fit(pmix))
        return layout;
    g_autofree void *list = g_malloc0(pmix->list_class->size);
    pmix->list_class->construct(list);
    if (!is_empty(pmix, list))
        return layout;
    if (!read_samples(pmix, list))
        return "a way to give PMIx a value through /proc";
    if (!holds_the_samples(pmix, list))
        return layout;

    if (sample)
        free_item(pmix, sample);
    sample = list_first(pmix, list);
    free_item(pmix, list_next(pmix, list, sample));
    return NULL;
}

bool value_lists_are_empty(const struct libpmix *pmix)
{
    return sizes_fit(pmix) && is_empty(pmix, pmix->file_values) &&
           is_empty(pmix, pmix->override_values);
}

static void *list_named(const struct libpmix *pmix, enum value_list list)
{
    return list == OVERRIDE_VALUES ? pmix->override_values : pmix->file_values;
}

/* PMIx releases an item and its first two strings with free(), which GLib's allocator allows. */
void value_lists_add(const struct libpmix *pmix, enum value_list which,
                     const struct mca_params_setting *setting)
{
    size_t size = malloc_usable_size(sample);
    void *item = memcpy(g_malloc(size), sample, size);
    *(struct pmix_abi_file_value *)list_payload(pmix, item) =
        (struct pmix_abi_file_value){g_strdup(setting->key), g_strdup(setting->value),
                                     lasting_string(setting->file), (int)setting->line};
    list_append(pmix, list_named(pmix, which), item);
    own_items = g_slist_prepend(own_items, item);
}

void value_lists_take_back(const struct libpmix *pmix)
{
    for (enum value_list which = FILE_VALUES; which <= OVERRIDE_VALUES; which++) {
        void *list = list_named(pmix, which);
        for (void *item = list_first(pmix, list); item; item = list_next(pmix, list, item)) {
            if (g_slist_find(own_items, item))
                list_unlink(pmix, list, item);
        }
    }
}

void value_lists_remove(const struct libpmix *pmix, const char *name)
{
    for (enum value_list which = FILE_VALUES; which <= OVERRIDE_VALUES; which++) {
        void *list = list_named(pmix, which);
        for (void *item = list_first(pmix, list); item; item = list_next(pmix, list, item)) {
            const struct pmix_abi_file_value *entry = list_payload(pmix, item);
            if (strcmp(entry->name, name) == 0)
                list_unlink(pmix, list, item);
        }
    }
}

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
