/* The PMIx library that has loaded the plug-in, and its variables. PRRTE's are among them. */
#pragma once

#include "abi.h"
#include "ompi/device_list.h"
#include "ompi/release.h"

struct libpmix {
    void *library; /* for dlsym() */
    struct pmix_abi_functions call;
    Release release;
    size_t object_size;
    size_t list_item_size;
    const struct pmix_abi_class *list_class;
    void *file_values;
    void *override_values;
    void *interfaces;
    void *own_framework; /* pif */
    bool reads_home;     /* false after --disable-per-user-config-files */
};

/*
 * Finds the library that holds the address, and changes nothing in it. Returns what it lacks, or
 * NULL. Nothing may be used of a library that lacks something.
 */
const char *libpmix_attach(struct libpmix *pmix, const void *address);
/* The same for the one that the program is linked to. This always sets `reads_home`. */
const char *libpmix_attach_linked(struct libpmix *pmix);

/* Where the variable keeps its value, or NULL if it has not registered. */
void *libpmix_storage(const struct libpmix *pmix, const char *name);
/* NULL also for an empty string. PMIx owns it. */
const char *libpmix_string(const struct libpmix *pmix, const char *name);

/* Lists mca_base_NAME in prte_info. PMIx puts a copy of the text into the storage, and frees it. */
void libpmix_show(const struct libpmix *pmix, const char *name, const char *help, const char *text,
                  char **storage);

/* PMIx's linked lists. Its own functions for them are inline, and so not exported. */

/* The item that stands before the first and after the last. */
static inline void *list_sentinel(const struct libpmix *pmix, void *list)
{
    return (char *)list + pmix->object_size;
}

static inline struct pmix_abi_links *list_links(const struct libpmix *pmix, void *item)
{
    return (struct pmix_abi_links *)((char *)item + pmix->object_size);
}

static inline size_t *list_length(const struct libpmix *pmix, void *list)
{
    return (size_t *)((char *)list_sentinel(pmix, list) + pmix->list_item_size);
}

/* What the item's class adds to pmix_list_item_t. */
static inline void *list_payload(const struct libpmix *pmix, void *item)
{
    return (char *)item + pmix->list_item_size;
}

/* These two give NULL at the end. */
static inline void *list_next(const struct libpmix *pmix, void *list, void *item)
{
    void *next = list_links(pmix, item)->next;
    return next == list_sentinel(pmix, list) ? NULL : next;
}

static inline void *list_first(const struct libpmix *pmix, void *list)
{
    return list_next(pmix, list, list_sentinel(pmix, list));
}

/* The item keeps its links, so a walk can go on from it. */
static inline void list_unlink(const struct libpmix *pmix, void *list, void *item)
{
    const struct pmix_abi_links *links = list_links(pmix, item);
    list_links(pmix, links->previous)->next = links->next;
    list_links(pmix, links->next)->previous = links->previous;
    --*list_length(pmix, list);
}

/* Undoes the latest list_unlink(). */
static inline void list_relink(const struct libpmix *pmix, void *list, void *item)
{
    const struct pmix_abi_links *links = list_links(pmix, item);
    list_links(pmix, links->previous)->next = item;
    list_links(pmix, links->next)->previous = item;
    ++*list_length(pmix, list);
}

static inline void list_append(const struct libpmix *pmix, void *list, void *item)
{
    void *sentinel = list_sentinel(pmix, list);
    *list_links(pmix, item) =
        (struct pmix_abi_links){sentinel, list_links(pmix, sentinel)->previous};
    list_relink(pmix, list, item);
}

/* The frameworks of PMIx and PRRTE that have yet to open. */

/*
 * The names, which PMIx owns. NULL if there is none, or if the structs are not as we expect. The
 * layout of lists must have been checked.
 */
GPtrArray *framework_components(const struct libpmix *pmix, const char *project, const char *name);

/*
 * Runs work of ours when a framework opens. Posing as one of its components would not do: a user
 * who lists that framework's components shuts all others out.
 */
struct framework_hook {
    const char *symbol; /* of the framework's struct */
    /* Takes the place of the framework's open function, and must call framework_hook_pass_on(). */
    int (*stand_in)(int flags);
    struct pmix_abi_framework_end *framework;
    int (*open)(int flags);
};

/* False if there is no such framework, or if its struct is not as we expect. */
bool framework_hook_set(struct framework_hook *hook, const struct libpmix *pmix);

/* Gives the framework its own function back, and calls it. */
int framework_hook_pass_on(struct framework_hook *hook, int flags);

/* The two lists in which PMIx keeps the values of flat files, until their variables register. */

enum value_list {
    FILE_VALUES,     /* which the environment beats */
    OVERRIDE_VALUES, /* which beat the environment */
};

/*
 * Has PMIx fill a list of our own, and looks for each field where we expect it. Returns what was
 * not found, or NULL. No list of PMIx's may be touched before this has passed.
 */
const char *value_lists_check_layout(const struct libpmix *pmix);

/* True if PMIx has found no value in any of its files. It only reads, and may come first. */
bool value_lists_are_empty(const struct libpmix *pmix);

/* Copies the setting. */
void value_lists_add(const struct libpmix *pmix, enum value_list list,
                     const struct mca_params_setting *setting);

/*
 * Removes all that was added, once it has been read: mpirun sends what is left in the lists to the
 * ranks of every host. A variable may point at an item, so none is freed.
 */
void value_lists_take_back(const struct libpmix *pmix);

/* The same for a value of PMIx's own files. */
void value_lists_remove(const struct libpmix *pmix, const char *name);

/* PMIx's list of this host's network interfaces, from which PRRTE chooses. */

/* True if an interface's name is where we expect it. The layout of lists must have been checked. */
bool interface_list_is_understood(const struct libpmix *pmix);

/* The addresses, in PMIx's order. They borrow their names, and the caller frees the rest. */
Hardware *interface_list_read(const struct libpmix *pmix);

/* Takes out the addresses that are not chosen. The result is for interface_list_restore(). */
GSList *interface_list_hide(const struct libpmix *pmix, struct device_list choice);
/* Puts them back where they were, and frees the list. */
void interface_list_restore(const struct libpmix *pmix, GSList *hidden);
