/*
 * Where a process of Open MPI takes its values from. A plug-in asks the running Open MPI, and a
 * tool predicts the same answers.
 */
#pragma once

#include "sources.h"

/* One installed Open MPI. It borrows its strings. */
struct ompi_build {
    const char *version; /* NULL if it is not known */
    const char *sysconfdir;
    const char *datadir; /* holds amca-param-sets; NULL if it is not known */
    bool reads_home;     /* false after --disable-per-user-config-files */
    /* Where the launcher's flat files are. NULL stands for the sysconfdir above. */
    const char *prrte_sysconfdir;
    const char *pmix_sysconfdir;
};

struct setup {
    struct ompi_build build;
    Release release;
    struct flat_paths flat;
    char *ini_files;      /* mca_base_ini_files, or NULL for the default files */
    char *ini_sysconfdir; /* holds the site's default files */
    char *host;           /* the name to match */
    bool is_own_host;
};

/* Predicts what a rank would find that started with this environment. The build's strings must
 * outlive the setup. */
void setup_predict(struct setup *setup, const struct ompi_build *build,
                   const Environment *environment);
void setup_clear(struct setup *setup);

/* Chooses the INI files and the host by the plug-in's own parameters. The rest must be set. */
void setup_choose(struct setup *setup, const OtherSources *sources, const Environment *environment,
                  bool user_chose_flat_files);

static inline bool setup_is_off(const struct setup *setup)
{
    return g_strcmp0(setup->ini_files, "none") == 0;
}

/* Reads the flat files, and adds the environment's parameters. The caller frees the result. */
OtherSources *setup_read_sources(const struct setup *setup, const Environment *environment);

typedef struct setup Setup;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_clear)

#define PMIX_COMPONENT_PATH_VARIABLE "PMIX_MCA_mca_base_component_path"

/* The folder of PMIx plug-ins that our module file has put into that variable, or NULL. */
const char *module_pmix_folder(const Environment *environment);

/* --- Which INI files apply, for the plug-ins and the tools alike --- */

/* The default value of mca_base_ini_files, for display. The caller frees it. */
char *ini_search_default_list(const Setup *setup);

/*
 * Loads the files of mca_base_ini_files, or without that the default files that exist.
 * Returns them with the one that wins last. The array owns them.
 */
GPtrArray *ini_search_load(const Setup *setup);
