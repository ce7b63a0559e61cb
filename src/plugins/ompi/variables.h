/* Changes what the running Open MPI's variables find, and have found. */
#pragma once

#include "opal.h"
#include "precedence/other_sources.h"

/* The values that Open MPI has read from flat files. It looks each parameter up there when that
 * registers, so an entry added here behaves like a line of a flat file, with the file and line that
 * we give it. Unlike the environment, it never reaches another process. */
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

/* --- Variables that registered, and looked their values up, before the plug-in loaded --- */

/* Lets the variable look again, if it has registered. False if Open MPI refuses what it finds. */
bool registered_var_refresh(const Opal *opal, const char *name);

/* The same for a synonym, which warns if it is deprecated. It ignores any other name. */
void registered_synonym_refresh(const Opal *opal, const char *name);

/* True if the variable has registered and no file can set it. Open MPI says so itself. */
bool registered_var_is_fixed(const Opal *opal, const char *name);
/* False if the variable has registered and its value is not from a file. */
bool registered_var_took_file_value(const Opal *opal, const char *name);

/* Makes it forget a value that no source holds any more. NULL is zero, false or no text. */
void registered_var_reset(const Opal *opal, struct file_values *values, const char *name,
                          const char *default_value);

/* Open MPI enforces two rules between its variables right after it registers them, and so before
 * our values arrive. This applies them again, and adds to the set the static name of each variable
 * that it changes. */
void registered_vars_enforce_rules(const Opal *opal, GHashTable *changed);

/* --- Per-interface values --- */

/* Components register these only in a job, so we do it first, for ompi_info. Takes the struct
 * decision of each per-interface value. */
void interface_vars_register(const Opal *opal, const GPtrArray *decisions);
