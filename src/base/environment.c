#include "environment.h"

#include <string.h>
#include <unistd.h>

struct environment {
    GPtrArray *entries;    /* "NAME=value", or NULL where one was removed */
    GHashTable *positions; /* an entry or a name -> its index + 1 */
    bool has_changed;
};

/* Other threads may hold a pointer into the environment, so like setenv() we free none of it. */
static void *keep_for_good(void *block)
{
    static GSList *blocks;
    blocks = g_slist_prepend(blocks, block);
    return block;
}

static guint hash_name(const void *entry)
{
    guint hash = 5381;
    for (const char *p = entry; *p && *p != '='; p++)
        hash = hash * 33 + (guchar)*p;
    return hash;
}

static gboolean same_name(const void *left, const void *right)
{
    size_t length = strcspn(left, "=");
    return length == strcspn(right, "=") && memcmp(left, right, length) == 0;
}

static void append(Environment *environment, char *entry)
{
    g_ptr_array_add(environment->entries, entry);
    g_hash_table_insert(environment->positions, entry, GUINT_TO_POINTER(environment->entries->len));
}

Environment *environment_new_empty(void)
{
    Environment *environment = g_new(Environment, 1);
    *environment = (Environment){g_ptr_array_new(), g_hash_table_new(hash_name, same_name), false};
    return environment;
}

Environment *environment_capture(void)
{
    Environment *environment = environment_new_empty();
    for (char **entry = environ; entry && *entry; entry++) {
        if (strchr(*entry, '=') && !g_hash_table_contains(environment->positions, *entry))
            append(environment, *entry);
    }
    return environment;
}

void environment_free(Environment *environment)
{
    if (!environment)
        return;
    g_hash_table_unref(environment->positions);
    g_ptr_array_unref(environment->entries);
    g_free(environment);
}

static char **find_entry(const Environment *environment, const char *name)
{
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(environment->positions, name));
    return position ? (char **)&environment->entries->pdata[position - 1] : NULL;
}

const char *environment_get(const Environment *environment, const char *name)
{
    char **entry = find_entry(environment, name);
    return entry && *entry ? strchr(*entry, '=') + 1 : NULL;
}

void environment_set(Environment *environment, const char *name, const char *value)
{
    if (g_strcmp0(environment_get(environment, name), value) == 0)
        return;
    char *text = value ? keep_for_good(g_strconcat(name, "=", value, NULL)) : NULL;
    char **entry = find_entry(environment, name);
    if (entry)
        *entry = text;
    else
        append(environment, text);
    environment->has_changed = true;
}

GPtrArray *environment_names(const Environment *environment, const char *prefix)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    size_t length = strlen(prefix);
    for (guint i = 0; i < environment->entries->len; i++) {
        const char *entry = environment->entries->pdata[i];
        if (entry && strncmp(entry, prefix, length) == 0)
            g_ptr_array_add(names, g_strndup(entry + length, strcspn(entry + length, "=")));
    }
    return names;
}

void environment_commit(Environment *environment)
{
    if (!environment->has_changed)
        return;
    char **entries = keep_for_good(g_new0(char *, environment->entries->len + 1));
    for (guint i = 0, count = 0; i < environment->entries->len; i++) {
        if (environment->entries->pdata[i])
            entries[count++] = environment->entries->pdata[i];
    }
    environ = entries;
    environment->has_changed = false;
}
