/*
 * Preloaded, it makes PMIx claim that its objects start with a larger base than they do. The sizes
 * still add up and PMIx works as before, but each offset that follows from them is wrong.
 */
#include <dlfcn.h>
#include <stddef.h>

struct class_description {
    const void *name_parent_and_methods[4];
    int state[2];
    const void *method_arrays[2];
    size_t size;
};

static void grow(const char *symbol)
{
    struct class_description *description = dlsym(RTLD_DEFAULT, symbol);
    if (description)
        description->size += sizeof(void *);
}

__attribute__((constructor)) static void shift_layout(void)
{
    grow("pmix_object_t_class");
#ifndef KEEP_LISTS
    grow("pmix_list_t_class");
#endif
}
