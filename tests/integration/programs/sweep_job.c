/*
 * Usage: sweep_job FOLDER
 * Goes once through each part of MPI, and checks the data. Each rank notes every step in
 * FOLDER/steps, which tells a slow job from a stuck one. It needs an even number of ranks.
 * JOB_WITHOUT_INTERCOMM and JOB_WITHOUT_VIEW leave out steps that some components cannot do.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_RANKS = 8,
    LARGE = 150000, /* ints; past every limit at which a protocol changes */
};

static int sent[LARGE * MOST_RANKS], received[LARGE * MOST_RANKS];
static int steps_file;
static const char *current_step = "init";
static unsigned idle_turns;

static MPI_Comm comm;
static int rank, size;

/* Replaces the C library's, so that waiting ranks leave a busy machine to those that have work. */
int sched_yield(void)
{
    return nanosleep(&(struct timespec){0, ++idle_turns < 500 ? 50000 : 5000000}, NULL);
}

static void step(const char *name)
{
    current_step = name;
    idle_turns = 0;
    dprintf(steps_file, "%s\n", name);
}

static int *filled(int first, int count)
{
    for (int i = 0; i < count; i++) {
        sent[i] = first + i;
        received[i] = -1;
    }
    return sent;
}

static void expect(const int *data, int count, int first, int stride)
{
    for (int i = 0; i < count; i++) {
        if (data[i] != first + i * stride) {
            fprintf(stderr, "wrong data in %s\n", current_step);
            _exit(1);
        }
    }
}

