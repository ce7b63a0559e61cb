/*
 * The few declarations of Open MPI that the plug-in needs; most builds ship no internal headers.
 * tests/plugins/test_opal_abi.c checks them against the real ones, and opal.c against the running
 * library.
 *
 * Open MPI's objects start with a base class that is larger in debug builds. The structs here leave
 * it out, and opal.c takes its size from the running library.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

enum {
    ABI_ERR_NOT_AVAILABLE = -16,

    ABI_TYPE_UNSIGNED_INT = 1,
    ABI_TYPE_STRING = 5,
    ABI_TYPE_BOOL = 7,

    ABI_FLAG_INTERNAL = 0x1,
    ABI_FLAG_DEFAULT_ONLY = 0x2,
    ABI_FLAG_ENVIRONMENT_ONLY = 0x20,
    ABI_FLAG_DEREGISTER_WITH_GROUP = 0x40,
    ABI_FLAG_VALID = 0x10000,

    ABI_LEVEL_1 = 0,
    ABI_LEVEL_2 = 1,
    ABI_SCOPE_READONLY = 1,

    ABI_SOURCE_DEFAULT = 0,
    ABI_SOURCE_ENV = 2,
    ABI_SOURCE_FILE = 3,
};

/* mca_base_component_2_1_0_t, and the metadata that follows it in every framework. */
struct abi_component {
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
    int32_t flags;
    char reserved[28];
    uint32_t metadata[9];
};

/* opal_class_t */
struct abi_class {
    const void *name_parent_and_methods[4];
    int state[2];
    const void *method_arrays[2];
    size_t size;
};

/* opal_list_item_t, after its opal_object_t. A list's length follows its sentinel item. */
struct abi_links {
    void *next;
    void *previous;
};

/* mca_base_var_file_value_t, after its opal_list_item_t. */
struct abi_file_value {
    char *name;
    char *value;
    const char *file;
    int line;
};

/* mca_base_var_group_t, after its opal_list_item_t. */
struct abi_group {
    int index;
    bool valid;
    const char *full_name;
    const char *project;
    const char *framework;
    const char *component;
};

/* mca_base_var_t is: opal_object_t, abi_var_head, another opal_object_t, abi_var_tail. */
struct abi_var_head {
    int index;
    int group;
    int level;
    int type;
    const char *variable_name;
    const char *full_name;
    const char *long_name;
};

struct abi_var_tail {
    const int *synonyms;
    size_t synonym_size;
    size_t synonym_count;
    size_t synonym_capacity;
    int flags;
    int scope;
    int source;
    int synonym_for;
    const char *description;
    const char *source_file;
    void *enumerator;
    int bind;
    void *storage;
    void *file_value;
};

struct abi_functions {
    int (*var_register)(const char *project, const char *framework, const char *component,
                        const char *name, const char *description, int type, void *enumerator,
                        int bind, int flags, int level, int scope, void *storage);
    int (*var_register_synonym)(int original, const char *project, const char *framework,
                                const char *component, const char *name, int flags);
    int (*var_deregister)(int index);
    int (*var_find_by_name)(const char *name, int *index);
    int (*var_get)(int index, void **var);
    int (*var_get_value)(int index, const void *storage, int *source, const char **file);
    int (*var_group_find)(const char *project, const char *framework, const char *component);
    int (*var_group_get)(int index, void **group);
    int (*var_cache_files)(bool search_relative_paths);
};
