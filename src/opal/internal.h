/* What the files of this folder share. Structs may be read only after opal_check_layout(). */
#pragma once

#include "abi.h"

typedef struct opal Opal;

struct opal {
    struct abi_functions call;
    const char *missing; /* the first thing that only changing values needs and that is not there */
    char *version;
    bool reads_home;
    size_t object_size;
    size_t list_item_size;
};

struct opal_var {
    struct abi_var_head *head;
    struct abi_var_tail *tail;
};

bool opal_var_get(const Opal *opal, int index, struct opal_var *var);
bool opal_var_find(const Opal *opal, const char *name, struct opal_var *var);
/* NULL if Open MPI has no such group. */
const struct abi_group *opal_group_get(const Opal *opal, int index);
/* Copies the source to the synonyms: ompi_info prints their own copy. */
void opal_var_share_source(const Opal *opal, struct opal_var var);

static inline struct abi_file_value *opal_file_value(const Opal *opal, void *item)
{
    return (struct abi_file_value *)((char *)item + opal->list_item_size);
}

static inline struct abi_links *opal_links(const Opal *opal, void *item)
{
    return (struct abi_links *)((char *)item + opal->object_size);
}
