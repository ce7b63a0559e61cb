/* Rank 0 sends large messages to rank 1 for about two seconds, and prints their rate in Mbps. */
#include <mpi.h>
#include <stdio.h>

enum {
    MESSAGE_BYTES = 16 << 20,
    SECONDS = 2,
    TAG_MORE = 0,
    TAG_LAST = 1,
};

static char message[MESSAGE_BYTES];

static void send_one(int tag)
{
    MPI_Send(message, MESSAGE_BYTES, MPI_BYTE, 1, tag, MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_BYTE, 1, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void send_all(void)
{
    /* The first message opens the connections. */
    send_one(TAG_MORE);
    double start = MPI_Wtime();
    int count = 0;
    for (int tag = TAG_MORE; tag != TAG_LAST; count++) {
        tag = MPI_Wtime() - start < SECONDS ? TAG_MORE : TAG_LAST;
        send_one(tag);
    }
    printf("%.0f\n", 8e-6 * MESSAGE_BYTES * count / (MPI_Wtime() - start));
}

static void receive_all(void)
{
    MPI_Status status;
    do {
        MPI_Recv(message, MESSAGE_BYTES, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        MPI_Send(NULL, 0, MPI_BYTE, 0, status.MPI_TAG, MPI_COMM_WORLD);
    } while (status.MPI_TAG != TAG_LAST);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        send_all();
    else if (rank == 1)
        receive_all();
    return MPI_Finalize();
}
