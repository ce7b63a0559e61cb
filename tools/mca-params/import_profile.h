/* What one flat file gives its hosts. */
#pragma once

#include "file.h"
#include "model/levels.h"

struct profile {
    File *file;
    OtherSources *values;
    Outcome *outcome;
    GArray *hosts;
};

/*
 * Takes the file. Dies on a line that Open MPI would not read, or that an INI cannot say. Names on
 * standard error what it leaves out or changes.
 */
struct profile *profile_read(File *file);
void profile_free(void *profile);

/* The settings as INI lines, with per-interface keys folded into lists. */
GPtrArray *profile_lines(const struct profile *profile);
