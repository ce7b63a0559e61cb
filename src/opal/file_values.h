/*
 * The values that Open MPI has read from flat files. It looks each parameter up there when that
 * registers, so an entry added here behaves like a line of a flat file, with the file and line that
 * we give it. Unlike the environment, it never reaches another process.
 */
#pragma once

#include "internal.h"
#include "model/other_sources.h"

struct file_values;

/*
 * Makes Open MPI read its override file too, if it has not. NULL if the values cannot be reached;
 * `missing` then says what was not as expected, or stays as it is if Open MPI read no probe.
 */
struct file_values *file_values_open(const Opal *opal, const char **missing);
void file_values_free(struct file_values *values);

/* Visits what Open MPI has read, in its order and without an origin. Of two with one key, the one
 * that wins comes last. */
void file_values_foreach(const struct file_values *values,
                         void (*visit)(const struct other_value *value, void *data), void *data);
/* Copies all that it is given. */
void file_values_set(struct file_values *values, const char *key, const char *value,
                     const char *file, unsigned line);
void file_values_remove(struct file_values *values, const char *key);
/*
 * Changes the override file's value for a key that has a '_', or removes it for NULL. Open MPI
 * warns if the key is still set elsewhere.
 */
bool file_values_change_override(struct file_values *values, const char *key, const char *value);
