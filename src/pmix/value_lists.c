#include "value_lists.h"

#include "lasting.h"
#include "list.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NEW_NAME "mca_base_ini_new"
#define NEW_VALUE "new"
/* The empty lines make the line number one that no other field holds by chance. */
#define NEW_TEXT "\n\n\n\n\n\n" NEW_NAME " = " NEW_VALUE "\n"
enum {
    NEW_LINE = 7
};

/* PMIx keeps this pointer in each item that it reads. */
static char memfd_path[32];

/* Only PMIx knows how to make an item, and it makes them only from files. */
static bool append_new_item(const struct libpmix *pmix, void *list)
{
    int fd = memfd_create("mca-params", MFD_CLOEXEC);
    if (fd < 0)
        return false;
    g_snprintf(memfd_path, sizeof memfd_path, "/proc/self/fd/%d", fd);
    bool is_read = write(fd, NEW_TEXT, strlen(NEW_TEXT)) == (ssize_t)strlen(NEW_TEXT) &&
                   pmix->call.parse_paramfile(memfd_path, list) == 0;
    close(fd);
    return is_read;
}

static void *last_item(const struct libpmix *pmix, void *list)
{
    return list_links(pmix, list_sentinel(pmix, list))->previous;
}

static bool links_are(const struct libpmix *pmix, void *item, const void *neighbour)
{
    const struct pmix_abi_links *links = list_links(pmix, item);
    return links->next == neighbour && links->previous == neighbour;
}

/* The numbers come first, so that only what PMIx has stored as a pointer is followed. */
static bool is_new_item(const struct libpmix *pmix, void *item)
{
    const struct pmix_abi_file_value *entry = list_payload(pmix, item);
    return entry->line == NEW_LINE && entry->file == memfd_path &&
           g_strcmp0(entry->name, NEW_NAME) == 0 && g_strcmp0(entry->value, NEW_VALUE) == 0;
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

/* A list of one item reads the same both ways, and one of two tells `next` from `previous`. */
static bool second_item_follows(const struct libpmix *pmix, void *list, void *first)
{
    ((struct pmix_abi_file_value *)list_payload(pmix, first))->name[0] = '\0';
    if (!append_new_item(pmix, list) || list_first(pmix, list) != first)
        return false;
    free_item(pmix, last_item(pmix, list));
    free_item(pmix, first);
    return true;
}

const char *value_lists_check_layout(const struct libpmix *pmix)
{
    static const char layout[] = "the layout of PMIx's lists";
    if (!sizes_fit(pmix))
        return layout;
    g_autofree void *list = g_malloc0(pmix->list_class->size);
    void *sentinel = list_sentinel(pmix, list);
    pmix->list_class->construct(list);
    if (!links_are(pmix, sentinel, sentinel))
        return layout;
    if (!append_new_item(pmix, list))
        return "a way to give PMIx a value through /proc";

    void *item = last_item(pmix, list);
    bool is_as_expected = *list_length(pmix, list) == 1 && links_are(pmix, item, sentinel) &&
                          is_new_item(pmix, item) && second_item_follows(pmix, list, item);
    return is_as_expected ? NULL : layout;
}

static void *list_named(const struct libpmix *pmix, enum value_list list)
{
    return list == OVERRIDE_VALUES ? pmix->override_values : pmix->file_values;
}

/* A flat file cannot hold every key and value, so they replace those of a line that it can hold. */
void *value_lists_add(const struct libpmix *pmix, enum value_list which,
                      const struct mca_params_setting *setting)
{
    void *list = list_named(pmix, which);
    if (!append_new_item(pmix, list) || !is_new_item(pmix, last_item(pmix, list)))
        return NULL;
    void *item = last_item(pmix, list);
    struct pmix_abi_file_value *entry = list_payload(pmix, item);
    free(entry->name);
    free(entry->value);
    /* PMIx releases the first two with free(), which GLib's allocator allows. */
    *entry = (struct pmix_abi_file_value){g_strdup(setting->key), g_strdup(setting->value),
                                          lasting_string(setting->file), (int)setting->line};
    return item;
}

void value_lists_remove(const struct libpmix *pmix, enum value_list which, void *item)
{
    void *list = list_named(pmix, which);
    for (void *each = list_first(pmix, list); each; each = list_next(pmix, list, each)) {
        if (each == item)
            list_unlink(pmix, list, item);
    }
}
