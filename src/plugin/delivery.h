/* The state of one hand-over to Open MPI, and the ways to change what it will find. */
#pragma once

#include "assignment.h"
#include "rivals.h"

struct delivery {
    const struct opal *opal;
    bool is_launcher;
    GPtrArray *kept;
    struct file_values *files; /* NULL when the flat files are off and no INI sets a parameter */
    GHashTable *rivals;
    GHashTable *ini_keys;   /* what the INI has set, and the lists that it came from */
    GHashTable *file_names; /* the INI's name -> the copy that Open MPI points at */
    GPtrArray *lists;       /* assignments made from the rivals' lists */
    GHashTable *interfaces; /* key -> struct setting, for each per-interface value */
};

/* These are only for keys whose rivals have lost. A setting with no file goes to the environment.
 */
void delivery_put(const struct delivery *delivery, const struct mca_params_setting *setting);
void delivery_put_from_ini(struct delivery *delivery, const struct setting *setting);
void delivery_withdraw(const struct delivery *delivery, const char *key);
