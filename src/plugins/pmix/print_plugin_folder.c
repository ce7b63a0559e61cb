/* Meson runs this to ask a libpmix for its folder of plug-ins, which need not be beside it. */
#include <dlfcn.h>
#include <stdio.h>

#ifndef LIBPMIX
#define LIBPMIX "libpmix.so.2"
#endif

int main(void)
{
    void *library = dlopen(LIBPMIX, RTLD_LAZY | RTLD_GLOBAL);
    int (*start)(void *info, size_t info_count, char *further_folder);
    *(void **)&start = library ? dlsym(library, "pmix_init_util") : NULL;
    char **folder = library ? dlsym(library, "pmix_mca_base_system_default_path") : NULL;
    return !start || !folder || start(NULL, 0, NULL) != 0 || puts(*folder) < 0;
}
