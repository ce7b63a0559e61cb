#include "open_mpi.h"

#include "built_for.h"
#include "ompi/flat_file.h"
#include "precedence/levels.h"

#include <stdlib.h>
#include <unistd.h>

/* mpirun puts each PRTE_MCA_* variable on its daemons' command lines, and so does each daemon. */
#define TOLD_PREFIX "PRTE_MCA_ini_told_"

/* That command line passes through a shell, and PRRTE cuts a value at its first '='. */
static void tell(const char *subject, const char *value)
{
    g_autofree char *name = g_strconcat(TOLD_PREFIX, subject, NULL);
    g_autofree char *escaped = g_uri_escape_string(value, "/,", FALSE);
    setenv(name, escaped, 1);
}

static char *told(const Environment *environment, const char *subject)
{
    g_autofree char *name = g_strconcat(TOLD_PREFIX, subject, NULL);
    return g_uri_unescape_string(environment_get(environment, name), NULL);
}

static bool has_prrte(const char *version)
{
    return release_has(release_of(version), TRAIT_HAS_PRRTE);
}

static char *sysconfdir_of_mpirun(const Environment *environment)
{
    const char *libdir = environment_get(environment, "OMPI_LIBDIR_LOC");
    if (!libdir || !prrte_is_mpirun(environment))
        return told(environment, "sysconfdir");
    g_autofree char *prefix = g_path_get_dirname(libdir);
    return g_build_filename(prefix, "etc", NULL);
}

static bool is_open_mpis_sysconfdir(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, SYSTEM_CONF_NAME, NULL);
    return access(path, F_OK) == 0;
}

/* Open MPI usually brings its own PRRTE. One from elsewhere may serve several builds. */
static char *find_sysconfdir(const Prrte *prrte, const Environment *environment)
{
    g_autofree char *mpiruns = sysconfdir_of_mpirun(environment);
    const char *candidates[] = {mpiruns, prrte->sysconfdir,
                                has_prrte(BUILT_OMPI_VERSION) ? BUILT_SYSCONFDIR : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (candidates[i] && is_open_mpis_sysconfdir(candidates[i]))
            return g_strdup(candidates[i]);
    }
    return g_strdup(prrte->sysconfdir);
}

static void keep_version(const struct other_value *value, void *data)
{
    char **version = data;
    if (!*version && strcmp(value->key, "version") == 0)
        *version = g_strdup(value->value);
}

static char *find_version(const Environment *environment, const char *datadir)
{
    char *version = prrte_is_mpirun(environment)
                        ? g_strdup(environment_get(environment, "OMPI_VERSION"))
                        : told(environment, "version");
    g_autofree char *path = g_build_filename(datadir, "mpicc-wrapper-data.txt", NULL);
    if (!version)
        flat_file_load(path, keep_version, (void *)&version);
    if (has_prrte(version))
        return version;
    g_free(version);
    return g_strdup(has_prrte(BUILT_OMPI_VERSION) ? BUILT_OMPI_VERSION : "5");
}

/* Under mpirun a rank takes these parameters from PMIx's variables too. */
static void choose(Environment *for_ranks, const Environment *environment, const char *key)
{
    g_autofree char *name = g_strconcat(MCA_ENV_PREFIX, key, NULL);
    g_autofree char *pmix_name = g_strconcat("PMIX_MCA_", key, NULL);
    g_autofree char *mpiruns = told(environment, key);
    if (mpiruns || !environment_get(for_ranks, name))
        environment_set(for_ranks, name,
                        mpiruns ? mpiruns : environment_get(environment, pmix_name));
}

