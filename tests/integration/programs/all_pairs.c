/* Every rank sends every other a message that is large enough to be split over all links. */
#include <mpi.h>
#include <stdio.h>

enum {
    RANKS_MAX = 4,
    MESSAGE_BYTES = 2 << 20
};

int main(int argc, char **argv)
{
    static char sent[RANKS_MAX][MESSAGE_BYTES];
    static char received[RANKS_MAX][MESSAGE_BYTES];
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > RANKS_MAX)
        return 1;
    MPI_Alltoall(sent, MESSAGE_BYTES, MPI_BYTE, received, MESSAGE_BYTES, MPI_BYTE, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks\n", size);
    return MPI_Finalize();
}
