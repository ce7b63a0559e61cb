#include "opal.h"

#include <dlfcn.h>
#include <string.h>

static void *require(Opal *opal, void *library, const char *symbol)
{
    void *address = dlsym(library, symbol);
    if (!address && !opal->missing)
        opal->missing = symbol;
    return address;
}

static size_t class_size(Opal *opal, void *library, const char *symbol)
{
    const struct abi_class *class = require(opal, library, symbol);
    return class ? class->size : 0;
}

static bool measure_classes(Opal *opal, void *library)
{
    size_t object = opal->object_size = class_size(opal, library, "opal_object_t_class");
    size_t item = opal->list_item_size = class_size(opal, library, "opal_list_item_t_class");
    return class_size(opal, library, "mca_base_var_t_class") ==
               2 * object + sizeof(struct abi_var_head) + sizeof(struct abi_var_tail) &&
           class_size(opal, library, "mca_base_var_file_value_t_class") ==
               item + sizeof(struct abi_file_value) &&
           class_size(opal, library, "opal_list_t_class") == object + item + sizeof(size_t);
}

static bool find_calls_to_read(Opal *opal, void *library)
{
    struct abi_functions *call = &opal->call;
    *(void **)&call->var_register = require(opal, library, "mca_base_var_register");
    *(void **)&call->var_find_by_name = require(opal, library, "mca_base_var_find_by_name");
    *(void **)&call->var_get_value = require(opal, library, "mca_base_var_get_value");
    return !opal->missing;
}

static void find_calls_to_change(Opal *opal, void *library)
{
    struct abi_functions *call = &opal->call;
    *(void **)&call->var_register_synonym = require(opal, library, "mca_base_var_register_synonym");
    *(void **)&call->var_deregister = require(opal, library, "mca_base_var_deregister");
    *(void **)&call->var_get = require(opal, library, "mca_base_var_get");
    *(void **)&call->var_group_find = require(opal, library, "mca_base_var_group_find");
    *(void **)&call->var_group_get = require(opal, library, "mca_base_var_group_get");
    *(void **)&call->var_cache_files = require(opal, library, "mca_base_var_cache_files");
    if (!measure_classes(opal, library) && !opal->missing)
        opal->missing = "the layout of its variables";
}

/* NULL if there is no such variable. */
static const void *storage_of(const Opal *opal, const char *name, int *source)
{
    int index;
    const void *storage = NULL;
    if (opal->call.var_find_by_name(name, &index) != 0 ||
        opal->call.var_get_value(index, &storage, source, NULL) != 0)
        return NULL;
    return storage;
}

/* A component has the version of its Open MPI, and the one that has loaded us is registered. */
static char *version_of_loader(const Opal *opal, const char *component)
{
    static const char *const parts[] = {"major", "minor", "release"};
    int numbers[G_N_ELEMENTS(parts)];
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *name = g_strjoin("_", "dl", component, parts[i], "version", NULL);
        const int *number = storage_of(opal, name, NULL);
        if (!number)
            return NULL;
        numbers[i] = *number;
    }
    return g_strdup_printf("%d.%d.%d", numbers[0], numbers[1], numbers[2]);
}

static void describe_build(Opal *opal, void *library)
{
    opal->version = version_of_loader(opal, "dlopen");
    if (!opal->version)
        opal->version = version_of_loader(opal, "libltdl");
    char *const *home_components = dlsym(library, "mca_base_user_default_path");
    opal->reads_home = !home_components || *home_components;
}

/* We do not link libopen-pal: its soname differs between versions, and RTLD_LOCAL
 * hides its symbols. */
Opal *opal_attach(const void *address)
{
    Dl_info info;
    void *library = dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return NULL;
    Opal *opal = g_new0(Opal, 1);
    if (find_calls_to_read(opal, library)) {
        find_calls_to_change(opal, library);
        describe_build(opal, library);
    } else {
        g_clear_pointer(&opal, opal_free);
    }
    dlclose(library);
    return opal;
}

void opal_free(Opal *opal)
{
    if (opal)
        g_free(opal->version);
    g_free(opal);
}

const char *opal_version(const Opal *opal)
{
    return opal->version;
}

bool opal_reads_home(const Opal *opal)
{
    return opal->reads_home;
}

enum opal_source opal_source_of(const Opal *opal, const char *name)
{
    int source;
    if (!storage_of(opal, name, &source))
        return OPAL_UNREGISTERED;
    if (source == ABI_SOURCE_DEFAULT)
        return OPAL_FROM_DEFAULT;
    if (source == ABI_SOURCE_FILE)
        return OPAL_FROM_FILE;
    return source == ABI_SOURCE_ENV ? OPAL_FROM_ENVIRONMENT : OPAL_FROM_ELSEWHERE;
}

const char *opal_string(const Opal *opal, const char *name)
{
    char *const *storage = storage_of(opal, name, NULL);
    return storage ? *storage : NULL;
}

static void register_parameter(const Opal *opal, const struct opal_parameter *parameter, int type,
                               void *storage)
{
    opal->call.var_register("opal", "mca", "base", parameter->name + strlen("mca_base_"),
                            parameter->help, type, NULL, 0,
                            parameter->is_read_only ? ABI_FLAG_DEFAULT_ONLY : 0, ABI_LEVEL_2,
                            ABI_SCOPE_READONLY, storage);
}

