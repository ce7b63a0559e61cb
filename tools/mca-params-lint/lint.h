/* Runs all checks over one set of files, against each build of Open MPI in turn. */
#pragma once

#include "inputs/site.h"
#include "inputs/target.h"

enum {
    BUILDS_MAX = 32
};

/* One Open MPI to check against. Without a registry, the version is an assumption or NULL. */
struct build {
    const struct registry *registry;
    const char *version;
};

/* The checks that a line has called for, and that had no facts to go by. */
enum skipped {
    SKIPPED_ADDRESSES = 1 << 0,
    SKIPPED_RDMA = 1 << 1,
    SKIPPED_PICK = 1 << 2,
};

struct lint {
    const struct target *target;
    const FileSet *file_set;
    Document *document;
    Site *site;
    HostSet *samples;
    const HostSet *hosts;    /* the target's, or else the samples */
    GArray *builds;          /* struct build */
    guint32 *section_builds; /* for each section, a bit for each build to which it can apply */
    struct findings findings;
    gssize suggestion_budget;
    gssize proof_budget;
    bool *takes_effect; /* for each line: in some host class of some build */
    bool has_sampled;   /* some class had too many scenarios to try */

    /* These are of the build that is being checked. */
    const struct registry *registry; /* NULL if there is none */
    const OtherSources *flat_values; /* the registry's, or none */
    struct known_variables *known_variables;
    unsigned skipped;
    GArray *classes_without_facts;
    /* The same hosts stand in one of its classes for each scenario of what is not known. */
    const Cluster *cluster;

    GPtrArray *clusters; /* owns them all; the first knows neither the version nor --given */
    OtherSources *no_flat_values;
    GHashTable *folded; /* hosts, as lists of classes -> their folded names */
    GHashTable *folded_by_address;
};

typedef struct lint Lint;

static inline const struct build *lint_build(const Lint *lint, guint index)
{
    return &g_array_index(lint->builds, struct build, index);
}

/* The section that holds the line, or NULL for no line of the document. */
const struct section *lint_section_at(const Lint *lint, struct location at);
/* A bit for each build to which the line can apply. */
guint32 lint_builds_at(const Lint *lint, struct location at);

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

/* The hosts of a finding's classes, folded. Equal lists give one pointer. */
const char *lint_hosts(Lint *lint, const Cluster *cluster, const GArray *classes);
const char *lint_suggest(Lint *lint, struct span typo, const GPtrArray *names);

/* Runs all checks. The set of files must outlive the result. */
Lint *lint_run(const struct target *target, const FileSet *file_set);
void lint_free(Lint *lint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lint, lint_free)

/* --- certainty.c: in which builds and scenarios a finding holds --- */

/* Fills in the lint's builds. The cluster is one for which the version is not known. */
void builds_choose(Lint *lint, const Cluster *cluster);
bool headers_ask_for_version(const Cluster *cluster);

/* Takes the findings, each of which has the bit of one build, and adds each cause once. */
void builds_merge_findings(Lint *lint, GPtrArray *findings);

/* The checks see every scenario of the unknown facts. A finding that rests on one scenario may be
 * about no real host, so this makes it a note and says what it assumes. It works on the findings of
 * the build that is being checked. */
void weigh_certainty(Lint *lint);

/* Marks the findings that a "lint: allow" comment or --ignore suppresses, and
 * reports unused comments. */
void apply_suppressions(Lint *lint);

/* --- fix.c: the corrections that cannot change what the author meant --- */

/*
 * Returns the set of files with all corrections made, or NULL if there are none, and adds their
 * number to each file's count. One correction may bring another to light, as "--mca key off" does.
 */
FileSet *fix_text(const struct target *target, const FileSet *file_set, unsigned *counts);

/* False, after a complaint, unless all the files are regular ones and were read. */
bool fix_is_possible(const FileSet *file_set);
/*
 * Replaces each file that has corrections in one step, keeping its owner and permissions. False,
 * after a complaint, if one had to stay: a file that is read-only or has hard links does.
 */
bool fix_files(const struct target *target, const FileSet *file_set);
