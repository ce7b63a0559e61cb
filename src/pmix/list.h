/* PMIx's linked lists. Its own functions for them are inline, and so not exported. */
#pragma once

#include "libpmix.h"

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
