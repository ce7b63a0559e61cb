#include "libpmix.h"

#include <dlfcn.h>
#include <string.h>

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
