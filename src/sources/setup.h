/*
 * Where a process of Open MPI takes its values from. A plug-in asks the running Open MPI, and a
 * tool predicts the same answers.
 */
#pragma once

#include "flat_sources.h"

#define INI_FILES_PARAMETER "mca_base_ini_files"
#define INI_HOSTNAME_PARAMETER "mca_base_ini_hostname"
#define INI_SYSCONFDIR_PARAMETER "mca_base_ini_sysconfdir"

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

/* What a rank would find that started with this environment. The build's strings must outlive it.
 */
void setup_predict(struct setup *setup, const struct ompi_build *build,
                   const Environment *environment);
void setup_clear(struct setup *setup);

/* Open MPI reads a leading "~/" in any string as the home folder. The caller frees the result. */
char *with_home_folder(const char *value, const Environment *environment);

/* These three take what the user set for the parameter, or NULL. */
void setup_choose_host(struct setup *setup, const char *value);
void setup_choose_ini_sysconfdir(struct setup *setup, const char *value);
/* A user who turns the flat files off gets no INI files either, unless they are named. */
void setup_choose_ini_files(struct setup *setup, const char *value, bool user_chose_flat_files);

static inline bool setup_is_off(const struct setup *setup)
{
    return g_strcmp0(setup->ini_files, "none") == 0;
}

/* Reads the flat files, and adds the environment's parameters. The caller frees the result. */
OtherSources *setup_read_sources(const struct setup *setup, const Environment *environment);

typedef struct setup Setup;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_clear)
