/* A bare MPI job with the messages of `mca-params check`. It fails if wrong data arrives. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum {
    PEERS_AT_ONCE = 4,
    BYTES_MAX = 1 << 20
};

static unsigned char sent[BYTES_MAX];
static unsigned char expected[BYTES_MAX];
static unsigned char received[PEERS_AT_ONCE][BYTES_MAX];

/* Sends to the ranks `first` and more ahead, and receives from those as far behind. */
static int count_wrong_messages(int rank, int size, int first, int bytes)
{
    MPI_Request requests[2 * PEERS_AT_ONCE];
    int peers = size - first < PEERS_AT_ONCE ? size - first : PEERS_AT_ONCE;
    for (int i = 0; i < peers; i++) {
        int from = (rank + size - first - i) % size;
        int to = (rank + first + i) % size;
        memset(received[i], 0, (size_t)bytes);
        MPI_Irecv(received[i], bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, &requests[2 * i]);
        MPI_Isend(sent, bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD, &requests[2 * i + 1]);
    }
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow the loop. */
    MPI_Waitall(2 * peers, requests, MPI_STATUSES_IGNORE);

    int wrong = 0;
    for (int i = 0; i < peers; i++)
        wrong += memcmp(received[i], expected, (size_t)bytes) != 0;
    return wrong;
}

int main(int argc, char **argv)
{
    static const int sizes[] = {8, 20 << 10, 200 << 10, BYTES_MAX};
    int rank;
    int size;
    int wrong = 0;
    for (int i = 0; i < BYTES_MAX; i++)
        sent[i] = expected[i] = (unsigned char)(1 + i % 251);

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (int first = 1; first < size; first += PEERS_AT_ONCE)
            wrong += count_wrong_messages(rank, size, first, sizes[i]);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (wrong && rank == 0)
        printf("%d messages held wrong data\n", wrong);
    MPI_Finalize();
    return wrong != 0;
}
