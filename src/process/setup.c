#include "setup.h"

#include "base/file.h"
#include "handoff/notes.h"
#include "ompi/names.h"
#include "precedence/levels.h"

#include <limits.h>
#include <unistd.h>

void setup_clear(Setup *setup)
{
    flat_paths_clear(&setup->flat);
    g_free(setup->ini_files);
    g_free(setup->ini_sysconfdir);
    g_free(setup->host);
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

/* Open MPI reads a leading "~/" in any string as the home folder. */
static char *with_home_folder(const char *value, const Environment *environment)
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

/* NULL if nothing sets it. Open MPI leaves the CR of a flat file's CRLF in the value. */
static char *own_parameter(const Outcome *outcome, const Environment *environment, const char *key)
{
    const struct setting *winner = outcome_winner(outcome, key);
    if (!winner || winner->assignment->other->origin.unseen)
        return NULL;
    return g_strstrip(with_home_folder(winner->value, environment));
}

void setup_choose(Setup *setup, const OtherSources *sources, const Environment *environment,
                  bool user_chose_flat_files)
{
    g_autoptr(Outcome) outcome = outcome_without_ini(sources);
    setup->ini_files = own_parameter(outcome, environment, INI_FILES_PARAMETER);
    /* A user who turns the flat files off gets no INI either. Under OMPIHOME, Open MPI does so. */
    if (!setup->ini_files && user_chose_flat_files && flat_paths_are_off(&setup->flat))
        setup->ini_files = g_strdup("");

    g_autofree char *folder = own_parameter(outcome, environment, INI_SYSCONFDIR_PARAMETER);
    setup->ini_sysconfdir = g_strdup(folder && *folder ? folder : setup->build.sysconfdir);

    char own_name[HOST_NAME_MAX + 1] = "";
    gethostname(own_name, sizeof own_name - 1);
    g_autofree char *host = own_parameter(outcome, environment, INI_HOSTNAME_PARAMETER);
    setup->host = g_strdup(host && *host ? host : own_name);
    setup->is_own_host = strcmp(setup->host, own_name) == 0;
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

    g_autoptr(OtherSources) sources = read_sources(setup, environment, OWN_PARAMETER_PREFIX);
    setup_choose(setup, sources, environment, listed != NULL);
}

const char *module_pmix_folder(const Environment *environment)
{
    const char *folders = environment_get(environment, PMIX_COMPONENT_PATH_VARIABLE);
    return folders && g_str_has_suffix(folders, "/mca-params/pmix") && !strchr(folders, ':')
               ? folders
               : NULL;
}

/* Only $HOME, as in Open MPI: the user database may be on the network. */
static char *user_folder(const struct ompi_build *build)
{
    const char *home = g_getenv("HOME");
    return build->reads_home && home && *home ? g_build_filename(home, ".openmpi", NULL) : NULL;
}

char *ini_search_default_list(const Setup *setup)
{
    g_autofree char *folder = user_folder(&setup->build);
    g_autofree char *system = g_build_filename(setup->ini_sysconfdir, INI_NAME, NULL);
    return folder ? g_strconcat(folder, "/" INI_NAME ",", system, NULL) : g_steal_pointer(&system);
}

static void add_defaults(GPtrArray *files, const Setup *setup)
{
    file_list_add_default(files, setup->ini_sysconfdir);
    g_autofree char *folder = user_folder(&setup->build);
    if (!folder)
        return;
    guint system_count = files->len;
    file_list_add_default(files, folder);
    /* After su or sudo, $HOME or its .openmpi may be someone else's, and closed to this user. */
    if (files->len > system_count && ((File *)files->pdata[system_count])->failure &&
        eaccess(folder, X_OK) != 0)
        g_ptr_array_set_size(files, (int)system_count);
}

/* The leftmost entry wins, so it comes last. */
static void add_listed(GPtrArray *files, const char *list)
{
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    for (guint i = g_strv_length(entries); i-- > 0;) {
        g_autofree char *path = span_dup(span_trim(span_of(entries[i])));
        if (*path)
            file_list_add_path(files, path);
    }
}

GPtrArray *ini_search_load(const Setup *setup)
{
    const char *list = setup->ini_files;
    GPtrArray *files = file_list_new();
    if (!list)
        add_defaults(files, setup);
    else if (strcmp(list, "none") != 0)
        add_listed(files, list);
    return files;
}
