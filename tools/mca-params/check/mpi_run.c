/*
 * The MPI job of `check`. It finds libmpi's functions as it runs, and every Open MPI passes handles
 * as pointers, so one binary serves all releases.
 */
#include "check.h"
#include "cli.h"
#include "install.h"
#include "plugins/ompi/abi.h"

#include <dlfcn.h>
#include <sched.h>

enum {
    PEERS_AT_ONCE = 4,
    KIB = 1024,
    PAYLOAD_BYTES = 8 + (20 + 200 + 1024) * KIB,
    MESSAGE_COUNT = 4,
    PATIENCE_US = 200000,
};

/* One of each protocol: inline, eager, in a few fragments, and striped over all links. */
static const int message_sizes[MESSAGE_COUNT] = {8, 20 * KIB, 200 * KIB, 1024 * KIB};

static struct {
    int (*init)(int *argc, char ***argv);
    int (*set_errhandler)(void *comm, void *handler);
    int (*comm_rank)(void *comm, int *rank);
    int (*comm_size)(void *comm, int *size);
    int (*isend)(const void *from, int count, void *type, int peer, int tag, void *comm,
                 void **request);
    int (*irecv)(void *to, int count, void *type, int peer, int tag, void *comm, void **request);
    int (*testall)(int count, void **requests, int *is_done, void *statuses);
    int (*ibarrier)(void *comm, void **request);
    int (*allreduce)(const void *from, void *to, int count, void *type, void *op, void *comm);
    int (*finalize)(void);
    int (*find_parameter)(const char *name, int *index);
    void *world;
    void *byte;
    void *integer;
    void *sum;
    void *errors_return;
} mpi;

void mpi_run_prepare(struct mpi_run *run, const char *libmpi)
{
    /* Otherwise Open MPI 5 leaves a failed MPI_Init by _exit(), which nothing can catch. */
    g_setenv(MCA_ENV_PREFIX "mpi_initial_errhandler", "mpi_errors_return", TRUE);
    void *library = run->library = dlopen(libmpi, RTLD_LAZY | RTLD_GLOBAL);
    if (!library)
        die("cannot load the MPI library on %s: %s", g_get_host_name(), dlerror());
    *(void **)&mpi.init = mpi_symbol(library, "MPI_Init");
    *(void **)&mpi.set_errhandler = mpi_symbol(library, "MPI_Comm_set_errhandler");
    *(void **)&mpi.comm_rank = mpi_symbol(library, "MPI_Comm_rank");
    *(void **)&mpi.comm_size = mpi_symbol(library, "MPI_Comm_size");
    *(void **)&mpi.isend = mpi_symbol(library, "MPI_Isend");
    *(void **)&mpi.irecv = mpi_symbol(library, "MPI_Irecv");
    *(void **)&mpi.testall = mpi_symbol(library, "MPI_Testall");
    *(void **)&mpi.ibarrier = mpi_symbol(library, "MPI_Ibarrier");
    *(void **)&mpi.allreduce = mpi_symbol(library, "MPI_Allreduce");
    *(void **)&mpi.finalize = mpi_symbol(library, "MPI_Finalize");
    *(void **)&mpi.find_parameter = mpi_symbol(library, "mca_base_var_find_by_name");
    mpi.world = mpi_symbol(library, "ompi_mpi_comm_world");
    mpi.byte = mpi_symbol(library, "ompi_mpi_byte");
    mpi.integer = mpi_symbol(library, "ompi_mpi_int");
    mpi.sum = mpi_symbol(library, "ompi_mpi_op_sum");
    mpi.errors_return = mpi_symbol(library, "ompi_mpi_errors_return");
}

static bool plugin_has_registered(void)
{
    return mpi.find_parameter(INI_FILES_PARAMETER, &(int){0}) == 0;
}

bool mpi_run_has_plugin(const struct mpi_run *run)
{
    /* An MPI_Init that has not got as far as the PML tells nothing. */
    return run->stage > STAGE_INIT ? run->has_plugin
                                   : !run->library || mpi.find_parameter("pml", &(int){0}) != 0 ||
                                         plugin_has_registered();
}

bool mpi_run_has_failed(const struct mpi_run *run)
{
    bool has_failed = run->stage != STAGE_DONE || run->has_wrong_sum;
    for (guint i = 0; !has_failed && i < run->peer_count; i++)
        has_failed = run->peers[i].sent_wrong_data;
    return has_failed;
}

const char *stage_name(enum stage stage)
{
    static const char *const names[] = {"in MPI_Init", "in its messages", "in a collective",
                                        "in MPI_Finalize", "done"};
    return names[stage];
}

/* In a large job: the nearest ranks, and others at even distances. Both ends come to one answer. */
static bool meet(int rank, int other, int size)
{
    int distance = MIN(ABS(rank - other), size - ABS(rank - other));
    int stride = size / (PEERS_MAX / 2) + 1;
    return distance > 0 &&
           (size <= PEERS_MAX || distance <= PEERS_MAX / 4 || distance % stride == 0);
}

/* A pair meets in the round of the sum of its ranks, so both ends get to it together. */
static void plan_peers(struct mpi_run *run, int rank, int size)
{
    run->peers = g_new0(struct peer, PEERS_MAX + 2);
    for (int round = 0; round < size; round++) {
        int other = (round - rank + size) % size;
        if (meet(rank, other, size))
            run->peers[run->peer_count++].rank = other;
    }
}

/* What goes on with one peer. */
struct meeting {
    struct peer *peer; /* NULL while it is free */
    guint8 *received;
    void *requests[2 * MESSAGE_COUNT];
    bool has_greeted;
};

