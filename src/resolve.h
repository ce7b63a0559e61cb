/* Files and a host name become that host's settings. */
#pragma once

#include "assignment.h"

struct mca_params_settings {
    GPtrArray *settings;    /* struct setting, by key */
    GPtrArray *assignments; /* all that apply to the host, in order */
    GArray *sections;       /* struct mca_params_section */
    GStringChunk *strings;
    Diagnostics *diagnostics;
};

typedef struct mca_params_settings Settings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, mca_params_settings_free)
