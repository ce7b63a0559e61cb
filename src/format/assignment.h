/* One "key = value": what its key names, and the settings that it stands for. */
#pragma once

#include "base/diagnostics.h"

#define ENV_KEY_PREFIX "env."
#define MCA_ENV_PREFIX "OMPI_MCA_"

/* Returns the canonical key, or NULL after reporting why the text is none. */
char *param_key_parse(struct span text, Diagnostics *diagnostics);

/* NAME for "env.NAME", else NULL. */
const char *param_key_env_name(const char *key);

/* True if the value lists interfaces, devices or components, whose names hold no blanks. */
bool param_key_takes_names(const char *key);

/* A key of the shape <framework>_<component>_bandwidth[_<interface>], or the same with latency. */
struct link_key {
    enum mca_params_quantity quantity;
    struct span framework;
    struct span component;
    struct span list;      /* the key without its interface */
    const char *interface; /* or NULL */
    /* False where the shape may be chance, as in coll_x_max_latency or coll_x_latency_mode. */
    bool certain;
    bool has_project; /* before the framework; a value that is no list is then left to Open MPI */
};

bool link_key_parse(const char *key, struct link_key *link);

/* The words that may stand before a key. */
enum prefix {
    PREFIX_FORCE = 1 << 0,
    PREFIX_EACH = 1 << 1,
    PREFIX_PICK = 1 << 2,
};

/* As in "force each ". The text is static. */
const char *prefixes_to_string(unsigned prefixes);

/* Where a piece of text stands in its line. */
struct place {
    unsigned column;
    unsigned length;
};

struct assignment;
struct other_assignment;

/* One key with one value. It belongs to its assignment, as do its strings. */
struct setting {
    char *key;
    char *value;
    const char *file;
    unsigned line;
    /* True until line_on_host() has replaced it: the value is that of a `pick` or `each` line as it
     * was written, or the interface is a network. */
    bool is_open;
    const struct assignment *assignment;
    const char *interface; /* the end of the key, for a per-interface value; else NULL */
    struct place place;    /* of the interface's name, or else of the value */
};

struct assignment {
    char *key;
    char *value;      /* NULL for `unset` */
    const char *file; /* NULL for the environment */
    unsigned line;
    unsigned prefixes;
    const struct other_assignment *other; /* NULL for a line of an INI file */
    struct place key_place;
    struct place value_place; /* without quotes */
    bool quoted;
    unsigned setting_count;
    struct setting *settings;

    GPtrArray *items;        /* of `each`, an assignment for each; else NULL */
    struct on_host *on_host; /* NULL unless line_on_host() has made it */
};

/* How a line came to its value on one host. */
struct on_host {
    const struct assignment *written;
    char *failure;       /* nothing fits a `pick`: the reasons, safe to print; else NULL */
    char *choices;       /* what an open `pick` can give, or NULL */
    GPtrArray *verdicts; /* on each device, if it was traced; else NULL */
};

struct assignment_text {
    struct span key;
    struct span value;
    bool quoted;      /* the value is taken as it stands, unless it lists names */
    bool is_variable; /* the key is a variable's name, without "env." */
    unsigned prefixes;
};

static inline bool is_unset(struct span value)
{
    return span_skip_nocase(&value, "unset") && span_is_empty(value);
}

/*
 * Takes the file and line from the diagnostics; the file's name must outlive the result.
 * Returns NULL after reporting every fault.
 */
struct assignment *assignment_new(const struct assignment_text *text, Diagnostics *diagnostics);
/* Copies the key and the value without reading either. The file's name must outlive the result. */
struct assignment *assignment_new_verbatim(const char *key, const char *value, const char *file,
                                           unsigned line);
/* A copy of the line that has no settings yet, and room for that many. */
struct assignment *assignment_new_on_host(const struct assignment *written, const char *value,
                                          guint room);
/* It takes over the key and the value, unless they are the assignment's own. */
struct setting *assignment_add_setting(struct assignment *assignment, char *key, char *value);

/* True if line_on_host() has work to do on it. */
bool assignment_is_open(const struct assignment *assignment);
/* False for NULL too. */
static inline bool is_open(const struct setting *setting)
{
    return setting && setting->is_open;
}

void assignment_free(void *assignment);

typedef struct assignment Assignment;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assignment, assignment_free)
