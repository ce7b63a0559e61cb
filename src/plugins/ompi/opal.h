/* Reaches the running Open MPI's variable system. This folder is the only code that sees its
 * structs. The calls up to opal_check_layout() need none of them, and work on any layout. */
#pragma once

#include "abi.h"

#include <glib.h>

struct opal;

/* Finds libopen-pal from an address in it. NULL if even the calls to read a
 * variable are missing. */
struct opal *opal_attach(const void *address);
void opal_free(struct opal *opal);

/* "5.0.11", or NULL if Open MPI does not tell. It belongs to the object. */
const char *opal_version(const struct opal *opal);
/* False for a build with --disable-per-user-config-files. */
bool opal_reads_home(const struct opal *opal);

enum opal_source {
    OPAL_UNREGISTERED,
    OPAL_FROM_DEFAULT,
    OPAL_FROM_FILE,
    OPAL_FROM_ENVIRONMENT,
    OPAL_FROM_ELSEWHERE, /* the override file, or a call */
};

enum opal_source opal_source_of(const struct opal *opal, const char *name);
/* The value of a string variable, which belongs to Open MPI. NULL if it has none. */
const char *opal_string(const struct opal *opal, const char *name);

/* One of the plug-in's own parameters. */
struct opal_parameter {
    const char *name; /* with "mca_base_" */
    const char *help;
    bool is_read_only;
};

/*
 * The storage holds the default, and must last until Open MPI finalises. A string is then a copy,
 * which Open MPI releases with free().
 */
void opal_register_string(const struct opal *opal, const struct opal_parameter *parameter,
                          char **storage);
void opal_register_switch(const struct opal *opal, const struct opal_parameter *parameter,
                          bool *storage);

typedef struct opal Opal;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opal, opal_free)

/* Proves that Open MPI's structs are the ones that abi.h declares. Returns NULL, or what was not as
 * expected. No code may read or write those structs until this has returned NULL. */
const char *opal_check_layout(const Opal *opal);

/* --- Open MPI's structs, for use after opal_check_layout() --- */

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
