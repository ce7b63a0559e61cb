/* The running Open MPI's variable system. */
#pragma once

#include "ompi/too_early.h"
#include "opal_abi.h"

struct opal {
    struct abi_functions call;
    const int *keyval_line;
    enum ompi_series series;
    size_t object_size;
    size_t list_item_size;
};

/* Finds libopen-pal from an address in it. Returns NULL, or what it did not find as expected. */
const char *opal_attach(struct opal *opal, const void *address);

struct opal_var {
    struct abi_var_head *head;
    struct abi_var_tail *tail;
};

bool opal_var_get(const struct opal *opal, int index, struct opal_var *var);
bool opal_var_find(const struct opal *opal, const char *name, struct opal_var *var);
/* For a synonym, the variable that it stands for; else the variable itself. */
struct opal_var opal_var_original(const struct opal *opal, struct opal_var var);
/* Never NULL. */
const char *opal_var_string(struct opal_var var);
/* Copies the source to the synonyms: ompi_info prints their own copy. */
void opal_var_share_source(const struct opal *opal, struct opal_var var);
/* Lets Open MPI look the value up again, as it does at registration. False if it refuses it. */
bool opal_var_reread(const struct opal *opal, struct opal_var var);

static inline struct abi_file_value *opal_file_value(const struct opal *opal, void *item)
{
    return (struct abi_file_value *)((char *)item + opal->list_item_size);
}

static inline struct abi_links *opal_links(const struct opal *opal, void *item)
{
    return (struct abi_links *)((char *)item + opal->object_size);
}
