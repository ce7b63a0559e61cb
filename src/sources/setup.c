#include "setup.h"

#include "env_sources.h"
#include "model/levels.h"
#include "mpirun_copies.h"
#include "param_key.h"

#include <limits.h>
#include <unistd.h>

void setup_clear(Setup *setup)
{
    flat_paths_clear(&setup->flat);
    g_free(setup->ini_files);
    g_free(setup->ini_sysconfdir);
    g_free(setup->host);
}

/* Open MPI leaves the CR of a flat file's CRLF in the value. NULL stays NULL. */
static char *trimmed(const char *value)
{
    return value ? g_strstrip(g_strdup(value)) : NULL;
}

void setup_choose_host(Setup *setup, const char *value)
{
    char own_name[HOST_NAME_MAX + 1] = "";
    gethostname(own_name, sizeof own_name - 1);
    g_autofree char *chosen = trimmed(value);
    setup->host = g_strdup(chosen && *chosen ? chosen : own_name);
    setup->is_own_host = strcmp(setup->host, own_name) == 0;
}

void setup_choose_ini_sysconfdir(Setup *setup, const char *value)
{
    setup->ini_sysconfdir = trimmed(value && *value ? value : setup->build.sysconfdir);
}

void setup_choose_ini_files(Setup *setup, const char *value, bool user_chose_flat_files)
{
    /* Under OMPIHOME "none" is Open MPI's own default for the flat files, not the user's wish. */
    bool wants_no_files = !value && user_chose_flat_files && flat_paths_are_off(&setup->flat);
    setup->ini_files = trimmed(wants_no_files ? "" : value);
}

static OtherSources *read_sources(const Setup *setup, const Environment *environment,
                                  const char *wanted_in_key)
{
    OtherSources *sources = other_sources_new(setup->release);
    sources->wanted_in_key = wanted_in_key;
    flat_sources_read(sources, &setup->flat);
    env_sources_add_parameters(sources, environment, &setup->flat);
    flat_sources_read_override(sources, &setup->flat);
    return sources;
}

OtherSources *setup_read_sources(const Setup *setup, const Environment *environment)
{
    return read_sources(setup, environment, NULL);
}

/* The parameters that choose the flat files can come from the environment only. */
static const char *base_variable(const Environment *environment, const char *key)
{
    g_autofree char *long_name = g_strconcat(MCA_ENV_PREFIX "opal_", key, NULL);
    g_autofree char *name = g_strconcat(MCA_ENV_PREFIX, key, NULL);
    const char *value = environment_get(environment, long_name);
    return value ? value : environment_get(environment, name);
}

char *with_home_folder(const char *value, const Environment *environment)
{
    const char *home = environment_get(environment, "HOME");
    if (value && home && g_str_has_prefix(value, "~/"))
        return g_strconcat(home, value + 1, NULL);
    return g_strdup(value);
}

static char *default_flat_files(const struct ompi_build *build, const Environment *environment)
{
    if (environment_get(environment, SYSTEM_FILE_COPIED))
        return g_strdup("none");
    const char *home = environment_get(environment, "HOME");
    if (!home || !build->reads_home || environment_get(environment, USER_FILE_COPIED))
        return g_strconcat(build->sysconfdir, "/" SYSTEM_CONF_NAME, NULL);
    return g_strconcat(home, "/" USER_CONF_NAME ",", build->sysconfdir, "/" SYSTEM_CONF_NAME, NULL);
}

/* Open MPI looks for a bare name among its own sets first, and then in the working folder. */
static char *find_parameter_set(const struct ompi_build *build, const Environment *environment,
                                const char *name)
{
    const char *forced = base_variable(environment, "mca_base_param_file_path_force");
    const char *chosen = base_variable(environment, "mca_base_param_file_path");
    g_autofree char *usual =
        g_build_filename(build->datadir ? build->datadir : ".", "amca-param-sets", NULL);
    g_autofree char *list = g_strjoin(":", forced ? forced : "", chosen ? chosen : usual, NULL);
    g_auto(GStrv) folders = g_strsplit(list, ":", -1);
    for (char **folder = folders; *folder && !strchr(name, '/'); folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (**folder && access(path, R_OK) == 0)
            return g_steal_pointer(&path);
    }
    return forced && *name != '/' ? g_build_filename(forced, name, NULL) : g_strdup(name);
}

static char *find_tune_files(const struct ompi_build *build, const Environment *environment)
{
    g_autofree char *list =
        with_home_folder(base_variable(environment, "mca_base_envar_file_prefix"), environment);
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *bare = *name;
        *name = find_parameter_set(build, environment, bare);
    }
    return g_strjoinv(",", names);
}

static const char *own_parameter(const Outcome *outcome, const Environment *environment,
                                 const char *key)
{
    const struct setting *winner = outcome_winner(outcome, key);
    const char *copy = mpirun_copy_of_base_parameter(environment, key);
    if (copy && (!winner || level_of(winner->assignment) < LEVEL_ENVIRONMENT))
        return copy;
    return winner && !winner->assignment->other->origin.unseen ? winner->value : NULL;
}

void setup_predict(Setup *setup, const struct ompi_build *build, const Environment *environment)
{
    *setup = (Setup){.build = *build, .release = release_of(build->version)};
    const char *given = base_variable(environment, "mca_param_files");
    g_autofree char *listed = with_home_folder(
        given ? given : base_variable(environment, "mca_base_param_files"), environment);
    g_autofree char *usual = default_flat_files(build, environment);
    g_autofree char *tune = find_tune_files(build, environment);
    flat_paths_init(&setup->flat, build->sysconfdir, listed ? listed : usual, tune);

    g_autoptr(OtherSources) sources = read_sources(setup, environment, "mca_base_ini_");
    g_autoptr(Outcome) outcome = outcome_without_ini(sources);
    g_autofree char *ini_files =
        with_home_folder(own_parameter(outcome, environment, INI_FILES_PARAMETER), environment);
    setup_choose_ini_files(setup, ini_files, listed != NULL);
    g_autofree char *ini_sysconfdir = with_home_folder(
        own_parameter(outcome, environment, INI_SYSCONFDIR_PARAMETER), environment);
    setup_choose_ini_sysconfdir(setup, ini_sysconfdir);
    setup_choose_host(setup, own_parameter(outcome, environment, INI_HOSTNAME_PARAMETER));
}