static void point_to_point(int count)
{
    step("sendrecv");
    for (int shift = 0; shift < size; shift++) {
        int from = (rank + size - shift) % size;
        MPI_Sendrecv(filled(rank, count), count, MPI_INT, (rank + shift) % size, 0, received, count,
                     MPI_INT, from, 0, comm, MPI_STATUS_IGNORE);
        expect(received, count, from, 1);
    }

    step("ssend");
    int peer = size - 1 - rank;
    MPI_Datatype every_other;
    MPI_Type_vector(count, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Request request;
    MPI_Issend(filled(rank, 2 * count), 1, every_other, peer, 1, comm, &request);
    MPI_Recv(received, count, MPI_INT, MPI_ANY_SOURCE, 1, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&every_other);
    expect(received, count, peer, 2);
}

/* Calls a collective in its blocking form or, if there is a request, in the other. */
#define COLLECTIVE(name, ...)                                                                      \
    (step(request ? "i" #name : #name),                                                            \
     request ? (MPI_I##name(__VA_ARGS__, comm, request), MPI_Wait(request, MPI_STATUS_IGNORE))     \
             : blocking_##name(__VA_ARGS__, comm))
#define blocking_allgather MPI_Allgather
#define blocking_allgatherv MPI_Allgatherv
#define blocking_allreduce MPI_Allreduce
#define blocking_alltoall MPI_Alltoall
#define blocking_alltoallv MPI_Alltoallv
#define blocking_bcast MPI_Bcast
#define blocking_exscan MPI_Exscan
#define blocking_gather MPI_Gather
#define blocking_reduce MPI_Reduce
#define blocking_reduce_scatter MPI_Reduce_scatter
#define blocking_reduce_scatter_block MPI_Reduce_scatter_block
#define blocking_scan MPI_Scan
#define blocking_scatter MPI_Scatter

static int sum_below(int number)
{
    return number * (number - 1) / 2;
}

static void rooted_collectives(int count, MPI_Request *request)
{
    COLLECTIVE(bcast, filled(rank, count), count, MPI_INT, 0);
    expect(sent, count, 0, 1);
    COLLECTIVE(reduce, filled(rank, count), received, count, MPI_INT, MPI_SUM, 0);
    expect(received, rank ? 0 : count, sum_below(size), size);
    COLLECTIVE(gather, filled(rank * count, count), count, MPI_INT, received, count, MPI_INT, 0);
    expect(received, rank ? 0 : size * count, 0, 1);
    COLLECTIVE(scatter, filled(0, size * count), count, MPI_INT, received, count, MPI_INT, 0);
    expect(received, count, rank * count, 1);
}

static void reductions(int count, const int *counts, MPI_Request *request)
{
    COLLECTIVE(allreduce, filled(rank, count), received, count, MPI_INT, MPI_SUM);
    expect(received, count, sum_below(size), size);
    COLLECTIVE(scan, filled(rank, count), received, count, MPI_INT, MPI_SUM);
    expect(received, count, sum_below(rank + 1), rank + 1);
    COLLECTIVE(exscan, filled(rank, count), received, count, MPI_INT, MPI_SUM);
    expect(received, rank ? count : 0, sum_below(rank), rank);
    COLLECTIVE(reduce_scatter, filled(0, size * count), received, counts, MPI_INT, MPI_SUM);
    expect(received, count, size * rank * count, size);
    COLLECTIVE(reduce_scatter_block, filled(0, size * count), received, count, MPI_INT, MPI_SUM);
    expect(received, count, size * rank * count, size);
}

static void exchanges(int count, const int *counts, const int *offsets, MPI_Request *request)
{
    COLLECTIVE(allgather, filled(rank * count, count), count, MPI_INT, received, count, MPI_INT);
    expect(received, size * count, 0, 1);
    COLLECTIVE(allgatherv, filled(rank * count, count), count, MPI_INT, received, counts, offsets,
               MPI_INT);
    expect(received, size * count, 0, 1);
    COLLECTIVE(alltoall, filled(rank, size * count), count, MPI_INT, received, count, MPI_INT);
    for (int from = 0; from < size; from++)
        expect(received + offsets[from], count, from + rank * count, 1);
    COLLECTIVE(alltoallv, filled(rank, size * count), counts, offsets, MPI_INT, received, counts,
               offsets, MPI_INT);
    for (int from = 0; from < size; from++)
        expect(received + offsets[from], count, from + rank * count, 1);
}

static void collectives(int count, MPI_Request *request)
{
    int counts[MOST_RANKS], offsets[MOST_RANKS];
    for (int i = 0; i < MOST_RANKS; i++) {
        counts[i] = count;
        offsets[i] = i * count;
    }
    step("barrier");
    MPI_Barrier(comm);
    rooted_collectives(count, request);
    reductions(count, counts, request);
    exchanges(count, counts, offsets, request);
}

static void inter_communicator(void)
{
    step("intercomm");
    MPI_Comm half, between;
    MPI_Comm_split(comm, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, comm, 1 - rank % 2, 2, &between);
    MPI_Allreduce(filled(1, 1), received, 1, MPI_INT, MPI_SUM, between);
    expect(received, 1, size / 2, 0);
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
}

static void topology(void)
{
    step("graph");
    MPI_Comm ring;
    MPI_Dist_graph_create(comm, 1, &rank, &(int){1}, &(int){(rank + 1) % size}, &(int){1},
                          MPI_INFO_NULL, 1, &ring);
    MPI_Comm_free(&ring);
}

static void one_sided(int count)
{
    step("window");
    int *memory, peer = size - 1 - rank;
    MPI_Win window;
    MPI_Win_allocate((MPI_Aint)sizeof(int) * count, sizeof(int), MPI_INFO_NULL, comm, &memory,
                     &window);
    step("fence");
    MPI_Win_fence(0, window);
    filled(rank, count);
    /* Small pieces first, since some components gather those into one message. */
    int done = 0;
    for (; done < count / 10; done += 10)
        MPI_Put(sent + done, 10, MPI_INT, peer, done, 10, MPI_INT, window);
    MPI_Put(sent + done, count - done, MPI_INT, peer, done, count - done, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    expect(memory, count, peer, 1);
    MPI_Barrier(comm);

    step("lock");
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
    MPI_Accumulate(sent, count, MPI_INT, peer, 0, count, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(peer, window);
    MPI_Win_lock_all(0, window);
    MPI_Get(received, count, MPI_INT, peer, 0, count, MPI_INT, window);
    MPI_Win_unlock_all(window);
    expect(received, count, 2 * rank, 2);
    MPI_Win_free(&window);
}

static void collective_io(MPI_File file)
{
    enum {
        BLOCK = 1000,
        COUNT = 20 * BLOCK
    };
    step("write_all");
    MPI_Datatype blocks;
    MPI_Type_vector(COUNT / BLOCK, BLOCK, size * BLOCK, MPI_INT, &blocks);
    MPI_Type_commit(&blocks);
    MPI_File_set_view(file, (MPI_Offset)sizeof(int) * rank * BLOCK, MPI_INT, blocks, "native",
                      MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, filled(rank, COUNT), COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(comm);
    step("read_all");
    MPI_File_read_at_all(file, 0, received, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    expect(received, COUNT, rank, 1);
    MPI_Type_free(&blocks);
}

static void shared_pointer_io(MPI_File file)
{
    step("write_ordered");
    MPI_File_write_ordered(file, filled(rank, 1), 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    step("write_shared");
    MPI_File_write_shared(file, sent, 1, MPI_INT, MPI_STATUS_IGNORE);
}

static void with_file(const char *name, int mode, void (*work)(MPI_File))
{
    step("file_open");
    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(comm, name, MPI_MODE_CREATE | mode, MPI_INFO_NULL, &file);
    work(file);
    step("file_close");
    MPI_File_close(&file);
}

static void everything(MPI_Comm communicator, const char *strided_file, const char *shared_file)
{
    comm = communicator;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    for (int count = LARGE; count; count /= 5)
        point_to_point(count);
    MPI_Request request;
    collectives(8, NULL);
    collectives(40000, NULL);
    collectives(20000, &request);
    if (!getenv("JOB_WITHOUT_INTERCOMM"))
        inter_communicator();
    topology();
    one_sided(1);
    one_sided(20000);
    if (!getenv("JOB_WITHOUT_VIEW"))
        with_file(strided_file, MPI_MODE_RDWR, collective_io);
    with_file(shared_file, MPI_MODE_WRONLY, shared_pointer_io);
}

int main(int argc, char **argv)
{
    if (argc != 2 || chdir(argv[1]) != 0)
        return 2;
    steps_file = open("steps", O_WRONLY | O_APPEND | O_CREAT, 0600);
    step("init");
    MPI_Init(&argc, &argv);
    everything(MPI_COMM_WORLD, "strided", "shared");

    /* In the opposite order, each host plays the other's part. */
    step("split");
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    everything(reversed, "strided2", "shared2");
    MPI_Comm_free(&reversed);

    step("finalize");
    MPI_Finalize();
    step("done");
    return 0;
}
