#include "sources.h"

#include "handoff/journal.h"
#include "handoff/notes.h"
#include "ompi/flat_file.h"
#include "precedence/levels.h"

void flat_paths_init(struct flat_paths *paths, const char *sysconfdir, const char *listed,
                     const char *tune)
{
    *paths = (struct flat_paths){
        /* These are spelt as Open MPI spells them, to compare with its file names. */
        .system = g_strconcat(sysconfdir, "/" SYSTEM_CONF_NAME, NULL),
        .override = g_strconcat(sysconfdir, "/" OVERRIDE_CONF_NAME, NULL),
        .listed = g_strdup(listed ? listed : ""),
        .tune = g_strdup(tune ? tune : ""),
    };
}

void flat_paths_clear(struct flat_paths *paths)
{
    g_free(paths->system);
    g_free(paths->override);
    g_free(paths->listed);
    g_free(paths->tune);
}

/* Higher for a path further left in the list, and 0 for one that is not in it. */
static int order_in(const char *list, const char *path)
{
    /* Open MPI puts further files in front with a colon, and so never reads those of -am. */
    for (const char *at = list; *path && (at = strstr(at, path)); at++) {
        if ((at == list || is_one_of(at[-1], ",:")) && strchr(",:", at[strlen(path)]))
            return (int)strlen(at);
    }
    return 0;
}

static struct origin origin_of_file(const struct flat_paths *paths, const char *path)
{
    int order = order_in(paths->tune, path);
    if (order)
        return (struct origin){.level = LEVEL_TUNE_FILE, .file_order = order};
    if (strcmp(path, paths->system) == 0)
        return (struct origin){.level = LEVEL_SYSTEM_FILE};
    return (struct origin){.level = LEVEL_USER_FILE, .file_order = order_in(paths->listed, path)};
}

void flat_sources_add(OtherSources *sources, const struct flat_paths *paths,
                      const struct other_value *value)
{
    struct other_value placed = *value;
    placed.origin = origin_of_file(paths, value->file);
    /* Open MPI loads this file by itself for --with-ft, as defaults that every file beats. */
    if (placed.origin.level == LEVEL_TUNE_FILE ||
        !g_str_has_suffix(value->file, "/amca-param-sets/ft-mpi"))
        other_sources_add(sources, &placed);
}

struct flat_target {
    OtherSources *sources;
    const struct flat_paths *paths;
};

static void add_value(const struct other_value *value, void *data)
{
    const struct flat_target *target = data;
    flat_sources_add(target->sources, target->paths, value);
}

static void read_list(struct flat_target *target, const char *list)
{
    g_auto(GStrv) files = g_strsplit(list, ",", -1);
    for (guint i = g_strv_length(files); i-- > 0;)
        flat_file_load(files[i], add_value, target);
}

void flat_sources_read(OtherSources *sources, const struct flat_paths *paths)
{
    if (flat_paths_are_off(paths))
        return;
    struct flat_target target = {sources, paths};
    read_list(&target, paths->listed);
    read_list(&target, paths->tune);
}

static void add_override_value(const struct other_value *value, void *data)
{
    const struct flat_target *target = data;
    struct other_value placed = *value;
    placed.origin.level = LEVEL_OVERRIDE_FILE;
    placed.origin.unseen = flat_paths_are_off(target->paths);
    other_sources_add(target->sources, &placed);
}

void flat_sources_read_override(OtherSources *sources, const struct flat_paths *paths)
{
    flat_file_load(paths->override, add_override_value, &(struct flat_target){sources, paths});
}

enum level level_of_variable(const Environment *environment, const char *name)
{
    return journal_is_exported(environment, name) ? LEVEL_EXPORTED : LEVEL_ENVIRONMENT;
}

