/* What Open MPI's own sources set, and where each stands against the INI files. */
#pragma once

#include "file_values.h"

#include <glib.h>

enum level {
    LEVEL_DEFAULT,
    LEVEL_SYSTEM_CONF,
    LEVEL_INI,
    LEVEL_USER_CONF, /* and --tune files */
    LEVEL_ENVIRONMENT,
    LEVEL_OVERRIDE,
};

struct rival {
    struct mca_params_setting setting; /* its file is NULL in the environment */
    enum level level;
    bool displaced; /* it should win, but Open MPI has lost sight of it */
};

/*
 * Maps each key to the struct rival that wins it. Without file values, only the environment counts.
 * File names live as long as Open MPI's variables.
 */
GHashTable *rivals_collect(const struct opal *opal, const struct file_values *files,
                           const char *override_path);

enum level rivals_level(GHashTable *rivals, const char *key);
