#include "mpirun_copies.h"

#include "flat_file.h"
#include "model/names.h"
#include "param_key.h"

struct mpirun_copies {
    GHashTable *system;      /* key -> Assignment, as this host sees the file */
    GHashTable *user;        /* likewise */
    GHashTable *before_mark; /* the keys that mpirun had before it copied any file */
};

static void keep_value(const struct other_value *value, void *table)
{
    Assignment *assignment = assignment_new_verbatim(value->key, value->value,
                                                     g_intern_string(value->file), value->line);
    g_hash_table_replace(table, assignment->key, assignment);
}

static bool is_parameter(const char *name)
{
    return g_str_has_prefix(name, MCA_ENV_PREFIX) || g_str_has_prefix(name, "PMIX_MCA_") ||
           g_str_has_prefix(name, "PRTE_MCA_");
}

/* Each file's values follow its mark, unless a wrapper script has shuffled the environment. */
static void find_keys_before_mark(GHashTable *keys, const Environment *environment)
{
    g_autoptr(GPtrArray) names = environment_names(environment, "");
    guint mark = 0;
    if (!g_ptr_array_find_with_equal_func(names, USER_FILE_COPIED, g_str_equal, &mark))
        return;
    guint next = mark + 1;
    while (next < names->len && is_parameter(names->pdata[next]))
        next++;
    if (next == names->len || strcmp(names->pdata[next], SYSTEM_FILE_COPIED) != 0)
        return;
    for (guint i = 0; i < mark; i++) {
        if (g_str_has_prefix(names->pdata[i], MCA_ENV_PREFIX))
            g_hash_table_add(keys, g_strdup((char *)names->pdata[i] + strlen(MCA_ENV_PREFIX)));
    }
}

/* Both levels beat the INI. Which is which matters only among spellings, and within lists. */
static bool level_of_user_file_matters(const Environment *environment, enum ompi_series series)
{
    g_autoptr(GPtrArray) keys = environment_names(environment, MCA_ENV_PREFIX);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *name = parameter_name(keys->pdata[i], series);
        if (strcmp(name, keys->pdata[i]) != 0 || link_key_parse(name, &(struct link_key){0}))
            return true;
    }
    return false;
}

static void read_system_file(struct mpirun_copies *copies, const Environment *environment,
                             const struct flat_paths *paths)
{
    const char *prefix = environment_get(environment, "OMPIHOME");
    g_autofree char *path =
        prefix ? g_build_filename(prefix, "etc", SYSTEM_CONF_NAME, NULL) : g_strdup(paths->system);
    flat_file_load(path, keep_value, copies->system);
    find_keys_before_mark(copies->before_mark, environment);
}

struct mpirun_copies *mpirun_copies_new(const Environment *environment,
                                        const struct flat_paths *paths, enum ompi_series series)
{
    struct mpirun_copies *copies = g_new(struct mpirun_copies, 1);
    *copies = (struct mpirun_copies){
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, assignment_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, assignment_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    bool has_system = environment_get(environment, SYSTEM_FILE_COPIED);
    if (has_system)
        read_system_file(copies, environment, paths);

    const char *home = environment_get(environment, "HOME");
    if (home && environment_get(environment, USER_FILE_COPIED) &&
        (has_system || level_of_user_file_matters(environment, series))) {
        g_autofree char *path = g_build_filename(home, USER_CONF_NAME, NULL);
        flat_file_load(path, keep_value, copies->user);
    }
    return copies;
}

void mpirun_copies_free(struct mpirun_copies *copies)
{
    g_hash_table_unref(copies->system);
    g_hash_table_unref(copies->user);
    g_hash_table_unref(copies->before_mark);
    g_free(copies);
}

static void credit_to(struct other_value *value, const Assignment *line, enum level level)
{
    value->origin.level = level;
    value->origin.unseen = strcmp(value->value, line->value) != 0;
    value->value = line->value;
    value->file = line->file;
    value->line = line->line;
}

void mpirun_copies_trace(struct mpirun_copies *copies, struct other_value *value)
{
    if (g_hash_table_contains(copies->before_mark, value->key))
        return;
    const Assignment *system = g_hash_table_lookup(copies->system, value->key);
    const Assignment *user = g_hash_table_lookup(copies->user, value->key);
    bool is_systems = system && strcmp(system->value, value->value) == 0;
    /* mpirun writes the system file's value over the user's. */
    if (user && (is_systems || strcmp(user->value, value->value) == 0))
        credit_to(value, user, LEVEL_USER_FILE);
    else if (is_systems)
        credit_to(value, system, LEVEL_SYSTEM_FILE);
}

const char *mpirun_copy_of_base_parameter(const Environment *environment, const char *key)
{
    g_autofree char *name = g_strconcat("PMIX_MCA_", key, NULL);
    return environment_get(environment, USER_FILE_COPIED) ? environment_get(environment, name)
                                                          : NULL;
}
