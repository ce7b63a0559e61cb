#include "env_journal.h"

#include "host_match.h"

#define EXPORT_HOST EXPORT_NOTE_PREFIX "HOST"
#define EXPORT_NAMED_FILES EXPORT_NOTE_PREFIX "NAMED_FILES"
#define MARK_PREFIX EXPORT_NOTE_PREFIX "MARK_"

static const struct prefixes {
    const char *before;
    const char *after;
} prefixes[] = {
    [JOURNAL_PLUGIN] = {"OMPI_INI_WAS_", "OMPI_INI_SET_"},
    [JOURNAL_TOOLS] = {EXPORT_NOTE_PREFIX "WAS_", EXPORT_NOTE_PREFIX "SET_"},
};

static const char *get_note(const Environment *environment, const char *prefix, const char *name)
{
    g_autofree char *note = g_strconcat(prefix, name, NULL);
    return environment_get(environment, note);
}

static void set_note(Environment *environment, const char *prefix, const char *name,
                     const char *value)
{
    g_autofree char *note = g_strconcat(prefix, name, NULL);
    environment_set(environment, note, value);
}

const char *journal_value(const Environment *environment, enum journal journal, const char *name)
{
    return get_note(environment, prefixes[journal].after, name);
}

void journal_change(Environment *environment, enum journal journal, const char *name,
                    const char *value)
{
    const char *present = environment_get(environment, name);
    if (g_strcmp0(present, value) == 0)
        return;
    if (!get_note(environment, prefixes[journal].before, name) &&
        !journal_value(environment, journal, name))
        set_note(environment, prefixes[journal].before, name, present);
    set_note(environment, prefixes[journal].after, name, value);
    environment_set(environment, name, value);
}

GPtrArray *journal_names(const Environment *environment, enum journal journal)
{
    GPtrArray *names = environment_names(environment, prefixes[journal].after);
    g_autoptr(GPtrArray) replaced = environment_names(environment, prefixes[journal].before);
    for (guint i = 0; i < replaced->len; i++) {
        if (!journal_value(environment, journal, replaced->pdata[i]))
            g_ptr_array_add(names, g_strdup(replaced->pdata[i]));
    }
    return names;
}

void journal_forget(Environment *environment, enum journal journal, const char *name)
{
    set_note(environment, prefixes[journal].before, name, NULL);
    set_note(environment, prefixes[journal].after, name, NULL);
    if (journal == JOURNAL_TOOLS)
        set_note(environment, MARK_PREFIX, name, NULL);
}

bool journal_undo(Environment *environment, enum journal journal, const char *name)
{
    bool is_untouched = g_strcmp0(environment_get(environment, name),
                                  journal_value(environment, journal, name)) == 0;
    if (is_untouched)
        environment_set(environment, name, get_note(environment, prefixes[journal].before, name));
    journal_forget(environment, journal, name);
    return is_untouched;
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

bool journal_export_holds_on(const Environment *environment, const char *host)
{
    const char *list = environment_get(environment, EXPORT_HOST);
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        if (is_same_host(*name, host))
            return true;
    }
    return false;
}

bool journal_export_is_from_named_files(const Environment *environment)
{
    return environment_get(environment, EXPORT_NAMED_FILES) != NULL;
}

bool journal_is_exported(const Environment *environment, const char *name)
{
    const char *exported =
        journal_has_export(environment) ? journal_value(environment, JOURNAL_TOOLS, name) : NULL;
    return exported && g_strcmp0(environment_get(environment, name), exported) == 0;
}

static const char *const marks[] = {[MARK_EVERY_HOST] = "every-host",
                                    [MARK_HOST_ONLY] = "host-only",
                                    [MARK_LIST_ITEM] = "list-item"};

void journal_mark(Environment *environment, const char *name, enum export_mark mark)
{
    set_note(environment, MARK_PREFIX, name, marks[mark]);
}

bool journal_has_mark(const Environment *environment, const char *name, enum export_mark mark)
{
    return g_strcmp0(get_note(environment, MARK_PREFIX, name), marks[mark]) == 0;
}
