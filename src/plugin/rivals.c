#include "rivals.h"

#include "ompi/ini_search.h"
#include "param_key.h"

#include <stdlib.h>
#include <unistd.h>

struct collection {
    const struct opal *opal;
    GHashTable *rivals;
    const char *system_path;
    const char *path; /* of the file being read */
    enum level level;
};

/* Open MPI's reader passes no data to its callback. */
static struct collection *reading;

static void rival_free(void *data)
{
    struct rival *rival = data;
    g_free((char *)rival->setting.key);
    g_free((char *)rival->setting.value);
    g_free(rival);
}

static GHashTable *rivals_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, rival_free);
}

static struct rival *add(GHashTable *rivals, const struct mca_params_setting *setting,
                         enum level level)
{
    struct rival *rival = g_new(struct rival, 1);
    *rival = (struct rival){*setting, level, false};
    rival->setting.key = g_strdup(setting->key);
    rival->setting.value = g_strdup(setting->value ? setting->value : "");
    g_hash_table_replace(rivals, (char *)rival->setting.key, rival);
    return rival;
}

static void add_file_entry(const struct mca_params_setting *entry, void *data)
{
    const struct collection *collection = data;
    bool is_system = strcmp(entry->file, collection->system_path) == 0;
    add(collection->rivals, entry, is_system ? LEVEL_SYSTEM_CONF : LEVEL_USER_CONF);
}

static void add_line(const char *key, const char *value)
{
    unsigned line = (unsigned)*reading->opal->keyval_line;
    add(reading->rivals, &(struct mca_params_setting){key, value, reading->path, line},
        reading->level);
}

static void add_file(const struct opal *opal, GHashTable *rivals, const char *path,
                     enum level level)
{
    struct collection collection = {opal, rivals, NULL, path, level};
    reading = &collection;
    opal->call.keyval_parse(path, add_line);
    reading = NULL;
}

/*
 * With OMPIHOME set, 5.0's mpirun copies the user's file and the system file into the ranks'
 * environment, each after its mark. What was given with --mca stands before both.
 */
#define USER_MARK "OPAL_USER_PARAMS_GIVEN"
#define SYSTEM_MARK "OPAL_SYS_PARAMS_GIVEN"

static bool is_parameter(const char *entry)
{
    return g_str_has_prefix(entry, MCA_ENV_PREFIX) || g_str_has_prefix(entry, "PMIX_MCA_") ||
           g_str_has_prefix(entry, "PRTE_MCA_");
}

/* NULL if a wrapper script has shuffled the environment. */
static char **find_ordered_user_mark(void)
{
    char **mark = environ;
    while (*mark && !g_str_has_prefix(*mark, USER_MARK "="))
        mark++;
    char **next = *mark ? mark + 1 : mark;
    while (*next && is_parameter(*next))
        next++;
    return *next && g_str_has_prefix(*next, SYSTEM_MARK "=") ? mark : NULL;
}

/* The files that mpirun has copied, as this host sees them. */
struct copied_files {
    GHashTable *system;
    GHashTable *user;
    char **user_mark;
};

static void read_copied_files(const struct collection *collection, struct copied_files *copied)
{
    const char *prefix = getenv("OMPIHOME");
    g_autofree char *system_path = prefix ? g_build_filename(prefix, "etc", SYSTEM_CONF_NAME, NULL)
                                          : g_strdup(collection->system_path);
    add_file(collection->opal, copied->system, system_path, LEVEL_SYSTEM_CONF);
    if (getenv("HOME")) {
        g_autofree char *user_path = g_build_filename(getenv("HOME"), USER_CONF_NAME, NULL);
        add_file(collection->opal, copied->user, user_path, LEVEL_USER_CONF);
    }
    copied->user_mark = find_ordered_user_mark();
}

static void add_variable(GHashTable *rivals, const struct copied_files *copied, char **entry)
{
    const char *equals = strchr(*entry, '=');
    g_autofree char *key = span_dup((struct span){*entry + strlen(MCA_ENV_PREFIX), equals});
    struct mca_params_setting setting = {key, equals + 1, NULL, 0};
    const struct rival *system = g_hash_table_lookup(copied->system, key);
    const struct rival *user = g_hash_table_lookup(copied->user, key);

    if (!system || strcmp(system->setting.value, setting.value) != 0 ||
        (copied->user_mark && entry < copied->user_mark)) {
        add(rivals, &setting, LEVEL_ENVIRONMENT);
    } else if (!user) {
        add(rivals, &setting, LEVEL_SYSTEM_CONF);
    } else {
        /* mpirun has written the system file's value over the user's. */
        setting.value = user->setting.value;
        add(rivals, &setting, LEVEL_USER_CONF)->displaced = true;
    }
}

static void add_environment(const struct collection *collection)
{
    g_autoptr(GHashTable) system = rivals_new();
    g_autoptr(GHashTable) user = rivals_new();
    struct copied_files copied = {system, user, NULL};
    if (getenv(SYSTEM_MARK))
        read_copied_files(collection, &copied);
    for (char **entry = environ; entry && *entry; entry++) {
        if (g_str_has_prefix(*entry, MCA_ENV_PREFIX) && strchr(*entry, '='))
            add_variable(collection->rivals, &copied, entry);
    }
}

GHashTable *rivals_collect(const struct opal *opal, const struct file_values *files,
                           const char *override_path)
{
    /* Spelt as Open MPI spells it, to compare with its file names. */
    int folder_length = (int)(strlen(override_path) - strlen(OVERRIDE_CONF_NAME));
    g_autofree char *system_path =
        g_strdup_printf("%.*s" SYSTEM_CONF_NAME, folder_length, override_path);
    struct collection collection = {opal, rivals_new(), system_path, NULL, LEVEL_DEFAULT};

    if (files)
        file_values_foreach(files, add_file_entry, &collection);
    add_environment(&collection);
    if (files)
        add_file(opal, collection.rivals, override_path, LEVEL_OVERRIDE);
    return collection.rivals;
}

enum level rivals_level(GHashTable *rivals, const char *key)
{
    const struct rival *rival = g_hash_table_lookup(rivals, key);
    return rival ? rival->level : LEVEL_DEFAULT;
}
