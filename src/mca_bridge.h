/* Hands one host's settings to Open MPI, at their place among its own sources. */
#pragma once

#include "plugin/opal.h"
#include "resolve.h"

struct bridge_request {
    const struct opal *opal;
    const Settings *settings;
    const char *override_path;
    bool flat_files_are_off;
    /* 4.1's mpirun and orted pass their environment on, so it must stay as it is. */
    bool is_launcher;
    /* Takes what Open MPI will point at, to be freed with g_free(). */
    GPtrArray *kept;
};

/* Stops the process where Open MPI does not take a value. */
void bridge_apply(const struct bridge_request *request);
