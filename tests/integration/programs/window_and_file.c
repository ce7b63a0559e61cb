/*
 * Usage: window_and_file PATH
 * Makes Open MPI choose its components for windows and files, and says how stderr is buffered.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdio_ext.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    void *memory;
    MPI_Win window;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (MPI_Win_allocate(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window) == MPI_SUCCESS)
        MPI_Win_free(&window);

    MPI_File file;
    if (MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                      &file) != MPI_SUCCESS)
        return 1;
    MPI_File_close(&file);

    fputc('\n', stderr);
    printf("stderr is %s\n", __fpending(stderr) ? "buffered" : "written at once");
    return MPI_Finalize();
}
