#include "framework_hook.h"

#include <dlfcn.h>
#include <stdint.h>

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

bool framework_hook_set(struct framework_hook *hook, const struct libpmix *pmix)
{
    /* PRRTE's programs link both libraries. */
    char *start = dlsym(RTLD_DEFAULT, hook->symbol);
    size_t offset = offset_of_end(pmix);
    if (!start || !offset)
        return false;
    struct pmix_abi_framework_end *framework = (void *)(start + offset);
    if (framework->users != 0 || !framework->open)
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
