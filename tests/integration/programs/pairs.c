/*
 * Usage: pairs [VARIABLE [send]]
 * For two hosts with equally many ranks, and any MPI. Each rank prints its host, its place on that
 * host, the size of the job and the environment variable. With "send", the Nth rank of the first
 * host sends 2^N messages to the Nth of the second, so a link's bytes tell which ranks used it.
 */
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char message[4 << 20];
    char host[256] = "";
    int rank;
    int size;
    gethostname(host, sizeof host - 1);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int half = size > 1 ? size / 2 : 1;
    int place = rank % half;
    const char *value = argc > 1 ? getenv(argv[1]) : NULL;
    char line[1024];
    int length =
        snprintf(line, sizeof line, "%s %d of %d %s\n", host, place, size, value ? value : "unset");
    if (write(STDOUT_FILENO, line, (size_t)length) != length)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);

    for (int i = 0; argc > 2 && i < 1 << place; i++) {
        if (rank < half)
            MPI_Send(message, sizeof message, MPI_CHAR, rank + half, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(message, sizeof message, MPI_CHAR, rank - half, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
