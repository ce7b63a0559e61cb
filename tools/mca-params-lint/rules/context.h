/* What every check works with. */
#pragma once

#include "cluster.h"
#include "findings.h"
#include "inputs/target.h"

struct lint {
    const struct target *target;
    const struct registry *registry;
    const File *file;
    GArray *line_starts; /* guint offsets */
    Document *document;
    HostSet *samples;
    const HostSet *hosts; /* the target's, or else the samples */
    Cluster *cluster;
    const OtherSources *flat_values; /* the registry's, or none */
    OtherSources *no_flat_values;
    struct findings findings;
    gssize suggestion_budget;
    GHashTable *folded; /* groups -> their hosts, folded */
    GHashTable *folded_by_address;
};

/* The line's text from column 1, without its end. */
struct span lint_line(const struct lint *lint, unsigned number);
struct span lint_text(const struct lint *lint, struct location at);
/* The hosts of a finding's groups, folded. */
const char *lint_hosts(struct lint *lint, const GArray *groups);
const char *lint_suggest(struct lint *lint, struct span typo, const GPtrArray *names);

/* What a host has for a key once the flat files count too. */
struct effective {
    const char *value;             /* NULL if nothing sets it */
    const struct setting *setting; /* if it is this file's */
    const struct setting *flat;    /* if it is a flat file's */
};

struct effective lint_effective(const GroupView *view, const char *key);
void finding_cite_flat(struct finding *finding, const struct setting *flat);

typedef struct lint Lint;
