/*
 * libmca-params reads mca-params.ini(5) files and tells what they give one host.
 *
 * The library prints nothing, never exits and has no global state. Objects do not change after
 * they are made, so threads may share them. Every *_free() takes NULL. A pointer to const belongs
 * to the object that returned it. Later versions may add fields at the end of a struct.
 */
#ifndef MCA_PARAMS_H
#define MCA_PARAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One fault. The message and the hint are safe to print to a terminal. */
struct mca_params_diagnostic {
    const char *file;
    unsigned line;    /* from 1; 0 for a fault of the whole file */
    unsigned column;  /* from 1, in bytes */
    unsigned length;  /* of the faulty text, in bytes */
    const char *rule; /* a stable name from mca-params-lint(1) */
    const char *message;
    const char *hint; /* what to write, or NULL */
    const char *fix;  /* text of the same meaning to replace the faulty text, or NULL */
};

/* One key of one host. A bandwidth or latency list gives one setting for each of its items. */
struct mca_params_setting {
    const char *key; /* "btl_tcp_bandwidth_eth0", "env.UCX_TLS" */
    const char *value;
    const char *file;
    unsigned line;
};

/* A section, by its header. */
struct mca_params_section {
    const char *patterns; /* the text between the outer brackets */
    const char *file;
    unsigned line;
};

struct mca_params_file;
struct mca_params_files;
struct mca_params_diagnostics;
struct mca_params_facts;
struct mca_params_settings;
struct mca_params_link_value;

/* Never returns NULL: a file that cannot be read yields its fault when checked or resolved. */
struct mca_params_file *mca_params_file_load(const char *path);
/* Copies the text. The name stands in diagnostics and settings. */
struct mca_params_file *mca_params_file_from_text(const char *name, const char *text, size_t size);
/* True if nothing is at the path, not even a dangling link. */
bool mca_params_file_is_missing(const struct mca_params_file *file);
void mca_params_file_free(struct mca_params_file *file);

/*
 * Loads each path in turn. A folder gives its mca-params.ini and then the *.ini files of its
 * mca-params.d. Never returns NULL: what cannot be read yields its fault when checked or resolved.
 */
struct mca_params_files *mca_params_files_load(const char *const *paths, size_t count);
/* These two give the first two arguments of the calls below. */
struct mca_params_file *const *mca_params_files_get(const struct mca_params_files *files);
size_t mca_params_files_count(const struct mca_params_files *files);
void mca_params_files_free(struct mca_params_files *files);

/*
 * Finds the faults in all sections, in file order. A group holds in all the files. The caller frees
 * the result.
 */
struct mca_params_diagnostics *mca_params_check(struct mca_params_file *const *files, size_t count);
/* The same for a file that stands alone. */
struct mca_params_diagnostics *mca_params_file_check(const struct mca_params_file *file);
size_t mca_params_diagnostics_count(const struct mca_params_diagnostics *diagnostics);
/* NULL past the end. */
const struct mca_params_diagnostic *
mca_params_diagnostics_get(const struct mca_params_diagnostics *diagnostics, size_t index);
void mca_params_diagnostics_free(struct mca_params_diagnostics *diagnostics);

/* Where the answer comes from for a condition that no statement decides. */
enum mca_params_lookup {
    MCA_PARAMS_STATEMENTS_ONLY,
    /* For the hardware, and for `pick`. The version and the local rank must be stated. */
    MCA_PARAMS_LOOK_AT_THIS_MACHINE,
};

/*
 * Each statement is a condition that holds, or with a '!' one that does not: "local_rank=2",
 * "openmpi=5.0.8", "!interface=ib0". Copies them, and never returns NULL.
 */
struct mca_params_facts *mca_params_facts_new(const char *const *statements, size_t count,
                                              enum mca_params_lookup lookup);
/* What is wrong with the first bad statement, or NULL. Resolving with such facts is a fault. */
const char *mca_params_facts_error(const struct mca_params_facts *facts);
void mca_params_facts_free(struct mca_params_facts *facts);

/*
 * Applies the files in order, so the last one wins. A section that the facts leave undecided does
 * not apply. The caller frees the result, which refers to none of the arguments.
 */
struct mca_params_settings *mca_params_resolve_with_facts(struct mca_params_file *const *files,
                                                          size_t count, const char *host,
                                                          const struct mca_params_facts *facts);
/* The same with no facts, as a NULL for them also means. */
struct mca_params_settings *mca_params_resolve(struct mca_params_file *const *files, size_t count,
                                               const char *host);
/* The first fault that can affect the host, or NULL. After a fault there are no settings. */
const struct mca_params_diagnostic *
mca_params_settings_error(const struct mca_params_settings *settings);
size_t mca_params_settings_count(const struct mca_params_settings *settings);
/* Sorted by key; NULL past the end. */
const struct mca_params_setting *mca_params_settings_get(const struct mca_params_settings *settings,
                                                         size_t index);
/* Takes any name of a parameter that holds in every Open MPI. NULL if the host has no value. */
const struct mca_params_setting *
mca_params_settings_find(const struct mca_params_settings *settings, const char *key);
/* The sections that apply, in file order; NULL past the end. */
const struct mca_params_section *
mca_params_settings_section(const struct mca_params_settings *settings, size_t index);
/* Likewise those that would apply or not by a fact that is not known. */
const struct mca_params_section *
mca_params_settings_undecided(const struct mca_params_settings *settings, size_t index);
/*
 * The winning `pick` and `each` lines, and the items for networks, whose values hang on such a
 * fact. Each has its value as it was written, and is not among the settings. NULL past the end.
 */
const struct mca_params_setting *
mca_params_settings_undecided_value(const struct mca_params_settings *settings, size_t index);

void mca_params_settings_free(struct mca_params_settings *settings);

enum mca_params_quantity {
    MCA_PARAMS_BANDWIDTH, /* Mbps */
    MCA_PARAMS_LATENCY,   /* microseconds */
};

/* Reads a value such as "500, ib0=100Gbps". Never returns NULL; the caller frees the result. */
struct mca_params_link_value *mca_params_link_value_parse(enum mca_params_quantity quantity,
                                                          const char *text);
/* The first fault, or NULL. Its column counts from the start of the text. */
const struct mca_params_diagnostic *
mca_params_link_value_error(const struct mca_params_link_value *value);
/*
 * Gives the interface's own number, or else the leading bare number, which is also what a NULL
 * interface asks for. False if there is neither, or the value has a fault.
 */
bool mca_params_link_value_lookup(const struct mca_params_link_value *value, const char *interface,
                                  uint32_t *number);
void mca_params_link_value_free(struct mca_params_link_value *value);

#ifdef __cplusplus
}
#endif

#endif
