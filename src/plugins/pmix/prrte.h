/* The PRRTE program that this process is, if it is one, and its flags. */
#pragma once

#include "ompi/launcher_flags.h"
#include "ompi/names.h"

/* What PRRTE will take from its flags. It has not parsed them yet when the plug-in runs. */

/* The last value that a flag gives this parameter, or NULL. */
const char *command_line_value(const LauncherFlags *flags, const char *key);

/* Sets the PRTE_MCA_* and PMIX_MCA_* variables that PRRTE is about to set for its flags. */
void command_line_set_launcher_variables(const LauncherFlags *flags, Environment *environment);

/* The PRRTE program that this process is, if it is one. */

struct prrte {
    enum process_kind kind;
    const char *version;
    char *sysconfdir;
    char *datadir;
    LauncherFlags *flags;
};

/* NULL in every other program that uses PMIx. */
struct prrte *prrte_find(void);
void prrte_free(struct prrte *prrte);

/* True for a daemon of mpirun's, and false for one of prte's. */
bool prrte_serves_one_job(const struct prrte *prrte);
/* False for a daemon whose messages may not reach the user. */
bool prrte_is_heard(const struct prrte *prrte);

/* True in an mpirun that is ending because a daemon did not report, before it placed any rank. */
bool prrte_gave_up_on_daemons(void);

/* mpirun has saved its environment for the ranks of its own host. This saves it again. */
void prrte_save_environment_again(void);

/* True under mpirun, as opposed to prte or prterun. */
bool prrte_is_mpirun(const Environment *environment);

/* True if PRRTE will take its own keys from Open MPI's variables and files too. */
bool prrte_takes_open_mpis_sources(const struct prrte *prrte, const Environment *environment);

typedef struct prrte Prrte;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prrte, prrte_free)
