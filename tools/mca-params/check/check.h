/* What the files of `check` share. */
#pragma once

#include "host_set.h"
#include "indexes.h"
#include "process/process.h"

#include <jansson.h>
#include <stdio.h>

/* mpi_run.c: the MPI job itself, on a thread of its own that may never come back. */

/* Up to this many ranks all pairs meet. In a larger job each rank meets this many others. */
enum {
    PEERS_MAX = 128
};

enum stage {
    STAGE_INIT,
    STAGE_MESSAGES,
    STAGE_COLLECTIVE,
    STAGE_FINALIZE,
    STAGE_DONE
};

struct peer {
    int rank;
    _Atomic bool is_done;
    _Atomic bool sent_wrong_data;
};

/* Another thread may read each part once the stage says that it is there. */
struct mpi_run {
    void *library;

    _Atomic enum stage stage;
    _Atomic guint steps;           /* grows with each message */
    _Atomic bool has_ended;        /* in an error, an abort or a crash */
    _Atomic bool waits_for_others; /* in MPI_Init */
    bool is_blameless;             /* it was left waiting there, since another rank has failed */

    /* From STAGE_MESSAGES on. */
    char *pml;
    bool has_plugin;
    struct peer *peers;
    guint peer_count;

    /* From STAGE_COLLECTIVE on. */
    struct traffic *traffic;
    _Atomic bool has_wrong_sum;
};

/* Loads the library, and dies if it cannot. */
void mpi_run_prepare(struct mpi_run *run, const char *libmpi);
void mpi_run_through(struct mpi_run *run);
/* These two also serve while MPI_Init is stuck. */
bool mpi_run_has_plugin(const struct mpi_run *run);
bool mpi_run_has_failed(const struct mpi_run *run);
/* As in "in MPI_Init". */
const char *stage_name(enum stage stage);

/* traffic.c: which devices have really carried this process's messages to other hosts. */

struct traffic {
    const char *protocol; /* "TCP" or "RDMA"; NULL if neither has */
    GPtrArray *devices;   /* their names */
    Hardware *hardware;
    guint64 *packets_before; /* for each port */
};

/* It lives until the process ends. */
struct traffic *traffic_start(void);
void traffic_finish(struct traffic *traffic);

/* watch.c: keeps this process alive and its output clean, whatever Open MPI does. */

/* From now on, what libraries print is kept back. Returns the real standard output. */
FILE *watch_capture_output(void);
/* The start of what was kept back, as one line. The caller frees it. */
char *watch_captured_text(void);

enum watch_event {
    RUN_WAITS_FOR_OTHERS,
    RUN_IS_OVER /* it is done, has ended, or is stuck */
};

/* Starts the run on its own thread. It counts as stuck after that long without a step. */
void watch_start(struct mpi_run *run, guint seconds, bool shows_progress);
/* Lets the run go on until the next event. */
enum watch_event watch_next_event(void);

/* For the run's threads. Without a run they do nothing. */
void watch_end_run(void);
/* In MPI_Init and at its end, returns only once all ranks have come as far. */
void watch_wait_for_others(void);

/* Gives a run that is past its messages a moment more, since its peers have just finished. */
void watch_last_steps(const struct mpi_run *run);
/* Says on the terminal, if there is one, what goes on. An empty text clears the line. */
void watch_show(const char *text);

/* diagnosis.c: the faults and notes of the whole job, with hosts folded. */

enum weight {
    WEIGHT_NOTE,
    WEIGHT_SUSPECT, /* a fault if the job has failed, and else a note */
    WEIGHT_FAULT,
    WEIGHT_CAUSE, /* a fault that explains why a job has failed */
};

struct diagnosis {
    HostSet *hosts;
    GPtrArray *ranks; /* each one's record */
    GArray *host_of_rank;
    bool has_failed;
    bool has_cause;
    json_t *faults;
    json_t *notes;
};

/* Takes each rank's record as text (GBytes). It lives until the process ends. */
struct diagnosis *diagnosis_new(const GPtrArray *records);
void diagnosis_add(struct diagnosis *diagnosis, enum weight weight, const char *kind,
                   const char *hosts, const char *format, ...) G_GNUC_PRINTF(5, 6);
/* Folds the hosts of the ranks in an index list. The caller frees the text. */
char *diagnosis_fold(const struct diagnosis *diagnosis, const GArray *ranks);
/* Groups the ranks by a text of their records, and leaves out those that lack it. */
struct text_groups diagnosis_group(const struct diagnosis *diagnosis, const char *field);
/* A text of a rank's record, or NULL. */
const char *diagnosis_text(const struct diagnosis *diagnosis, guint rank, const char *field);
void diagnosis_print(const struct diagnosis *diagnosis, FILE *output, bool as_json);

/* rank_record.c: all that one rank knows, for rank 0 to compare. */

struct rank_state {
    const GPtrArray *files;
    const ProcessValues *values;
    const struct mpi_run *run;
};

/* The interfaces (struct device) over which the rank's messages go by TCP. The caller frees the
 * array. */
GPtrArray *rank_tcp_interfaces(const struct rank_state *rank);
/* A JSON object as text, which the caller frees. */
char *rank_record(const struct rank_state *rank);

/* causes.c: what only a comparison of the ranks shows. */

void find_differences(struct diagnosis *diagnosis);
/* For a failed job that has no cause yet. */
void explain_failure(struct diagnosis *diagnosis);
