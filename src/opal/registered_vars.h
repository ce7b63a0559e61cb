/* Variables that registered before the plug-in was loaded, and so have looked their values up. */
#pragma once

#include "file_values.h"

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

/*
 * Open MPI enforces two rules among these right after it registers them, so before our values.
 * Adds to the set the static name of each variable that this changes.
 */
void registered_vars_enforce_rules(const Opal *opal, GHashTable *changed);
