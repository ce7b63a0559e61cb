/* The two lists in which PMIx keeps the values of flat files, until their variables register. */
#pragma once

#include "libpmix.h"

#include <mca-params/mca-params.h>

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
