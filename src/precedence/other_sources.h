/* What the sources other than INI files set: flat files, the command line and the environment. */
#pragma once

#include "format/assignment.h"
#include "ompi/release.h"

/* The order of precedence, lowest first. */
enum level {
    LEVEL_SYSTEM_FILE,
    LEVEL_INI,      /* all INI files together */
    LEVEL_EXPORTED, /* what `mca-params exec` or `show` took from INI files into the environment */
    LEVEL_USER_FILE,
    LEVEL_TUNE_FILE,
    LEVEL_ENVIRONMENT, /* and the command line */
    LEVEL_OVERRIDE_FILE,
};

/* Where a value stands, and where Open MPI will find it. */
struct origin {
    enum level level;
    int file_order;      /* of two files on one level, the higher one wins */
    bool in_environment; /* also a file's value, if a launcher has copied it there */
    bool unseen;         /* Open MPI has passed the value over, though it should not have */
    bool is_list_item;   /* the tools export a list as one variable for each item */
};

/* One value as a source gives it. */
struct other_value {
    const char *key;
    const char *value;
    const char *file; /* NULL for the environment */
    unsigned line;
    struct origin origin;
};

/* One value as the model holds it. An assignment's `other` field points at this. */
struct other_assignment {
    Assignment *assignment; /* a list is expanded into its settings */
    struct origin origin;
    bool is_list; /* or has a unit, so that Open MPI cannot read it as it stands */
    char *fault;  /* why a list cannot be read, safe to print; else NULL */
    bool is_synonym;
    guint position; /* of its key, where that was first added */
};

struct other_sources {
    Release release;
    GPtrArray *all; /* struct other_assignment, in no order */
    GHashTable *by_place;
    GStringChunk *file_names;
    /*
     * Asks for what a rank of mpirun ends up with, and not for what a plug-in should apply. An INI
     * line that is read too early then loses to all these, and PMIx's override file may lose too.
     */
    bool predicts_rank_of_mpirun;
    /* If not NULL, parameters whose keys lack this text are passed over, which saves time. */
    const char *wanted_in_key;
};

/* The release decides which names are synonyms. Sources without values let the INI
 * files decide alone. */
struct other_sources *other_sources_new(Release release);
void other_sources_free(struct other_sources *sources);

/*
 * Copies a parameter's value. As in Open MPI, it replaces an earlier value of the very same key in
 * the same place: the environment, the override file, or the other files together. So add those
 * files in the order in which Open MPI reads them.
 */
void other_sources_add(struct other_sources *sources, const struct other_value *value);
/* Says that the variable of an "env." key is set already, and copies its value. */
void other_sources_add_variable(struct other_sources *sources, const struct other_value *value);

bool other_sources_have_list(const struct other_sources *sources);

static inline enum level level_of(const Assignment *assignment)
{
    return assignment->other ? assignment->other->origin.level : LEVEL_INI;
}

/* "FILE:LINE", or words for the environment. It is safe to print, and the caller frees it. */
char *place_of_assignment(const Assignment *assignment);

typedef struct other_sources OtherSources;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OtherSources, other_sources_free)
