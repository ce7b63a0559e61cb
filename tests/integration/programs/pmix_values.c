/*
 * Usage: pmix_values NAME...
 * Prints "HOST NAME=VALUE (pmix)" for string parameters, as PMIx holds them in this rank.
 */
#include <mpi.h>

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int (*find)(const char *name, int *index);
    int (*get)(int index, void *storage, void *source, void *file);
    *(void **)&find = dlsym(RTLD_DEFAULT, "pmix_mca_base_var_find_by_name");
    *(void **)&get = dlsym(RTLD_DEFAULT, "pmix_mca_base_var_get_value");
    char host[256] = "";
    gethostname(host, sizeof host - 1);

    MPI_Init(&argc, &argv);
    for (char **name = argv + 1; *name; name++) {
        int index;
        char **value;
        if (find(*name, &index) == 0 && get(index, (void *)&value, NULL, NULL) == 0)
            printf("%s %s=%s (pmix)\n", host, *name, *value ? *value : "");
    }
    return MPI_Finalize();
}
