/* What one flat file gives its hosts. */
#pragma once

#include "assignment.h"
#include "text_file.h"

struct profile {
    TextFile *file;
    GPtrArray *assignments;
    GPtrArray *settings; /* by key */
    GArray *hosts;
};

/* Takes the file. Dies on a line that Open MPI would not read, or that an INI cannot say. */
struct profile *profile_read(TextFile *file);
void profile_free(void *profile);

/* The settings as INI lines, with per-interface keys folded into lists. */
GPtrArray *profile_lines(const struct profile *profile);
