/* Answers the question that every plug-in and tool asks: what does a process of this kind get
 * on this host? */
#pragma once

#include "format/document.h"
#include "format/resolve.h"
#include "ompi/names.h"
#include "precedence/levels.h"

struct query {
    enum process_kind kind;
    Host host;
    const GPtrArray *files; /* the last one wins */

    /*
     * Gives what competes with the lines, and with that the release. It is called only once the
     * lines are known to be sound, since most callers can then spare themselves some work.
     */
    OtherSources *(*read_sources)(const GPtrArray *lines, void *data);
    void *data;

    /* The keys that only launchers read get the values of the rank's launcher. */
    bool with_launcher;
    bool must_decide;      /* a section or a value that the facts leave open is a fault */
    bool traces;           /* the resolution and each `pick` get their verdicts */
    bool may_pick_nothing; /* such a line then stays open, and is no fault */
};

/* It owns all of its parts. After a fault, only the resolution is there. */
typedef struct {
    Resolution *resolution;
    Resolution *of_launcher; /* NULL where it would be the same */
    GPtrArray *lines;        /* in force, in order */
    GPtrArray *ineffective;  /* those that a rank gets, but only a launcher could use */
    GPtrArray *made;         /* see line_on_host() */
    OtherSources *sources;
    Outcome *outcome;
} ProcessValues;

ProcessValues *process_values(const struct query *query);
void process_values_free(ProcessValues *values);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessValues, process_values_free)

/* A `read_sources` for the INI files alone. Its data is the Release, which says which
 * names are synonyms. */
OtherSources *no_other_sources(const GPtrArray *lines, void *release);

/*
 * A launcher has no local rank, so a header that asks for one may hold for a rank and not for its
 * launcher, or the other way round. Each line counts as its header is answered for whoever reads
 * it.
 */
#define NO_RANK_IN_DAEMONS "only mpirun and its daemons read it, and they have no local rank"

/*
 * The same rule for many hosts at once. If any header asks for a local rank, the lines that only
 * launchers read move to a section of their own, just before the rest and with the same header.
 */
void split_off_launcher_sections(Document *document, Release release);
