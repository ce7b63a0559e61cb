/* Usage: cvar NAME. Prints "HOST NAME=VALUE (MPI_T)" for an integer control variable, in any MPI.
 */
#include <mpi.h>

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char host[256] = "";
    int provided;
    int index;
    int count;
    int value;
    MPI_T_cvar_handle handle;
    gethostname(host, sizeof host - 1);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_Init(&argc, &argv);
    if (MPI_T_cvar_get_index(argv[1], &index) == MPI_SUCCESS &&
        MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) == MPI_SUCCESS) {
        MPI_T_cvar_read(handle, &value);
        MPI_T_cvar_handle_free(&handle);
        printf("%s %s=%d (MPI_T)\n", host, argv[1], value);
    }
    MPI_T_finalize();
    return MPI_Finalize();
}
