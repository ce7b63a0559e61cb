/*
 * Usage: pmix_user LIBPMIX
 * A PMIx server that is no part of Open MPI, as slurmstepd is. Prints its `gds` and environment.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!library)
        return EXIT_FAILURE;
    int (*start)(void *module, void *info, size_t count);
    int (*finish)(void);
    int (*find)(const char *name, int *index);
    int (*get)(int index, void *storage, void *source, void *file);
    *(void **)&start = dlsym(library, "PMIx_server_init");
    *(void **)&finish = dlsym(library, "PMIx_server_finalize");
    *(void **)&find = dlsym(library, "pmix_mca_base_var_find_by_name");
    *(void **)&get = dlsym(library, "pmix_mca_base_var_get_value");

    static void *no_callbacks[64];
    int index;
    char **gds;
    if (start((void *)no_callbacks, NULL, 0) != 0 || find("gds", &index) != 0 ||
        get(index, (void *)&gds, NULL, NULL) != 0)
        return EXIT_FAILURE;
    printf("gds=%s\n", *gds ? *gds : "");
    for (char **entry = environ; *entry; entry++)
        puts(*entry);
    return finish();
}