struct messages {
    struct mpi_run *run;
    int rank;
    guint8 *pattern; /* each pair sends a stretch of its own from this */
    struct meeting meetings[PEERS_MAX + 2];
};

enum {
    PATTERN_SLACK = 1 << 16
};

static const guint8 *payload(const struct messages *all, int from, int to)
{
    return all->pattern + ((guint)from * 251 + (guint)to * 7) % PATTERN_SLACK;
}

static bool post(const struct messages *all, struct meeting *meeting, int first, int end)
{
    int other = meeting->peer->rank;
    int errors = 0;
    for (int tag = 0, at = 0; tag < end; at += message_sizes[tag++]) {
        if (tag < first)
            continue;
        void **requests = meeting->requests + 2 * (size_t)(tag - first);
        errors |= mpi.irecv(meeting->received + at, message_sizes[tag], mpi.byte, other, tag,
                            mpi.world, requests);
        errors |= mpi.isend(payload(all, all->rank, other) + at, message_sizes[tag], mpi.byte,
                            other, tag, mpi.world, requests + 1);
    }
    return !errors;
}

/* The small message goes first and alone, as it opens the connection. Returns false on an error. */
static bool advance(struct messages *all, struct meeting *meeting)
{
    int is_done = 0;
    if (mpi.testall(meeting->has_greeted ? 2 * (MESSAGE_COUNT - 1) : 2, meeting->requests, &is_done,
                    NULL) != 0)
        return false;
    if (!is_done)
        return true;
    all->run->steps++;
    meeting->has_greeted = !meeting->has_greeted;
    if (meeting->has_greeted)
        return post(all, meeting, 1, MESSAGE_COUNT);
    struct peer *peer = g_steal_pointer(&meeting->peer);
    peer->sent_wrong_data =
        memcmp(meeting->received, payload(all, peer->rank, all->rank), PAYLOAD_BYTES) != 0;
    peer->is_done = true;
    return true;
}

static bool begin(const struct messages *all, struct meeting *meeting, struct peer *peer)
{
    meeting->peer = peer;
    meeting->received = meeting->received ? meeting->received : g_malloc0(PAYLOAD_BYTES);
    return post(all, meeting, 0, 1);
}

/* Ranks may share a CPU, and one that has waited for a while is in no hurry. */
static void rest(gint64 since)
{
    if (g_get_monotonic_time() - since > PATIENCE_US)
        g_usleep(1000);
    else
        sched_yield();
}

/* A peer that does not answer keeps its place, and gets company: the others must still be tried. */
static bool meet_all(struct messages *all)
{
    struct mpi_run *run = all->run;
    guint next = 0;
    guint steps = run->steps;
    guint width = MIN(PEERS_AT_ONCE, run->peer_count);
    gint64 last_step = g_get_monotonic_time();
    for (bool is_busy = true; is_busy;) {
        is_busy = false;
        for (guint i = 0; i < width; i++) {
            struct meeting *meeting = &all->meetings[i];
            if (!meeting->peer && next < run->peer_count &&
                !begin(all, meeting, &run->peers[next++]))
                return false;
            is_busy |= meeting->peer != NULL;
            if (meeting->peer && !advance(all, meeting))
                return false;
        }
        last_step = steps == run->steps ? last_step : g_get_monotonic_time();
        steps = run->steps;
        width = g_get_monotonic_time() - last_step > G_USEC_PER_SEC ? run->peer_count : width;
        rest(last_step);
    }
    return true;
}

static bool exchange_messages(struct mpi_run *run, int rank)
{
    /* Open MPI may still point into it after an error. */
    static struct messages all;
    all = (struct messages){run, rank, .pattern = g_malloc(PAYLOAD_BYTES + PATTERN_SLACK)};
    for (guint i = 0; i < PAYLOAD_BYTES + PATTERN_SLACK; i++)
        all.pattern[i] = (guint8)(i * 2654435761U >> 24);
    return meet_all(&all);
}

/* The barrier comes first, since a rank would spin in the other while its peers need the CPU. */
static bool run_collective(struct mpi_run *run, int size)
{
    void *barrier;
    int error = mpi.ibarrier(mpi.world, &barrier);
    gint64 start = g_get_monotonic_time();
    for (int is_done = 0; !error && !is_done; rest(start))
        error = mpi.testall(1, &barrier, &is_done, NULL);
    run->steps++;
    int sum = 0;
    error = error ? error : mpi.allreduce(&(int){1}, &sum, 1, mpi.integer, mpi.sum, mpi.world);
    run->has_wrong_sum = !error && sum != size;
    return !error;
}

static char *selected_pml(void *library)
{
    const struct abi_component *pml = mpi_symbol(library, "mca_pml_base_selected_component");
    return g_strndup(pml->name, sizeof pml->name);
}

void mpi_run_through(struct mpi_run *run)
{
    int rank = 0;
    int size = 1;
    if (mpi.init(NULL, NULL) != 0)
        return;
    mpi.set_errhandler(mpi.world, mpi.errors_return);
    mpi.comm_rank(mpi.world, &rank);
    mpi.comm_size(mpi.world, &size);
    watch_wait_for_others();
    run->pml = selected_pml(run->library);
    run->has_plugin = plugin_has_registered();
    plan_peers(run, rank, size);
    run->traffic = traffic_start();

    run->stage = STAGE_MESSAGES;
    if (!exchange_messages(run, rank))
        return;
    traffic_finish(run->traffic);
    run->stage = STAGE_COLLECTIVE;
    if (!run_collective(run, size))
        return;
    run->stage = STAGE_FINALIZE;
    if (mpi.finalize() == 0)
        run->stage = STAGE_DONE;
}
