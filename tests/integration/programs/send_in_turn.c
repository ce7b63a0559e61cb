/*
 * Each rank in turn sends a message to a rank of another host, which checks it. The sender prints
 * where it may run, and how many packets each RDMA card of its host sent in that time.
 */
#include <glob.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CARDS_MAX = 8,
    RANKS_MAX = 8,
    NAME_BYTES = 64,
    LINE_BYTES = 1024,
    MESSAGE_BYTES = 1 << 20
};

#define CARDS "/sys/class/infiniband/"

static unsigned char message[MESSAGE_BYTES];

static void require(int condition, const char *fault)
{
    if (!condition) {
        fprintf(stderr, "send_in_turn: %s\n", fault);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static long read_counter(const char *path)
{
    char text[NAME_BYTES] = "";
    FILE *file = fopen(path, "r");
    require(file && fgets(text, sizeof text, file), "cannot read a counter");
    if (file)
        fclose(file);
    return strtol(text, NULL, 10);
}

static unsigned char byte_at(int sender, int place)
{
    return (unsigned char)(sender + place % 251);
}

static void send_to(int receiver, int rank, const char *host)
{
    glob_t counters;
    long before[CARDS_MAX];
    glob(CARDS "*/ports/1/hw_counters/sent_pkts", 0, NULL, &counters);
    size_t count = counters.gl_pathc < CARDS_MAX ? counters.gl_pathc : CARDS_MAX;
    for (int i = 0; i < MESSAGE_BYTES; i++)
        message[i] = byte_at(rank, i);

    for (size_t i = 0; i < count; i++)
        before[i] = read_counter(counters.gl_pathv[i]);
    MPI_Send(message, MESSAGE_BYTES, MPI_BYTE, receiver, 0, MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_BYTE, receiver, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("rank=%d host=%s cpus=", rank, host);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus))
            printf("%d,", cpu);
    for (size_t i = 0; i < count; i++) {
        const char *card = counters.gl_pathv[i] + strlen(CARDS);
        long sent = read_counter(counters.gl_pathv[i]) - before[i];
        printf(" %.*s=%ld", (int)strcspn(card, "/"), card, sent);
    }
    printf("\n");
    globfree(&counters);
}

static void receive_from(int sender)
{
    MPI_Recv(message, MESSAGE_BYTES, MPI_BYTE, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < MESSAGE_BYTES; i++)
        require(message[i] == byte_at(sender, i), "wrong data");
    MPI_Send(NULL, 0, MPI_BYTE, sender, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static char line[LINE_BYTES];
    static char hosts[RANKS_MAX][NAME_BYTES];
    char host[NAME_BYTES] = "";
    int rank;
    int size;
    setvbuf(stdout, line, _IOLBF, sizeof line);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    require(size <= RANKS_MAX, "too many ranks");
    gethostname(host, sizeof host - 1);
    MPI_Allgather(host, NAME_BYTES, MPI_CHAR, hosts, NAME_BYTES, MPI_CHAR, MPI_COMM_WORLD);

    for (int sender = 0; sender < size; sender++) {
        int receiver = 0;
        while (receiver < size && strcmp(hosts[receiver], hosts[sender]) == 0)
            receiver++;
        require(receiver < size, "the job needs two hosts");
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == sender)
            send_to(receiver, rank, host);
        else if (rank == receiver)
            receive_from(sender);
    }
    return MPI_Finalize();
}
