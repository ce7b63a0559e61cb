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

static void add(GHashTable *rivals, const struct mca_params_setting *setting, enum level level)
{
    struct rival *rival = g_new(struct rival, 1);
    *rival = (struct rival){*setting, level};
    rival->setting.key = g_strdup(setting->key);
    rival->setting.value = g_strdup(setting->value ? setting->value : "");
    g_hash_table_replace(rivals, (char *)rival->setting.key, rival);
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
 * With OMPIHOME set, 5.0's mpirun copies the system file into the ranks' environment, right after
 * this mark. What the user set stands before it, unless a wrapper script has shuffled the order.
 */
#define SYSTEM_MARK "OPAL_SYS_PARAMS_GIVEN"
#define USER_MARK "OPAL_USER_PARAMS_GIVEN"

/* The mark, if the order is still mpirun's: the user's mark, the user's file, then this mark. */
static char **find_ordered_system_mark(void)
{
    char **entry = environ;
    while (*entry && !g_str_has_prefix(*entry, USER_MARK "="))
        entry++;
    if (!*entry)
        return NULL;
    do
        entry++;
    while (*entry &&
           (g_str_has_prefix(*entry, MCA_ENV_PREFIX) || g_str_has_prefix(*entry, "PMIX_MCA_") ||
            g_str_has_prefix(*entry, "PRTE_MCA_")));
    return *entry && g_str_has_prefix(*entry, SYSTEM_MARK "=") ? entry : NULL;
}

static void add_environment(const struct collection *collection)
{
    g_autoptr(GHashTable) copied = rivals_new();
    char **mark = NULL;
    if (getenv(SYSTEM_MARK)) {
        const char *home = getenv("OMPIHOME");
        g_autofree char *path = home ? g_build_filename(home, "etc", SYSTEM_CONF_NAME, NULL)
                                     : g_strdup(collection->system_path);
        add_file(collection->opal, copied, path, LEVEL_SYSTEM_CONF);
        mark = find_ordered_system_mark();
    }

    for (char **entry = environ; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || !g_str_has_prefix(*entry, MCA_ENV_PREFIX))
            continue;
        g_autofree char *key = span_dup((struct span){*entry + strlen(MCA_ENV_PREFIX), equals});
        const struct rival *original = g_hash_table_lookup(copied, key);
        bool is_copy =
            original && strcmp(original->setting.value, equals + 1) == 0 && (!mark || entry > mark);
        add(collection->rivals, &(struct mca_params_setting){key, equals + 1, NULL, 0},
            is_copy ? LEVEL_SYSTEM_CONF : LEVEL_ENVIRONMENT);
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
