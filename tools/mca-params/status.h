/* Declares what `status` finds out about this host. Nothing in a healthy report
 * differs between hosts. */
#pragma once

#include "process/process.h"

enum problem_kind {
    PROBLEM_OPEN_MPI,
    PROBLEM_MISSING_PLUGIN,
    PROBLEM_OUTDATED_PLUGIN,
    PROBLEM_TURNED_OFF,
    PROBLEM_BAD_FILE,
    PROBLEM_UNREADABLE,
    PROBLEM_VALUE_NOT_TAKEN,
    PROBLEM_MISSING_INTERFACE,
    PROBLEM_DEAD_DEVICE,
};

struct problem {
    enum problem_kind kind;
    char *message; /* safe to print */
};

struct plugin_state {
    bool is_checked;
    char *version; /* NULL if it does not load */
};

/* It owns all of it. */
struct status {
    struct plugin_state open_mpi_plugin;
    struct plugin_state pmix_plugin;
    GPtrArray *files;
    GArray *problems;
};

/* An array for a status's problems, which owns their messages. */
GArray *problems_new(void);
/* Passes over a message that is there already. */
void status_add_problem(struct status *status, enum problem_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Runs prte_info and a real rank. */
void check_plugins(struct status *status);

/* What a process of this kind gets here. A rank is local rank 0. The caller frees the result. */
ProcessValues *values_here(const struct status *status, enum process_kind kind);
/* For a file or folder that every user's ranks must read. One that is not there passes. */
void check_access(struct status *status, const char *path);
/* Takes the INI files' winners. */
void check_interfaces(struct status *status, const Outcome *outcome);
/* Takes the winners among all of the launcher's sources. */
void check_daemon(struct status *status, const Outcome *outcome);
