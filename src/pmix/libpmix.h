/* The PMIx library that has loaded the plug-in, and its variables. PRRTE's are among them. */
#pragma once

#include "abi.h"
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
