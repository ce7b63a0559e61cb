#include "env_journal.h"

#include "span.h"

#include <stdlib.h>
#include <unistd.h>

/* Every launcher that passes any variables on passes those that start with OMPI_. */
#define JOURNAL_PREFIX "OMPI_INI_"
#define AFTER_PREFIX JOURNAL_PREFIX "SET_"
#define BEFORE_PREFIX JOURNAL_PREFIX "WAS_"

void env_put(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

void env_journal_change(const char *name, const char *value)
{
    if (g_strcmp0(getenv(name), value) == 0)
        return;
    g_autofree char *before = g_strconcat(BEFORE_PREFIX, name, NULL);
    g_autofree char *after = g_strconcat(AFTER_PREFIX, name, NULL);
    if (!getenv(before) && !getenv(after))
        env_put(before, getenv(name));
    env_put(after, value);
    env_put(name, value);
}

static void undo(const char *name)
{
    g_autofree char *before = g_strconcat(BEFORE_PREFIX, name, NULL);
    g_autofree char *after = g_strconcat(AFTER_PREFIX, name, NULL);
    if (g_strcmp0(getenv(name), getenv(after)) == 0)
        env_put(name, getenv(before));
    unsetenv(before);
    unsetenv(after);
}

void env_journal_undo(void)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (char **entry = environ; entry && *entry; entry++) {
        if (g_str_has_prefix(*entry, AFTER_PREFIX) || g_str_has_prefix(*entry, BEFORE_PREFIX)) {
            const char *name = *entry + strlen(AFTER_PREFIX);
            g_ptr_array_add(names, g_strndup(name, strcspn(name, "=")));
        }
    }
    for (guint i = 0; i < names->len; i++)
        undo(names->pdata[i]);
}
