#include "framework.h"

#include "list.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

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
