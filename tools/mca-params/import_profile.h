/* What one flat file gives its hosts. There may be 100,000, so it keeps no more than text. */
#pragma once

#include "file.h"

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
