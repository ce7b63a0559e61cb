/* Declares what diff.c and diff_scenarios.c share. */
#pragma once

#include "class_view.h"

enum {
    OLD,
    NEW,
    SIDE_COUNT
};

/* The old or the new files, held against the hosts. */
struct side {
    const Document *document;
    Cluster *cluster;

    ClassView *view;
    IndexSet faultless_sections;
    GHashTable *fault_of_section;
    const struct mca_params_diagnostic *fault_for_all;
};

/* Another name or another place for the same value is no change. */
bool is_change(const struct setting *before, const struct setting *after);

/* Adds the "-" and "+" lines of one parameter. Either winner may be NULL. The condition, which may
 * be NULL, goes into a comment. */
void append_change(GString *text, const struct setting *before, const struct setting *after,
                   const char *condition, Release release);

/* --- The changes that depend on unknown facts --- */

struct comparison {
    struct side sides[SIDE_COUNT]; /* their views show the hosts in question */
    const OtherSources *others;
    const Given *given; /* either of these may be NULL */
    struct inventory *inventory;
};

struct undecided_changes {
    /* The name of each parameter that an undecided section bears on -> its lines of output, which
     * may be "". */
    GHashTable *lines;
    /* What these were worked out from: the names of parameters, and each side's class. */
    GHashTable *inputs;
    const struct host_class *classes[SIDE_COUNT];
};

/* The host is any of those in question. */
struct undecided_changes *undecided_changes_new(const struct comparison *comparison,
                                                const char *host);
void undecided_changes_free(struct undecided_changes *changes);

/* True if they hold for the hosts in question too. Ask after every move of the views. */
bool undecided_changes_hold(const struct undecided_changes *changes,
                            const struct comparison *comparison);
