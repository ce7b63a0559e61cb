/* Exports one host's settings as variables, for `exec` and `show --format env`. */
#pragma once

#include "process/process.h"
#include "process/setup.h"

/* Who gets the variables. The last two hand them on to other hosts. */
enum receiver {
    RECEIVER_RANK,
    RECEIVER_PROGRAM, /* that no launcher has started */
    RECEIVER_LAUNCHER,
    RECEIVER_SHELL,
};

struct export_request {
    const ProcessValues *values;
    const char *hosts;     /* on which the values hold, with commas */
    bool from_named_files; /* a plug-in would read other files, and cannot set the values again */
    enum receiver receiver;

    const Setup *setup;            /* that of the receiver's plug-ins */
    const ProcessValues *any_rank; /* the keys of its undecided lines are left out; may be NULL */
};

/*
 * Edits the environment so that an Open MPI finds the INI's winners, with or without the plug-in.
 * It leaves the user's variables alone, and notes its changes for a descendant to undo.
 */
void export_winners(Environment *environment, const struct export_request *request);

/* True if mpirun would carry the key to other hosts, from a variable or a user's flat file. */
bool would_reach_other_hosts(const char *key, Release release);
/* For the line of such a key: says so, and what becomes of it. */
void warn_of_launcher_line(const struct setting *line, const Setup *setup);

void warn_of_left_out(const struct setting *setting, const char *cause);
bool is_shell_name(const char *name);
