/* Finds the lines of the files that apply to one host. */
#pragma once

#include "assignment.h"
#include "base/file.h"
#include "host/host.h"

/* Why one section does or does not apply. */
struct verdict {
    struct mca_params_section section;
    enum answer answer;
    GArray *reasons; /* struct reason */
};

struct resolution {
    GPtrArray *assignments;     /* in order; none after a fault */
    GArray *sections;           /* struct mca_params_section */
    GArray *undecided;          /* the same, for those that an unknown fact keeps from applying */
    GPtrArray *undecided_lines; /* the sound lines of those */
    GArray *verdicts;           /* struct verdict, for every header; empty unless it was traced */
    bool asked_for_rank;        /* so that a launcher may get other lines than a rank */
    GStringChunk *strings;
    Diagnostics *diagnostics;
};

/* Later files win. The result refers to none of the arguments. */
struct resolution *resolve(File *const *files, size_t count, const Host *host, bool traces);
/* For those who apply the result: makes a fault of the first undecided section. */
void resolution_require_decided(struct resolution *resolution);
/* Does nothing unless there is a fault. */
void resolution_drop_results(struct resolution *resolution);
void resolution_free(struct resolution *resolution);

/* As in "[gpu*] (FILE:LINE), [*] (FILE:LINE)", for those that apply. The caller frees it. */
char *resolution_describe_sections(const struct resolution *resolution);

/* True for a line before the first section, or under [*]. */
bool resolution_is_for_every_host(const struct resolution *resolution, const Assignment *line);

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
