/* Open MPI's flat parameter files, read by its rules: a value is the rest of its line. */
#pragma once

#include "base/file.h"
#include "precedence/other_sources.h"

struct flat_entry {
    struct span key;
    struct span value; /* starts at NULL for "-x NAME", which passes mpirun's own value on */
    bool is_variable;  /* from "-x" */
};

/* Visits the entries with the diagnostics on their line, and reports lines that are none. */
void flat_file_read(const File *file, Diagnostics *diagnostics,
                    void (*visit)(const struct flat_entry *entry, void *data), void *data);

/*
 * Visits the parameters, with file and line but no origin. As in Open MPI, a file that cannot be
 * read gives nothing.
 */
void flat_file_load(const char *path, void (*visit)(const struct other_value *value, void *data),
                    void *data);
/* The same for each "-x NAME=value", with NAME as the key. False if the file has no "-x" at all. */
bool flat_file_load_variables(const char *path,
                              void (*visit)(const struct other_value *value, void *data),
                              void *data);
