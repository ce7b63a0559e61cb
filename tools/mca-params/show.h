/* Declares what `show` has found for one host, and the formats that print it. */
#pragma once

#include "process/process.h"

/* One host's settings, as the formats of `show` take them. */
struct shown {
    const char *host;
    const Resolution *resolution;
    Release release;
    bool trace;
    /* Both hold struct decision, of the parameters in which an INI file has a say. */
    GPtrArray *settled;           /* those with a value, by its key */
    GPtrArray *withdrawn;         /* those that have lost theirs */
    const GPtrArray *ineffective; /* the lines that a rank gets, but only a daemon could use */
};

void show_as_text(const struct shown *shown);
void show_as_json(const struct shown *shown);

static inline const char *withdrawn_key(const struct decision *decision)
{
    return ((const struct setting *)decision->losers->pdata[0])->key;
}

/* --- The formats that other programs take values from; both name what they leave out --- */

void print_conf_line(const struct setting *setting, Release release);

/*
 * Lines that give this process's shell the environment that `exec` would make of it. The values
 * must be those against the shell's own environment. `any_rank` is as in struct export_request.
 */
void print_shell_script(const ProcessValues *values, const char *host, bool from_named_files,
                        const ProcessValues *any_rank);
