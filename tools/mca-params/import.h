/* Declares what the source files of `import` share. */
#pragma once

#include "host_set.h"
#include "ompi/flat_file.h"

/* What one host's files give it, shared by all hosts whose files are the same. There may be
 * 100,000 profiles, so each keeps only text. Both lists end with NULL, and borrow their strings
 * from the chunk. */
struct profile {
    const char **lines;    /* of an INI file, with per-interface keys folded into lists */
    const char **settings; /* each key and then its value, in order of key */
    GArray *hosts;
};

/*
 * Dies on a line that Open MPI would not read, or that an INI cannot say. Names on standard error
 * what it leaves out or changes.
 */
struct profile *profile_read(const GPtrArray *files, GStringChunk *strings);
void profile_free(void *profile);

/* True for a shell script, an nccl.conf, and any other file that sets variables
 * and nothing else. */
bool is_variable_file(const File *file);
/* Like flat_file_read(). It names what it leaves out, and reports what only a
 * shell could decide. */
void variable_file_read(const File *file, Diagnostics *diagnostics,
                        void (*visit)(const struct flat_entry *entry, void *data), void *data);

/* True for such a name as nccl.conf or mpi.sh. */
bool is_name_of_variable_file(const char *name);

/*
 * Adds the hosts, sorted, and returns the paths of each (GPtrArray) in the same order. With a
 * choice of hosts, takes only those. Names on standard error what it passes over, and dies on what
 * is ambiguous.
 */
GPtrArray *import_scan(const char *folder, const HostSet *chosen, HostSet *hosts);
