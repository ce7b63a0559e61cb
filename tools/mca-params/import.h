/* What the files of `import` share. */
#pragma once

#include "host_set.h"

/* What one flat file gives its hosts. There may be 100,000, so it keeps no more than text. */

/* Both lists end with NULL, and borrow their strings from the chunk. */
struct profile {
    const char **lines;    /* of an INI file, with per-interface keys folded into lists */
    const char **settings; /* each key and then its value, in order of key */
    GArray *hosts;
};

/*
 * Dies on a line that Open MPI would not read, or that an INI cannot say. Names on standard error
 * what it leaves out or changes.
 */
struct profile *profile_read(const File *file, GStringChunk *strings);
void profile_free(void *profile);

/* Finds each host's flat file in a folder. */

/*
 * Adds the hosts, sorted, and returns their paths in the same order. With a choice of hosts, takes
 * only those. Names on standard error what it passes over, and dies on what is ambiguous.
 */
GPtrArray *import_scan(const char *folder, const HostSet *chosen, HostSet *hosts);
