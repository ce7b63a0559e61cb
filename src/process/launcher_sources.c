#include "launcher_sources.h"

#include "handoff/notes.h"
#include "ompi/flat_file.h"
#include "ompi/names.h"

#define PMIX_USER_NAME ".pmix/mca-params.conf"
#define PMIX_FILES_VARIABLE "PMIX_MCA_mca_base_param_files"

/* How the values of one file or of the environment are added. */
struct destination {
    OtherSources *sources;
    struct origin origin;
    OtherSources *for_other_keys; /* or NULL */
};

static char *replace_start(const char *key, const char *start, const char *replacement)
{
    return g_str_has_prefix(key, start) ? g_strconcat(replacement, key + strlen(start), NULL)
                                        : NULL;
}

char *launcher_key_for_old_name(const char *key)
{
    char *renamed = replace_start(key, "orte_", "prte_");
    renamed = renamed ? renamed : replace_start(key, "plm_rsh_", "plm_ssh_");
    return renamed ? renamed : g_strdup(key);
}

bool launcher_may_take(const char *key)
{
    g_autofree char *renamed = launcher_key_for_old_name(key);
    return launcher_project_of(renamed);
}

char *launcher_echo_of(const char *key)
{
    char *echo = replace_start(key, "oob_", "ptl_");
    if (echo && !launcher_key_is_synonym(echo))
        g_clear_pointer(&echo, g_free);
    return echo;
}

static void add_as(const struct destination *into, const char *key, const struct other_value *value)
{
    struct other_value placed = {key, value->value, value->file, value->line, into->origin};
    if (key && launcher_project_of(key))
        other_sources_add(into->sources, &placed);
    else if (key && into->for_other_keys)
        other_sources_add(into->for_other_keys, &placed);
}

static void add_value(const struct other_value *value, void *into)
{
    add_as(into, value->key, value);
}

static void add_with_echo(const struct other_value *value, void *into)
{
    g_autofree char *echo = launcher_echo_of(value->key);
    add_as(into, value->key, value);
    add_as(into, echo, value);
}

static void add_translated(const struct other_value *value, void *into)
{
    g_autofree char *key = launcher_key_for_old_name(value->key);
    struct other_value renamed = *value;
    renamed.key = key;
    add_with_echo(&renamed, into);
}

/* Of the system file's keys, the launcher leaves PMIx's to the ranks. */
static void add_translated_for_prrte(const struct other_value *value, void *into)
{
    if (launcher_project_of(value->key) != PROJECT_PMIX)
        add_translated(value, into);
}

static void add_file_in(const char *folder, const char *name,
                        void (*add)(const struct other_value *value, void *into),
                        struct destination into)
{
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;
    if (path)
        flat_file_load(path, add, &into);
}

static void add_pmix_files(OtherSources *sources, const struct launcher_files *files)
{
    if (!files->pmix_listed || !files->pmix_override || strcmp(files->pmix_listed, "none") == 0)
        return;
    g_autofree char *sysconfdir = g_path_get_dirname(files->pmix_override);
    g_autofree char *system = g_strconcat(sysconfdir, "/" PMIX_SYSTEM_NAME, NULL);
    g_auto(GStrv) paths = g_strsplit(files->pmix_listed, ",", -1);
    for (int count = (int)g_strv_length(paths), i = count; i-- > 0;) {
        enum level level = strcmp(paths[i], system) == 0 ? LEVEL_SYSTEM_FILE : LEVEL_USER_FILE;
        struct origin origin = {.level = level, .file_order = count - i};
        flat_file_load(paths[i], add_value,
                       &(struct destination){sources, origin, files->for_open_mpi});
    }
    flat_file_load(
        files->pmix_override, add_value,
        &(struct destination){sources, {.level = LEVEL_OVERRIDE_FILE}, files->for_open_mpi});
}

/* PRRTE copies its files into the environment. */
static void add_prrte_files(OtherSources *sources, const char *sysconfdir, const char *home)
{
    add_file_in(
        sysconfdir, "prte-mca-params.conf", add_with_echo,
        (struct destination){sources, {.level = LEVEL_SYSTEM_FILE, .in_environment = true}, NULL});
    add_file_in(
        home, ".prte/mca-params.conf", add_with_echo,
        (struct destination){sources, {.level = LEVEL_USER_FILE, .in_environment = true}, NULL});
}

static struct other_value value_of_variable(const Environment *environment, const char *prefix,
                                            const char *key)
{
    g_autofree char *name = g_strconcat(prefix, key, NULL);
    return (struct other_value){.key = key, .value = environment_get(environment, name)};
}

static void add_if_pmixs(const struct other_value *value, void *into)
{
    if (launcher_project_of(value->key) == PROJECT_PMIX)
        add_value(value, into);
}

static void add_users_open_mpi_sources(OtherSources *sources, const Environment *environment,
                                       void (*add)(const struct other_value *value, void *into))
{
    add_file_in(environment_get(environment, "HOME"), USER_CONF_NAME, add,
                (struct destination){sources, {.level = LEVEL_USER_FILE}, NULL});
    g_autoptr(GPtrArray) keys = environment_names(environment, MCA_ENV_PREFIX);
    for (guint i = 0; i < keys->len; i++) {
        struct other_value value = value_of_variable(environment, MCA_ENV_PREFIX, keys->pdata[i]);
        add(&value, &(struct destination){sources, {.level = LEVEL_ENVIRONMENT}, NULL});
    }
}

