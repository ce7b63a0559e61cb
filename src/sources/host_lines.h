/* A rank and its daemon can get different sections, since a daemon has no local rank. */
#pragma once

#include "ompi/names.h"
#include "resolve.h"

#define NO_RANK_IN_DAEMONS "only mpirun and its daemons read it, and they have no local rank"

/* Facts that pass each question on, except that a daemon answers for the local rank itself. */
struct process_facts {
    Facts facts;
    Facts *known; /* borrowed; may be NULL */
    bool is_daemon;
    bool was_asked_for_rank;
};

struct process_facts process_facts(Facts *known, bool is_daemon);

/* It owns the two resolutions, and the rest borrows from them. */
struct host_lines {
    Resolution *of_rank;
    Resolution *of_daemon; /* NULL if it would be the same, or has a fault */

    /* The rank's, but with the daemon's lines for what only daemons read. */
    Resolution in_force;
    GPtrArray *ineffective; /* the rank's lines that this leaves out */
};

/* Takes the rank's facts. With `traces` its resolution has verdicts. */
struct host_lines *host_lines_resolve(const GPtrArray *files, const char *host, Facts *facts,
                                      bool traces);
/* Until this is called, all the rank's lines are in force. It needs `of_daemon`. */
void host_lines_merge(struct host_lines *lines, Release release);
void host_lines_free(struct host_lines *lines);

typedef struct host_lines HostLines;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostLines, host_lines_free)
