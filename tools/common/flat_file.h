/* Open MPI's flat parameter files, read by its rules: a value is the rest of its line. */
#pragma once

#include "text_file.h"

struct flat_entry {
    struct span key;
    struct span value;
    bool is_variable; /* from "-x NAME=value" */
};

/* Visits the entries with the diagnostics on their line, and reports lines that are none. */
void flat_file_read(const TextFile *file, Diagnostics *diagnostics,
                    void (*visit)(const struct flat_entry *entry, void *data), void *data);

/* One value of a flat file. */
struct flat_value {
    char *value;
    char *file;
    unsigned line;
};

/* Maps keys to struct flat_value. */
GHashTable *flat_values_new(void);
void flat_values_set(GHashTable *values, struct span key, struct span value, struct span file,
                     unsigned line);
/* As in Open MPI, a file that cannot be read and a bad line add nothing. */
void flat_values_load(GHashTable *values, const char *folder, const char *name);
