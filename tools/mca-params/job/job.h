/* What `measure` and `check` share that does I/O: the processes of one run, and their sockets. */
#pragma once

#include "ompi/values.h"
#include "precedence/levels.h"
#include "survey.h"

enum {
    /* A peer that says nothing for this long is taken for dead. */
    SILENCE_MS = 4000
};

/* interfaces.c: this host's interfaces and routes, as Open MPI's TCP BTL will find them. */

/* Returns each interface (struct interface) but loopback, without port or tokens. Dies on trouble.
 */
GArray *interfaces_of_this_host(void);

/* Why packets from the interface's address to another would not leave through it, if so. */
enum fault interface_route_fault(const struct interface *interface, guint32 destination);

/* launcher.c: the job's processes find each other through their launcher. Only this loads libpmix.
 */

struct place_in_job {
    guint rank;
    guint size;
};

/* The library that holds this function, which may be NULL, stays until the process ends. */
void keep_library_loaded(const void *function);
/* A function of the PMIx that Open MPI has loaded, or else of libpmix. Dies if there is none. */
void *launcher_pmix_function(const char *name);
/* Dies if no launcher started this process. */
void launcher_require(const char *verb);
/* The status is the one to end with if the launcher fails. */
struct place_in_job launcher_join(int trouble);

/*
 * Every process gives a message and gets all of them (GBytes), by rank. The caller frees the array.
 * Returns NULL if that does not happen within the limit, or the launcher says that it cannot.
 */
GPtrArray *launcher_exchange(const void *message, size_t size, guint limit_seconds, GError **error);

/* These fail as an exchange does. In the first, only rank 0 gets any messages. */
GPtrArray *launcher_gather(const void *message, size_t size, guint limit_seconds, GError **error);

bool launcher_leave(guint limit_seconds, GError **error);

/* Ends every process of the job, even one that has stopped. */
_Noreturn void launcher_abort(void);

/* wire.c: answers the other processes' calls, on a thread of its own. Strangers are told nothing.
 */

typedef struct listener Listener;

/* Listens on each sound interface (struct interface), and fills in its port and tokens. */
Listener *listener_start(GArray *interfaces, struct port_range ports);
/* Closes every port, and frees the listener. */
void listener_stop(Listener *listener);

enum packet_size {
    SMALL_PACKETS,
    FULL_PACKETS
};

/* Tries all the calls (struct trial) side by side, and fills in their faults. */
void calls_probe(const Survey *survey, GArray *probes, enum packet_size size);

/* Measures latency, and then bandwidth each way in turn. */
struct trial calls_measure(const Survey *survey, guint from, guint to);

/* job.c: the steps that all processes take together. If one is lost, each says which and ends the
 * job. */

struct job {
    struct place_in_job place;
    Listener *listener;
    Survey *survey;
    guint host;           /* this process's own */
    bool acts_for_host;   /* of a host's processes, only one listens and calls */
    bool has_failed_rank; /* by what the processes said to job_survey() */
};

static inline bool job_speaks(const struct job *job)
{
    return job->place.rank == 0;
}

void job_join(struct job *job, int trouble);
/* Waits for all processes, and returns whether each has said yes. */
bool job_vote(const struct job *job, bool says_yes, guint seconds);
/*
 * Announces the interfaces (struct interface), and learns the others'. It listens on the ports of
 * the TCP BTL by these values, which may be NULL.
 */
void job_survey(struct job *job, GArray *interfaces, const Outcome *outcome, bool has_failed);

/* Makes the calls that the host's process has planned. Returns those of all hosts. */
GArray *job_probe(struct job *job, GArray *(*plan)(const Survey *survey, guint host));
/* The same with full-size packets, but only the failures come back that the filter, if any, leaves.
 */
GArray *job_find_failures(struct job *job, GArray *(*plan)(const Survey *survey, guint host),
                          void (*filter)(const Survey *survey, GArray *calls));

/*
 * Gives the network's links their figures, and appends the trials. A member's merit is its rate or
 * grows with it, and decides with whom it is tried next, and whether.
 */
struct measuring {
    double (*merit)(const Survey *survey, const GArray *network, guint member);
    bool (*needs_round)(const double *merits, guint count, guint round);
};
void job_measure(struct job *job, const GArray *network, struct measuring how, GArray *trials);

/* Rank 0 gets each process's message (GBytes), and the others none. */
GPtrArray *job_gather(const struct job *job, const char *text);

/* Stops listening and leaves the launcher. The survey stays, for the caller to free. */
void job_finish(struct job *job);
/* For trouble that every process sees alike. */
_Noreturn void job_fail(struct job *job, const char *message);
