/* Prints findings to standard output. */
#pragma once

#include "lint.h"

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
    enum severity fail_on;
    size_t printed;
};

void report_begin(const struct report *report);
/* Returns whether one was grave enough to fail on. */
bool report_findings(struct report *report, Lint *lint);
void report_end(const struct report *report);

static inline const char *report_file_name(const Lint *lint, const struct finding *finding)
{
    return finding->at.file ? finding->at.file : lint->file_set->name;
}

/* The default format, with the source line and a caret. */
void report_with_source(GString *out, Lint *lint, const struct finding *finding, bool color);
