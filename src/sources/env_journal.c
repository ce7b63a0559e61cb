#include "env_journal.h"

#include "host_match.h"
#include "model/names.h"
#include "param_key.h"

/* Every launcher that passes any variables on passes those that start with OMPI_. */
#define EXPORT_HOST "OMPI_INI_TOOL_HOST"
#define EXPORT_NAMED_FILES "OMPI_INI_TOOL_NAMED_FILES"

static const struct prefixes {
    const char *before;
    const char *after;
} prefixes[] = {
    [JOURNAL_PLUGIN] = {"OMPI_INI_WAS_", "OMPI_INI_SET_"},
    [JOURNAL_TOOLS] = {"OMPI_INI_TOOL_WAS_", "OMPI_INI_TOOL_SET_"},
};

void journal_change(Environment *environment, enum journal journal, const char *name,
                    const char *value)
{
    const char *present = environment_get(environment, name);
    if (g_strcmp0(present, value) == 0)
        return;
    g_autofree char *before = g_strconcat(prefixes[journal].before, name, NULL);
    g_autofree char *after = g_strconcat(prefixes[journal].after, name, NULL);
    if (!environment_get(environment, before) && !environment_get(environment, after))
        environment_set(environment, before, present);
    environment_set(environment, after, value);
    environment_set(environment, name, value);
}

void journal_sign_export(Environment *environment, const char *hosts, bool from_named_files)
{
    environment_set(environment, EXPORT_HOST, hosts);
    environment_set(environment, EXPORT_NAMED_FILES, from_named_files ? "1" : NULL);
}

bool journal_has_export(const Environment *environment)
{
    return environment_get(environment, EXPORT_HOST) != NULL;
}

bool journal_is_exported(const Environment *environment, const char *name)
{
    if (!journal_has_export(environment))
        return false;
    g_autofree char *after = g_strconcat(prefixes[JOURNAL_TOOLS].after, name, NULL);
    const char *exported = environment_get(environment, after);
    return exported && g_strcmp0(environment_get(environment, name), exported) == 0;
}

/* Returns whether the variable has changed. */
static bool undo(Environment *environment, enum journal journal, const char *name)
{
    g_autofree char *before = g_strconcat(prefixes[journal].before, name, NULL);
    g_autofree char *after = g_strconcat(prefixes[journal].after, name, NULL);
    const char *was = environment_get(environment, before);
    const char *set = environment_get(environment, after);
    bool is_untouched = (was || set) && g_strcmp0(environment_get(environment, name), set) == 0;
    if (is_untouched)
        environment_set(environment, name, was);
    environment_set(environment, before, NULL);
    environment_set(environment, after, NULL);
    return is_untouched;
}

static const char *key_of_variable(const char *name)
{
    return g_str_has_prefix(name, MCA_ENV_PREFIX) ? name + strlen(MCA_ENV_PREFIX) : NULL;
}

/* On the host that they were exported for, values stay where the heir could not set them again. */
static bool stays_on_own_host(const char *name, const struct heir *heir)
{
    const char *key = key_of_variable(name);
    return key ? is_too_early(key, heir->series) : heir->is_launcher;
}

/* Undoes all, or with an heir on the same host what that can set again. The keys may be NULL. */
static void undo_journal(Environment *environment, enum journal journal,
                         const struct heir *heir_on_own_host, GPtrArray *keys)
{
    const char *both[] = {prefixes[journal].before, prefixes[journal].after};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autoptr(GPtrArray) names = environment_names(environment, both[i]);
        for (guint j = 0; j < names->len; j++) {
            const char *name = names->pdata[j];
            if (heir_on_own_host && stays_on_own_host(name, heir_on_own_host))
                continue;
            if (undo(environment, journal, name) && keys && key_of_variable(name))
                g_ptr_array_add(keys, g_strdup(key_of_variable(name)));
        }
    }
}

static void undo_export(Environment *environment, GPtrArray *keys)
{
    undo_journal(environment, JOURNAL_TOOLS, NULL, keys);
    journal_sign_export(environment, NULL, false);
}

static bool names_host(const char *list, const char *host)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        if (is_same_host(*name, host))
            return true;
    }
    return false;
}

GPtrArray *journal_undo_for(Environment *environment, const struct heir *heir)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    undo_journal(environment, JOURNAL_PLUGIN, NULL, keys);

    const char *hosts = environment_get(environment, EXPORT_HOST);
    if (!hosts)
        return keys;
    /* Without the same files, as in a container, the exported values are all that there is. */
    if (!names_host(hosts, heir->host))
        undo_export(environment, keys);
    else if (heir->has_ini_files && !environment_get(environment, EXPORT_NAMED_FILES))
        undo_journal(environment, JOURNAL_TOOLS, heir, keys);
    return keys;
}

void journal_undo_all(Environment *environment)
{
    undo_journal(environment, JOURNAL_PLUGIN, NULL, NULL);
    undo_export(environment, NULL);
}
