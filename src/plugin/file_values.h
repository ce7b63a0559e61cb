/*
 * The values that Open MPI has read from flat files. It looks each parameter up there when that
 * registers, so an entry added here behaves like a line of a flat file, with the file and line that
 * we give it. Unlike the environment, it never reaches another process.
 */
#pragma once

#include "opal.h"

#include <mca-params/mca-params.h>

struct file_values;

/* Makes Open MPI read its override file, if it has not. NULL if the values cannot be reached. */
struct file_values *file_values_open(const struct opal *opal);
void file_values_free(struct file_values *values);

/* Visits every entry; of two with one name, the one that wins comes last. */
void file_values_foreach(const struct file_values *values,
                         void (*visit)(const struct mca_params_setting *entry, void *data),
                         void *data);
/* The setting's file name must live as long as Open MPI's variables. */
void file_values_set(struct file_values *values, const struct mca_params_setting *setting);
void file_values_remove(struct file_values *values, const char *key);
/*
 * Changes the override file's value for a key with an underscore, or removes it for NULL. Open MPI
 * warns if the key is still set elsewhere.
 */
bool file_values_change_override(struct file_values *values, const char *key, const char *value);

/* Adds one more entry and asks Open MPI for it. */
bool file_values_are_taken(struct file_values *values);
