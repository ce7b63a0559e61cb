/* The verbs. Each has a file of its name, returns the exit status, and dies on trouble. */
#pragma once

#include "host/given.h"
#include "inventory.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CONF,
    FORMAT_ENV,
};

struct options {
    GPtrArray *files;            /* from --file */
    HostSet *hosts;              /* or NULL */
    Given *given;                /* or NULL */
    struct inventory *inventory; /* or NULL */
    enum format format;
    bool trace;
    guint timeout; /* or 0 */
    char **operands;
    int operand_count;
};

/* True if a plug-in could not come to the same values by itself. */
static inline bool options_choose_values(const struct options *options)
{
    return options->files->len > 0 || options->given;
}

int verb_show(const struct options *options);
int verb_show_cluster(const struct options *options);
int verb_diff(const struct options *options);
int verb_import(const struct options *options);
int verb_exec(const struct options *options);
int verb_facts(const struct options *options);
int verb_status(const struct options *options);
int verb_measure(const struct options *options);
int verb_check(const struct options *options);

/* The rank that `status` starts. It is not for users. */
#define RANK_VERB "status-rank"
int verb_be_rank(const struct options *options);
