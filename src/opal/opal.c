#include "opal.h"

#include "internal.h"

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

/* We do not link it: the soname differs between versions, and RTLD_LOCAL hides its symbols. */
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
