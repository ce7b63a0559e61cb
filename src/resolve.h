/* Files and a host name become the lines that apply to that host. */
#pragma once

#include "assignment.h"

struct resolution {
    GPtrArray *assignments; /* in order; none after a fault */
    GArray *sections;       /* struct mca_params_section */
    GStringChunk *strings;
    Diagnostics *diagnostics;
};

/* Later files win. The result does not refer to the files. */
struct resolution *resolve(struct mca_params_file *const *files, size_t count, const char *host);
void resolution_free(struct resolution *resolution);

/* The first fault that can affect the host, or NULL. */
static inline const struct mca_params_diagnostic *
resolution_fault(const struct resolution *resolution)
{
    return mca_params_diagnostics_get(resolution->diagnostics, 0);
}

/* NULL past the end. */
static inline const struct mca_params_section *
resolution_section(const struct resolution *resolution, size_t index)
{
    const GArray *sections = resolution->sections;
    return index < sections->len ? &g_array_index(sections, struct mca_params_section, index)
                                 : NULL;
}

typedef struct resolution Resolution;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolution, resolution_free)