void opal_register_string(const Opal *opal, const struct opal_parameter *parameter, char **storage)
{
    register_parameter(opal, parameter, ABI_TYPE_STRING, storage);
}

void opal_register_switch(const Opal *opal, const struct opal_parameter *parameter, bool *storage)
{
    register_parameter(opal, parameter, ABI_TYPE_BOOL, storage);
}

bool opal_var_get(const Opal *opal, int index, struct opal_var *var)
{
    void *object;
    if (index < 0 || opal->call.var_get(index, &object) != 0)
        return false;
    var->head = (struct abi_var_head *)((char *)object + opal->object_size);
    var->tail = (struct abi_var_tail *)((char *)(var->head + 1) + opal->object_size);
    return true;
}

bool opal_var_find(const Opal *opal, const char *name, struct opal_var *var)
{
    int index;
    return opal->call.var_find_by_name(name, &index) == 0 && opal_var_get(opal, index, var);
}

const struct abi_group *opal_group_get(const Opal *opal, int index)
{
    void *group;
    if (opal->call.var_group_get(index, &group) != 0)
        return NULL;
    return (const struct abi_group *)((char *)group + opal->list_item_size);
}

void opal_var_share_source(const Opal *opal, struct opal_var var)
{
    const struct abi_var_tail *tail = var.tail;
    for (size_t i = 0; i < tail->synonym_count; i++) {
        struct opal_var synonym;
        if (opal_var_get(opal, tail->synonyms[i], &synonym)) {
            synonym.tail->source = tail->source;
            synonym.tail->file_value = tail->file_value;
        }
    }
}

/* Open MPI registers a sample whose fields all differ, so two swapped fields cannot pass. */
#define SAMPLE_NAME "ini_layout"
#define SAMPLE_HELP "Shows where a variable keeps its fields"

enum {
    SAMPLE_LEVEL = 8,
    SAMPLE_SCOPE = 5,
    SAMPLE_BIND = 3,
};

static bool numbers_are_in_place(const Opal *opal, struct opal_var var, int index)
{
    const struct abi_var_head *head = var.head;
    const struct abi_var_tail *tail = var.tail;
    int source = -1;
    opal->call.var_get_value(index, NULL, &source, NULL);
    return head->index == index &&
           head->group == opal->call.var_group_find("opal", "mca", "base") &&
           head->level == SAMPLE_LEVEL && head->type == ABI_TYPE_BOOL &&
           tail->synonym_size == sizeof(int) && tail->synonym_count == 0 &&
           tail->synonym_capacity > 0 && tail->flags == (ABI_FLAG_INTERNAL | ABI_FLAG_VALID) &&
           tail->scope == SAMPLE_SCOPE && tail->source == source && tail->synonym_for == -1 &&
           tail->bind == SAMPLE_BIND;
}

static bool is_text(const char *field, const char *text)
{
    return g_strcmp0(field, text) == 0;
}

/* The numbers are where they should be, so each of these fields holds some pointer. */
static bool pointers_are_in_place(struct opal_var var, const void *storage)
{
    const struct abi_var_tail *tail = var.tail;
    return tail->storage == storage && tail->enumerator && tail->synonyms && !tail->source_file &&
           !tail->file_value && is_text(tail->description, SAMPLE_HELP) &&
           is_text(var.head->variable_name, SAMPLE_NAME) &&
           is_text(var.head->full_name, "mca_base_" SAMPLE_NAME) &&
           is_text(var.head->long_name, "opal_mca_base_" SAMPLE_NAME);
}

static bool group_is_in_place(const Opal *opal, int index)
{
    const struct abi_group *group = opal_group_get(opal, index);
    return group && group->valid && is_text(group->project, "opal") &&
           is_text(group->framework, "mca") && is_text(group->component, "base");
}

/* The sample has both an enumerator and a list of synonyms, so it takes a variable without an
 * enumerator to tell those two fields apart. */
static bool synonyms_are_in_place(const Opal *opal)
{
    struct opal_var var;
    int synonym;
    return opal_var_find(opal, "mca_base_param_files", &var) && !var.tail->enumerator &&
           (opal->call.var_find_by_name("mca_param_files", &synonym) != 0 ||
            (var.tail->synonym_count > 0 && var.tail->synonyms[0] == synonym));
}

const char *opal_check_layout(const Opal *opal)
{
    if (opal->missing)
        return opal->missing;
    bool storage = false;
    int index = opal->call.var_register("opal", "mca", "base", SAMPLE_NAME, SAMPLE_HELP,
                                        ABI_TYPE_BOOL, NULL, SAMPLE_BIND, ABI_FLAG_INTERNAL,
                                        SAMPLE_LEVEL, SAMPLE_SCOPE, &storage);
    struct opal_var var;
    bool is_known = opal_var_get(opal, index, &var) && numbers_are_in_place(opal, var, index) &&
                    pointers_are_in_place(var, &storage) &&
                    group_is_in_place(opal, var.head->group) && synonyms_are_in_place(opal);
    opal->call.var_deregister(index);
    return is_known ? NULL : "the layout of its variables";
}
