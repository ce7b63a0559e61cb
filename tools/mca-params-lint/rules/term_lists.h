/* The terms of one header or group line, each on its own: one may be wrong beside good ones. */
#pragma once

#include "context.h"
#include "respell.h"

struct term_check {
    Lint *lint;
    Respeller *respeller; /* over the listed hosts; NULL if there are none */
    gssize budget;
    GHashTable *used_groups; /* gets each struct group that a term names */
};

/* What the terms of a header, or of all the lines of a group, leave for the caller to say. */
struct term_summary {
    bool has_finding; /* that explains why it may reach no host */
    /* The terms that may merely be outside the list of hosts, and the first of them. */
    guint unmatched_count;
    struct location unmatched;
    char *suggestion; /* for that one; the caller frees it */
};

/* A slip in a term that includes hosts is reported under the given rule. */
void check_terms(struct term_check *check, struct location line, struct span terms,
                 enum rule_id rule, struct term_summary *summary);