/* They are not marked as in the environment, since PRRTE's own system file may keep them out. */
static void add_open_mpis_sources(OtherSources *sources, const Environment *environment)
{
    add_file_in(environment_get(environment, "OMPIHOME"), "etc/" SYSTEM_CONF_NAME,
                add_translated_for_prrte,
                (struct destination){sources, {.level = LEVEL_SYSTEM_FILE}, NULL});
    add_users_open_mpi_sources(sources, environment, add_translated);
}

static void add_variables(OtherSources *sources, const Environment *environment,
                          enum launcher_project project)
{
    const char *prefix = launcher_variable_prefix(project);
    g_autoptr(GPtrArray) keys = environment_names(environment, prefix);
    for (guint i = 0; i < keys->len; i++) {
        struct other_value value = value_of_variable(environment, prefix, keys->pdata[i]);
        bool is_copy = mpirun_noted_copy(environment, value.key, value.value);
        g_autofree char *name = g_strconcat(prefix, value.key, NULL);
        value.origin.level = is_copy ? LEVEL_SYSTEM_FILE : level_of_variable(environment, name);
        value.origin.in_environment = true;
        if (launcher_project_of(value.key) == project)
            other_sources_add(sources, &value);
    }
}

void launcher_sources_add(OtherSources *sources, const struct launcher_files *files,
                          const Environment *environment)
{
    add_pmix_files(sources, files);
    if (files->takes_open_mpis_sources)
        add_open_mpis_sources(sources, environment);
    if (files->prrte_sysconfdir)
        add_prrte_files(sources, files->prrte_sysconfdir, environment_get(environment, "HOME"));
    add_variables(sources, environment, PROJECT_PRRTE);
    add_variables(sources, environment, PROJECT_PMIX);
}

void launcher_sources_add_for_ranks(OtherSources *sources, const Environment *environment)
{
    add_users_open_mpi_sources(sources, environment, add_if_pmixs);
}

/* Under OMPIHOME, mpirun writes the values of Open MPI's system file over those of this one. */
void launcher_sources_add_overwritten(OtherSources *sources, const Environment *environment)
{
    if (environment_get(environment, SYSTEM_FILE_COPIED) &&
        !environment_get(environment, PMIX_FILES_VARIABLE))
        add_file_in(environment_get(environment, "HOME"), PMIX_USER_NAME, add_if_pmixs,
                    (struct destination){sources, {.level = LEVEL_USER_FILE}, NULL});
}

static const char *pmix_sysconfdir(const struct ompi_build *build)
{
    return build->pmix_sysconfdir ? build->pmix_sysconfdir : build->sysconfdir;
}

static char *default_pmix_files(const struct ompi_build *build, const Environment *environment)
{
    const char *home = build->reads_home ? environment_get(environment, "HOME") : NULL;
    return g_strconcat(home ? home : "", home ? "/" PMIX_USER_NAME "," : "", pmix_sysconfdir(build),
                       "/" PMIX_SYSTEM_NAME, NULL);
}

static void add_with_pmix_files(OtherSources *sources, struct launcher_files files,
                                const struct ompi_build *build, const Environment *environment)
{
    const char *chosen = environment_get(environment, PMIX_FILES_VARIABLE);
    g_autofree char *usual = default_pmix_files(build, environment);
    g_autofree char *override = g_strconcat(pmix_sysconfdir(build), "/" PMIX_OVERRIDE_NAME, NULL);
    files.pmix_listed = chosen ? chosen : usual;
    files.pmix_override = override;
    launcher_sources_add(sources, &files, environment);
}

void launcher_sources_predict(OtherSources *sources, const struct ompi_build *build,
                              const Environment *environment)
{
    struct launcher_files files = {
        .prrte_sysconfdir = build->prrte_sysconfdir ? build->prrte_sysconfdir : build->sysconfdir,
        .takes_open_mpis_sources =
            release_has(release_of(build->version), TRAIT_MPIRUN_READS_OPEN_MPIS_SOURCES),
    };
    add_with_pmix_files(sources, files, build, environment);
    if (!files.takes_open_mpis_sources)
        launcher_sources_add_for_ranks(sources, environment);
}

void launcher_sources_predict_in_rank(OtherSources *sources, const struct ompi_build *build,
                                      const Environment *environment)
{
    /* mpirun has copied the files into the environment, and PMIx then reads none. */
    if (environment_get(environment, "PMIX_PARAM_FILE_PASSED")) {
        launcher_sources_add(sources, &(struct launcher_files){0}, environment);
        if (build->reads_home)
            launcher_sources_add_overwritten(sources, environment);
    } else {
        add_with_pmix_files(sources, (struct launcher_files){0}, build, environment);
        launcher_sources_add_for_ranks(sources, environment);
    }
}

static void copy_unless_launchers(OtherSources *sources, const struct other_assignment *other)
{
    const Assignment *line = other->assignment;
    struct other_value value = {line->key, line->value, line->file, line->line, other->origin};
    if (param_key_env_name(line->key))
        other_sources_add_variable(sources, &value);
    else if (!launcher_project_of(line->key))
        other_sources_add(sources, &value);
}

OtherSources *with_launcher_sources(OtherSources *of_open_mpi, const struct ompi_build *build,
                                    const Environment *environment)
{
    if (!release_has(of_open_mpi->release, TRAIT_HAS_PRRTE))
        return of_open_mpi;
    OtherSources *sources = other_sources_new(of_open_mpi->release);
    for (guint i = 0; i < of_open_mpi->all->len; i++)
        copy_unless_launchers(sources, of_open_mpi->all->pdata[i]);
    other_sources_free(of_open_mpi);
    launcher_sources_predict(sources, build, environment);
    return sources;
}
