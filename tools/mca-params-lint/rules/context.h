/* What every check works with: one whole, held against one build of Open MPI. */
#pragma once

#include "cluster.h"
#include "findings.h"
#include "inputs/target.h"
#include "inputs/whole.h"

/*
 * Ranks that get the same lines. Where headers ask about the local rank, or about a fact that is
 * not known, the same hosts stand in several groups: one for each outcome.
 */
struct rank_group {
    const GArray *hosts; /* indexes into the lint's hosts */
    guint tag;           /* of their interfaces; 0 if there is no data */
    int local_rank;      /* one of the group's, or -1 if no header asks */
};

struct lint {
    const struct target *target;
    const struct registry *registry; /* NULL if there is none */
    const Whole *whole;
    Document *document;
    HostSet *samples;
    const HostSet *hosts; /* the target's, or else the samples */
    Cluster *cluster;
    GArray *groups;                  /* struct rank_group; a finding's groups are indexes here */
    const OtherSources *flat_values; /* the registry's, or none */
    OtherSources *no_flat_values;
    struct findings findings;
    gssize suggestion_budget;
    GHashTable *folded; /* groups -> their hosts, folded */
    GHashTable *folded_by_address;
};

typedef struct lint Lint;

static inline const struct rank_group *lint_group(const Lint *lint, guint index)
{
    return &g_array_index(lint->groups, struct rank_group, index);
}

struct span lint_text(const Lint *lint, struct location at);
/* The location of a piece of the text that lint_text() gave for any location on the same line. */
struct location lint_at_part(const Lint *lint, struct location line, struct span part);
static inline struct location lint_at_header(const Lint *lint, const struct section *section,
                                             struct span part)
{
    return lint_at_part(lint, (struct location){section->file, section->line, {0}}, part);
}

/* Negative if the first line is read before the second. A flat file's lines come before all. */
int lint_compare_lines(const Lint *lint, struct location a, struct location b);

static inline bool lint_is_before(const Lint *lint, const struct setting *a,
                                  const struct setting *b)
{
    return lint_compare_lines(lint, at_setting(a), at_setting(b)) < 0;
}

/* The hosts of a finding's groups, folded. */
const char *lint_hosts(Lint *lint, const GArray *groups);
const char *lint_suggest(Lint *lint, struct span typo, const GPtrArray *names);

/* What a host has for a key once the flat files count too. */
struct effective {
    const char *value;             /* NULL if nothing sets it */
    const struct setting *setting; /* if it is an INI file's */
    const struct setting *flat;    /* if it is a flat file's */
};

/* Takes any name of the parameter. */
struct effective lint_effective(const GroupView *view, const char *key);

/* The winner of either kind, or NULL. */
static inline const struct setting *effective_source(struct effective effective)
{
    return effective.setting ? effective.setting : effective.flat;
}

/* These go once their callers use lint_at_part() and finding_cite(). */
struct span lint_line(const Lint *lint, unsigned number);
#define finding_cite_flat finding_cite
