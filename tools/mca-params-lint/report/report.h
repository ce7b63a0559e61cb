/* Prints findings to standard output. */
#pragma once

#include "rules/context.h"

enum {
    HOSTS_BYTES = 200
};

enum report_format {
    REPORT_TEXT,
    REPORT_GCC,
    REPORT_JSON,
};

struct report {
    enum report_format format;
    bool color;
    size_t printed;
};

void report_begin(const struct report *report);
/* Returns whether there was a warning or an error. */
bool report_findings(struct report *report, Lint *lint);
void report_end(const struct report *report);

static inline const char *report_file_name(const Lint *lint, const struct finding *finding)
{
    return finding->at.file ? finding->at.file : lint->whole->name;
}

/* The default format, with the source line and a caret. */
void report_with_source(GString *out, Lint *lint, const struct finding *finding, bool color);
/* "FILE:LINE:COLUMN: severity: message" */
void report_heading(GString *out, const Lint *lint, const struct finding *finding, bool color);
/* The folded hosts, cut to what a person can read, and what must hold on them. */
void report_hosts(GString *out, const char *hosts, const char *assumed);
/* The versions of the builds that have the finding, or NULL if that would tell nothing. */
GPtrArray *report_versions(const Lint *lint, const struct finding *finding);
void report_builds(GString *out, const Lint *lint, const struct finding *finding,
                   const char *before, const char *after);
