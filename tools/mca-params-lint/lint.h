/* One run of all checks over one file. */
#pragma once

#include "cluster.h"
#include "findings.h"
#include "flat_file.h"
#include "interfaces.h"
#include "registry.h"

/* What a file is checked against. Each part may be NULL. */
struct target {
    struct registry *registry;
    HostSet *hosts;
    struct interfaces *interfaces;
    GHashTable *ignored; /* a set of struct rule */
};

struct lint {
    const struct target *target;
    const struct registry *registry;
    const TextFile *file;
    GArray *line_starts; /* guint offsets */
    Document *document;
    HostSet *samples;
    const HostSet *hosts; /* the target's, or else the samples */
    Cluster *cluster;
    struct findings findings;
    gssize suggestion_budget;
    GHashTable *folded; /* groups -> their hosts, folded */
    GHashTable *folded_by_address;
};

/* The file must outlive the result. */
struct lint *lint_run(const struct target *target, const TextFile *file);
void lint_free(struct lint *lint);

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
    const struct flat_value *flat;
};

struct effective lint_effective(const struct lint *lint, const GroupView *view, const char *key);
void finding_cite_flat(struct finding *finding, const char *key, const struct flat_value *flat);

typedef struct lint Lint;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lint, lint_free)