OpenMpi *open_mpi_find(const Prrte *prrte, const Environment *environment, bool reads_home)
{
    OpenMpi *open_mpi = g_new(OpenMpi, 1);
    open_mpi->sysconfdir = find_sysconfdir(prrte, environment);
    open_mpi->datadir = g_build_filename(prrte->datadir, "openmpi", NULL);
    open_mpi->version = find_version(environment, open_mpi->datadir);

    open_mpi->for_ranks = environment_capture();
    launcher_flags_set_for_ranks(prrte->flags, ANY_PROGRAM, open_mpi->for_ranks);
    choose(open_mpi->for_ranks, environment, INI_FILES_PARAMETER);
    choose(open_mpi->for_ranks, environment, INI_HOSTNAME_PARAMETER);
    choose(open_mpi->for_ranks, environment, INI_SYSCONFDIR_PARAMETER);
    struct ompi_build build = {open_mpi->version, open_mpi->sysconfdir, open_mpi->datadir,
                               .reads_home = reads_home};
    setup_predict(&open_mpi->setup, &build, open_mpi->for_ranks);
    return open_mpi;
}

void open_mpi_free(OpenMpi *open_mpi)
{
    if (!open_mpi)
        return;
    setup_clear(&open_mpi->setup);
    environment_free(open_mpi->for_ranks);
    g_free(open_mpi->version);
    g_free(open_mpi->sysconfdir);
    g_free(open_mpi->datadir);
    g_free(open_mpi);
}

/* Ranks start in mpirun's folder, and daemons do not. */
static char *with_absolute_paths(const char *list)
{
    g_autofree char *here = g_get_current_dir();
    g_auto(GStrv) paths = g_strsplit(list, ",", -1);
    for (char **path = paths; *path; path++) {
        g_autofree char *given = g_strstrip(*path);
        *path = *given && *given != '/' ? g_build_filename(here, given, NULL) : g_strdup(given);
    }
    return g_strjoinv(",", paths);
}

/* Each host has the system's files itself, and they may differ from this one's. */
static bool is_set_by_system(const OpenMpi *open_mpi, const char *key)
{
    g_autoptr(OtherSources) sources = setup_read_sources(&open_mpi->setup, open_mpi->for_ranks);
    g_autoptr(Outcome) outcome = outcome_without_ini(sources);
    const struct setting *winner = outcome_winner(outcome, key);
    return winner && (level_of(winner->assignment) == LEVEL_SYSTEM_FILE ||
                      level_of(winner->assignment) == LEVEL_OVERRIDE_FILE);
}

static void tell_users_choices(const OpenMpi *open_mpi)
{
    const Setup *setup = &open_mpi->setup;
    if (setup->ini_files && !is_set_by_system(open_mpi, INI_FILES_PARAMETER)) {
        bool is_off = setup_is_off(setup) || !*setup->ini_files;
        g_autofree char *list = is_off ? g_strdup("none") : with_absolute_paths(setup->ini_files);
        tell(INI_FILES_PARAMETER, list);
    }
    if (!setup->is_own_host && !is_set_by_system(open_mpi, INI_HOSTNAME_PARAMETER))
        tell(INI_HOSTNAME_PARAMETER, setup->host);
    if (strcmp(setup->ini_sysconfdir, open_mpi->sysconfdir) != 0 &&
        !is_set_by_system(open_mpi, INI_SYSCONFDIR_PARAMETER)) {
        g_autofree char *folder = with_absolute_paths(setup->ini_sysconfdir);
        tell(INI_SYSCONFDIR_PARAMETER, folder);
    }
}

void open_mpi_tell_daemons(const OpenMpi *open_mpi, const Prrte *prrte)
{
    tell_users_choices(open_mpi);
    if (setup_is_off(&open_mpi->setup))
        return;
    tell("version", open_mpi->version);
    if (strcmp(open_mpi->sysconfdir, prrte->sysconfdir) != 0)
        tell("sysconfdir", open_mpi->sysconfdir);
}

void tell_daemons_not_to_call(void)
{
    tell("unreachable_host", g_get_host_name());
}

bool daemon_cannot_call(const Environment *environment)
{
    g_autofree char *host = told(environment, "unreachable_host");
    return host && strcmp(host, g_get_host_name()) != 0;
}
