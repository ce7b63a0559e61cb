/* Finds the running PMIx's calls, variables and frameworks. */
#include "libpmix.h"

#include <dlfcn.h>
#include <stdint.h>

/* Notes the first symbol that is not there. */
struct lookup {
    void *library;
    const char *missing;
};

static void *require(struct lookup *lookup, const char *symbol)
{
    void *address = dlsym(lookup->library, symbol);
    if (!address && !lookup->missing)
        lookup->missing = symbol;
    return address;
}

static size_t class_size(struct lookup *lookup, const char *symbol)
{
    const struct pmix_abi_class *class = require(lookup, symbol);
    return class ? class->size : 0;
}

static void find_functions(struct pmix_abi_functions *call, struct lookup *lookup)
{
    *(void **)&call->get_version = require(lookup, "PMIx_Get_version");
    *(void **)&call->var_register = require(lookup, "pmix_mca_base_var_register");
    *(void **)&call->var_find_by_name = require(lookup, "pmix_mca_base_var_find_by_name");
    *(void **)&call->var_get_value = require(lookup, "pmix_mca_base_var_get_value");
    *(void **)&call->parse_paramfile = require(lookup, "pmix_mca_base_parse_paramfile");
    *(void **)&call->plugins_of =
        require(lookup, "pmix_mca_base_component_repository_get_components");
    *(void **)&call->ifbegin = require(lookup, "pmix_ifbegin");
    *(void **)&call->ifindextoname = require(lookup, "pmix_ifindextoname");
    *(void **)&call->ifisloopback = require(lookup, "pmix_ifisloopback");
    *(void **)&call->ifindextoaddr = require(lookup, "pmix_ifindextoaddr");
}

static void find_data(struct libpmix *pmix, struct lookup *lookup)
{
    pmix->object_size = class_size(lookup, "pmix_object_t_class");
    pmix->list_item_size = class_size(lookup, "pmix_list_item_t_class");
    pmix->list_class = require(lookup, "pmix_list_t_class");
    pmix->file_values = require(lookup, "pmix_mca_base_var_file_values");
    pmix->override_values = require(lookup, "pmix_mca_base_var_override_values");
    pmix->interfaces = require(lookup, "pmix_if_list");
    pmix->own_framework = require(lookup, "pmix_pif_base_framework");
    const char *const *user_folder = dlsym(lookup->library, "pmix_mca_base_user_default_path");
    pmix->reads_home = !user_folder || *user_folder;
}

static const char *attach(struct libpmix *pmix, void *library)
{
    struct lookup lookup = {library, NULL};
    pmix->library = library;
    find_functions(&pmix->call, &lookup);
    find_data(pmix, &lookup);
    /* PMIx describes itself as "OpenPMIx 5.0.8 (PMIx Standard: ...)". */
    const char *about = pmix->call.get_version ? pmix->call.get_version() : "";
    pmix->release = release_of(about + strcspn(about, "0123456789"));
    return lookup.missing;
}

const char *libpmix_attach_linked(struct libpmix *pmix)
{
    return attach(pmix, RTLD_DEFAULT);
}

/* A process may hold two PMIx libraries, and RTLD_LOCAL hides the symbols from us. */
const char *libpmix_attach(struct libpmix *pmix, const void *address)
{
    Dl_info info;
    void *library = dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return "a shared libpmix";
    const char *missing = attach(pmix, library);
    /* The handle stays valid, since that library is calling us. */
    dlclose(library);
    return missing;
}

void *libpmix_storage(const struct libpmix *pmix, const char *name)
{
    int index;
    void *storage = NULL;
    if (pmix->call.var_find_by_name(name, &index) == 0)
        pmix->call.var_get_value(index, (void *)&storage, NULL, NULL);
    return storage;
}

const char *libpmix_string(const struct libpmix *pmix, const char *name)
{
    char **storage = libpmix_storage(pmix, name);
    return storage ? *storage : NULL;
}

void libpmix_show(const struct libpmix *pmix, const char *name, const char *help, const char *text,
                  char **storage)
{
    *storage = (char *)text;
    pmix->call.var_register("pmix", "mca", "base", name, help, PMIX_ABI_TYPE_STRING,
                            (void *)storage);
}

enum {
    MOST_BYTES_BEFORE_END = 128
};

/*
 * Releases differ in what comes before the fields that we need. The framework that is loading us
 * shows where those are, since two of them are the storage of its variables. Gives 0 on a doubt.
 */
static size_t offset_of_end(const struct libpmix *pmix)
{
    const size_t selection = offsetof(struct pmix_abi_framework_end, selection);
    size_t offset =
        (uintptr_t)libpmix_storage(pmix, "pif") - selection - (uintptr_t)pmix->own_framework;
    if (offset > MOST_BYTES_BEFORE_END)
        return 0;
    const struct pmix_abi_framework_end *own = (void *)((char *)pmix->own_framework + offset);
    bool is_as_expected = libpmix_storage(pmix, "pif_base_verbose") == &own->verbose &&
                          own->users == 1 && own->open && own->close && own->static_components;
    return is_as_expected ? offset : 0;
}

static struct pmix_abi_framework_end *end_of(const struct libpmix *pmix, char *start)
{
    size_t offset = offset_of_end(pmix);
    return start && offset ? (void *)(start + offset) : NULL;
}

static bool add_built_in(GPtrArray *names, const struct libpmix *pmix,
                         const struct pmix_abi_framework_end *framework, const char *name)
{
    bool is_indirect = release_has(pmix->release, TRAIT_HAS_INDIRECT_COMPONENTS);
    for (const void *const *each = framework->static_components; each && *each; each++) {
        const struct pmix_abi_component *component =
            is_indirect ? *(const void *const *)*each : *each;
        if (strncmp(component->framework, name, sizeof component->framework) != 0)
            return false;
        g_ptr_array_add(names, (char *)component->name);
    }
    return true;
}

static bool add_plugins(GPtrArray *names, const struct libpmix *pmix, void *start, const char *name)
{
    void *list = NULL;
    pmix->call.plugins_of(start, &list);
    for (void *item = list ? list_first(pmix, list) : NULL; item;
         item = list_next(pmix, list, item)) {
        struct pmix_abi_plugin_file *file = list_payload(pmix, item);
        if (strncmp(file->framework, name, sizeof file->framework) != 0)
            return false;
        g_ptr_array_add(names, file->name);
    }
    return true;
}

GPtrArray *framework_components(const struct libpmix *pmix, const char *project, const char *name)
{
    g_autofree char *symbol = g_strconcat(project, "_", name, "_base_framework", NULL);
    void *start = dlsym(pmix->library, symbol);
    const struct pmix_abi_framework_end *framework = end_of(pmix, start);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool is_known = framework && add_built_in(names, pmix, framework, name) &&
                    add_plugins(names, pmix, start, name);
    return is_known && names->len > 0 ? g_steal_pointer(&names) : NULL;
}

bool framework_hook_set(struct framework_hook *hook, const struct libpmix *pmix)
{
    struct pmix_abi_framework_end *framework = end_of(pmix, dlsym(pmix->library, hook->symbol));
    if (!framework || !framework->open)
        return false;
    if (framework->open != hook->stand_in)
        hook->open = framework->open;
    hook->framework = framework;
    framework->open = hook->stand_in;
    return true;
}

int framework_hook_pass_on(struct framework_hook *hook, int flags)
{
    hook->framework->open = hook->open;
    return hook->open(flags);
}
