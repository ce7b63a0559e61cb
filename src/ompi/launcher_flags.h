/* Finds out which words of mpirun's command line are its own flags, for which of its programs they
 * hold, and what they give its ranks. */
#pragma once

#include "base/environment.h"
#include "release.h"

/* Where a program's number is expected, WHOLE_JOB stands for the flags that hold for each program,
 * and ANY_PROGRAM for all flags. */
enum {
    WHOLE_JOB = -1,
    ANY_PROGRAM = -2,
};

struct launcher_flag {
    char *option;       /* without dashes, of which mpirun takes one or two */
    char *argument;     /* or NULL */
    char *value;        /* where the argument is a parameter; else NULL */
    int program;        /* for which it holds: a number from 0, or WHOLE_JOB */
    bool is_read_first; /* before PRRTE's own parameters register, and so it sets them */
};

typedef struct {
    GPtrArray *all; /* struct launcher_flag, in order */
    int program_count;
} LauncherFlags;

/* Both add the flags of an --app file. The arguments start after mpirun's own name. */
LauncherFlags *launcher_flags_among(char *const *arguments, Release release);
LauncherFlags *launcher_flags_of_process(Release release);
void launcher_flags_free(LauncherFlags *flags);

/* The last flag with this option, such as "dvm", or NULL. */
const struct launcher_flag *launcher_flags_find(const LauncherFlags *flags, const char *option);

/* From PRRTE 3.0.10 on, the first program's -x holds for all. */
void launcher_flags_follow_release(LauncherFlags *flags, const char *prrte_version);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LauncherFlags, launcher_flags_free)

/* --- What the flags give the ranks of a program --- */

/* Sets the OMPI_MCA_* variables through which a rank will see the flags. */
void launcher_flags_set_for_ranks(const LauncherFlags *flags, int program,
                                  Environment *environment);

/* True after "--mca key value", whatever the option is called. */
bool launcher_flags_have_value(const LauncherFlags *flags, int program, const char *key,
                               const char *value);
/* True after "-x NAME=value". */
bool launcher_flags_have_export(const LauncherFlags *flags, int program, const char *name,
                                const char *value);
