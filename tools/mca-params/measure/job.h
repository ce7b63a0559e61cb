/* The part of `measure` that does I/O: the processes of one run, and their sockets. */
#pragma once

#include "survey.h"

enum {
    /* A peer that says nothing for this long is taken for dead. */
    SILENCE_MS = 4000
};

/* This host's interfaces and routes, as Open MPI's TCP BTL will find them. */

/* Returns each interface (struct interface) but loopback, without port or tokens. Dies on trouble.
 */
GArray *interfaces_of_this_host(void);

/* Why packets from the interface's address to another would not leave through it, if so. */
enum fault interface_route_fault(const struct interface *interface, guint32 destination);

/* The job's processes find each other through their launcher. Only this loads libpmix. */

struct place_in_job {
    guint rank;
    guint size;
};

/* Dies if no launcher started this process. */
struct place_in_job launcher_join(void);

/*
 * Every process gives a message and gets all of them (GBytes), by rank. The caller frees the array.
 * Returns NULL if that does not happen within the limit, or the launcher says that it cannot.
 */
GPtrArray *launcher_exchange(const void *message, size_t size, guint limit_seconds, GError **error);

/* All leave together. This fails as an exchange does. */
bool launcher_leave(guint limit_seconds, GError **error);

/* Ends every process of the job, even one that has stopped. */
_Noreturn void launcher_abort(void);

/* Answers the other processes' calls, on a thread of its own. Strangers are told nothing. */

typedef struct listener Listener;

/* Listens on each sound interface (struct interface), and fills in its port and tokens. */
Listener *listener_start(GArray *interfaces);
/* Closes every port, and frees the listener. */
void listener_stop(Listener *listener);

/* Calls from this host's links to those that other processes announced. */

/* Tries all the calls (struct trial) side by side, and fills in their faults. */
void calls_probe(const Survey *survey, GArray *probes);

/* Measures latency, and then bandwidth each way in turn. */
struct trial calls_measure(const Survey *survey, guint from, guint to);
