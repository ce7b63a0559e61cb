/* Prints each variable's name and its name with the project, which ompi_info does not show. */
#include "plugins/ompi/abi.h"

#include <mpi.h>

#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    int (*count)(void);
    int (*get)(int, void **);
    *(void **)&count = dlsym(RTLD_DEFAULT, "mca_base_var_get_count");
    *(void **)&get = dlsym(RTLD_DEFAULT, "mca_base_var_get");
    const struct abi_class *object = dlsym(RTLD_DEFAULT, "opal_object_t_class");

    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    for (int index = 0; index < count(); index++) {
        void *variable;
        if (get(index, &variable) != 0)
            continue;
        const struct abi_var_head *head = (void *)((char *)variable + object->size);
        printf("%s %s\n", head->full_name, head->long_name);
    }
    return 0;
}
