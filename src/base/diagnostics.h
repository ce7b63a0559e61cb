/* Collects faults. The reader says which line it is on, and parsers then report by span. */
#pragma once

#include "span.h"

#include <mca-params/mca-params.h>

enum {
    DIAGNOSTICS_MAX = 200000
};

enum fault_id {
#define RULE(id, ...) FAULT_##id,
#include "base/fault_table.h"
#undef RULE
};

struct mca_params_diagnostics {
    GPtrArray *faults; /* up to the limit */
    size_t limit;
    size_t seen; /* with those past the limit */
    const char *file;
    unsigned line;
    const char *line_start;
};

struct mca_params_diagnostics *diagnostics_new(size_t limit);
void diagnostics_enter_line(struct mca_params_diagnostics *diagnostics, unsigned line,
                            const char *line_start);

/* Returns false, so that a parser can report and fail in one statement. */
bool diagnostics_add(struct mca_params_diagnostics *diagnostics, enum fault_id fault,
                     struct span at, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* These two complete the latest fault, and return false too. */
bool diagnostics_hint(struct mca_params_diagnostics *diagnostics, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
bool diagnostics_fix(struct mca_params_diagnostics *diagnostics, const char *replacement);

/* "file:line:column: message; hint" */
char *diagnostic_to_string(const struct mca_params_diagnostic *diagnostic);

typedef struct mca_params_diagnostics Diagnostics;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnostics, mca_params_diagnostics_free)

/* "message; hint" of the first fault, for a text that has no place. The caller frees it. */
char *diagnostics_first_message(const Diagnostics *diagnostics);
