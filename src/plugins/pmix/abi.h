/*
 * The few declarations of PMIx that the plug-in needs; most builds ship no internal headers.
 *
 * PMIx's objects start with a base class whose size differs between builds. The structs here leave
 * it out, and libpmix.c takes its size from the running library.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

enum {
    PMIX_ABI_NOT_AVAILABLE = -64,
    PMIX_ABI_TYPE_STRING = 5,
};

/* pmix_mca_base_component_2_1_0_t */
struct pmix_abi_component {
    int mca_version[3];
    char project[16];
    int project_version[3];
    char framework[32];
    int framework_version[3];
    char name[64];
    int version[3];
    int (*open)(void);
    int (*close)(void);
    void (*query)(void);
    int (*register_params)(void);
    char reserved[32];
};

/* pmix_mca_base_framework_t, from its open function on, as far as we need it. */
struct pmix_abi_framework_end {
    int (*open)(int flags);
    int (*close)(void);
    int flags;
    int users;
    const void *const *static_components; /* see TRAIT_HAS_INDIRECT_COMPONENTS */
    char *selection;
    int verbose;
};

/* pmix_class_t */
struct pmix_abi_class {
    const char *name;
    const struct pmix_abi_class *parent;
    void (*construct)(void *object);
    void (*destruct)(void *object);
    int state[2];
    const void *method_arrays[2];
    size_t size;
};

/* pmix_list_item_t, after its pmix_object_t. A list is an object, a sentinel item and a length. */
struct pmix_abi_links {
    void *next;
    void *previous;
};

/* pmix_mca_base_var_file_value_t, after its pmix_list_item_t. */
struct pmix_abi_file_value {
    char *name;
    char *value;
    const char *file;
    int line;
};

/* pmix_mca_base_component_repository_item_t, after its pmix_list_item_t, as far as we need it. */
struct pmix_abi_plugin_file {
    char *project;
    char framework[32];
    char name[64];
};

struct pmix_abi_functions {
    const char *(*get_version)(void);
    int (*var_register)(const char *project, const char *framework, const char *component,
                        const char *name, const char *description, int type, void *storage);
    int (*var_find_by_name)(const char *name, int *index);
    int (*var_get_value)(int index, void *storage, void *source, const char **source_file);
    int (*parse_paramfile)(const char *path, void *list);
    int (*plugins_of)(void *framework, void **list);
    int (*ifbegin)(void);
    int (*ifindextoname)(int index, char *name, int size);
    bool (*ifisloopback)(int index);
    int (*ifindextoaddr)(int index, void *address, unsigned size);
};