void env_sources_add_parameters(OtherSources *sources, const Environment *environment,
                                const struct flat_paths *paths)
{
    mpirun_copies_add_own_parameters(sources, environment);
    struct mpirun_copies *copies = mpirun_copies_new(environment, paths, sources->release);
    g_autoptr(GPtrArray) keys = environment_names(environment, MCA_ENV_PREFIX);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *name = g_strconcat(MCA_ENV_PREFIX, keys->pdata[i], NULL);
        struct other_value value = {
            .key = keys->pdata[i],
            .value = environment_get(environment, name),
            .origin = {.level = level_of_variable(environment, name), .in_environment = true},
        };
        if (value.origin.level == LEVEL_ENVIRONMENT)
            mpirun_copies_set_origin(copies, &value);
        else
            value.origin.is_list_item = journal_has_mark(environment, name, MARK_LIST_ITEM);
        other_sources_add(sources, &value);
    }
    mpirun_copies_free(copies);
}

void env_sources_add_variables(OtherSources *sources, const Environment *environment,
                               const GPtrArray *ini_assignments)
{
    for (guint i = 0; i < ini_assignments->len; i++) {
        const char *key = ((const Assignment *)ini_assignments->pdata[i])->key;
        const char *name = param_key_env_name(key);
        struct other_value value = {key, .value = name ? environment_get(environment, name) : NULL};
        if (!value.value)
            continue;
        value.origin.level = level_of_variable(environment, name);
        other_sources_add_variable(sources, &value);
    }
}

void env_sources_add_library_variables(OtherSources *sources, const Environment *environment)
{
    static const char *const prefixes[] = {"UCX_", "NCCL_", "FI_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autoptr(GPtrArray) names = environment_names(environment, prefixes[i]);
        for (guint j = 0; j < names->len; j++) {
            g_autofree char *key = g_strconcat(ENV_KEY_PREFIX, prefixes[i], names->pdata[j], NULL);
            const char *name = param_key_env_name(key);
            other_sources_add_variable(
                sources,
                &(struct other_value){key, environment_get(environment, name),
                                      .origin.level = level_of_variable(environment, name)});
        }
    }
}

/* mpirun writes over the variable that the user has exported, and so does this. */
static void add(const struct other_value *variable, void *sources)
{
    g_autofree char *key = g_strconcat(ENV_KEY_PREFIX, variable->key, NULL);
    struct other_value value = {
        key, variable->value, variable->file, variable->line, {.level = LEVEL_ENVIRONMENT}};
    other_sources_add_variable(sources, &value);
}

/* An item without a value passes the user's own variable on. */
static void add_list(OtherSources *sources, const struct setting *list, const char *delimiter)
{
    g_auto(GStrv) items = g_strsplit(list->value, delimiter, -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (g_strv_length(parts) == 2)
            add(&(struct other_value){parts[0], parts[1], list->file, list->line, {0}}, sources);
    }
}

static void add_env_list(OtherSources *sources)
{
    g_autoptr(Outcome) outcome = outcome_without_ini(sources);
    const struct setting *list = outcome_winner(outcome, "mca_base_env_list");
    const struct setting *delimiter = outcome_winner(outcome, "mca_base_env_list_delimiter");
    /* From 5.0 on, mpirun knows no other delimiter. */
    bool is_chosen =
        release_has(sources->release, TRAIT_HAS_ORTE) && delimiter && strlen(delimiter->value) == 1;
    if (list)
        add_list(sources, list, is_chosen ? delimiter->value : ";");
}

static void add_files(OtherSources *sources, const char *list)
{
    g_auto(GStrv) files = g_strsplit(list, ",", -1);
    for (guint i = g_strv_length(files); i-- > 0;)
        flat_file_load_variables(files[i], add, sources);
}

/* On 4.1 the -x lines of the override file replace all others. Later only --tune's count. */
static void add_x_lines(OtherSources *sources, const struct flat_paths *paths)
{
    if (flat_paths_are_off(paths))
        return;
    if (release_has(sources->release, TRAIT_HAS_ORTE)) {
        if (flat_file_load_variables(paths->override, add, sources))
            return;
        add_files(sources, paths->listed);
    }
    add_files(sources, paths->tune);
}

void mpirun_variables_add(OtherSources *sources, const struct flat_paths *paths)
{
    add_env_list(sources);
    add_x_lines(sources, paths);
}
