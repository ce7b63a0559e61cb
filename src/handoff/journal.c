#include "journal.h"

#include "host_match.h"
#include "ompi/flat_file.h"
#include "ompi/launcher_flags.h"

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

/* The variables that the journal has noted. The caller frees the array. */
static GPtrArray *journal_names(const Environment *environment, enum journal journal)
{
    GPtrArray *names = environment_names(environment, prefixes[journal].after);
    g_autoptr(GPtrArray) replaced = environment_names(environment, prefixes[journal].before);
    for (guint i = 0; i < replaced->len; i++) {
        if (!journal_value(environment, journal, replaced->pdata[i]))
            g_ptr_array_add(names, g_strdup(replaced->pdata[i]));
    }
    return names;
}

/* Drops the variable's notes, so that it counts as the user's. */
static void journal_forget(Environment *environment, enum journal journal, const char *name)
{
    set_note(environment, prefixes[journal].before, name, NULL);
    set_note(environment, prefixes[journal].after, name, NULL);
    if (journal == JOURNAL_TOOLS)
        set_note(environment, MARK_PREFIX, name, NULL);
}

/* Puts the old value back, unless someone has changed the variable since, and drops the notes.
 * Returns whether it put the value back. */
static bool journal_undo(Environment *environment, enum journal journal, const char *name)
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

static bool journal_export_holds_on(const Environment *environment, const char *host)
{
    const char *list = environment_get(environment, EXPORT_HOST);
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        if (is_same_host(*name, host))
            return true;
    }
    return false;
}

static bool journal_export_is_from_named_files(const Environment *environment)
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

/* --- Which of its ancestors' changes hold for a process --- */

#define SPAWN_NOTE_PREFIX MCA_ENV_PREFIX "ini_tool_"

static const char *key_of_variable(const char *name)
{
    return g_str_has_prefix(name, MCA_ENV_PREFIX) ? name + strlen(MCA_ENV_PREFIX) : NULL;
}

static void undone_value_free(void *data)
{
    struct undone_value *undone = data;
    g_free(undone->key);
    g_free(undone);
}

/* Adds a parameter that it has undone to the array, which may be NULL. */
static void undo(Environment *environment, enum journal journal, const char *name,
                 GPtrArray *undone, bool is_another_hosts)
{
    const char *value = environment_get(environment, name);
    bool has_acted = is_another_hosts && journal_has_mark(environment, name, MARK_HOST_ONLY);
    if (!journal_undo(environment, journal, name) || !undone || !key_of_variable(name))
        return;
    struct undone_value *entry = g_new(struct undone_value, 1);
    *entry = (struct undone_value){g_strdup(key_of_variable(name)), has_acted ? value : NULL};
    g_ptr_array_add(undone, entry);
}

static void undo_journal(Environment *environment, enum journal journal, GPtrArray *undone)
{
    g_autoptr(GPtrArray) names = journal_names(environment, journal);
    for (guint i = 0; i < names->len; i++)
        undo(environment, journal, names->pdata[i], undone, journal == JOURNAL_TOOLS);
    if (journal == JOURNAL_TOOLS)
        journal_sign_export(environment, NULL, false);
}

static bool exports_a_parameter(const Environment *environment)
{
    g_autoptr(GPtrArray) names = journal_names(environment, JOURNAL_TOOLS);
    for (guint i = 0; i < names->len; i++) {
        if (key_of_variable(names->pdata[i]))
            return true;
    }
    return false;
}

void inheritance_prepare_for_spawn(Environment *environment)
{
    if (!journal_has_export(environment) || !exports_a_parameter(environment))
        return;
    g_autoptr(GPtrArray) notes = environment_names(environment, EXPORT_NOTE_PREFIX);
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *note = g_strconcat(EXPORT_NOTE_PREFIX, notes->pdata[i], NULL);
        g_autofree char *copy = g_strconcat(SPAWN_NOTE_PREFIX, notes->pdata[i], NULL);
        journal_change(environment, JOURNAL_PLUGIN, copy, environment_get(environment, note));
    }
}

/* The parent's notes replace those that came from mpirun, which may be about another host. */
static void take_notes_of_spawn(Environment *environment, GPtrArray *undone)
{
    g_autoptr(GPtrArray) notes = environment_names(environment, SPAWN_NOTE_PREFIX);
    if (notes->len == 0)
        return;
    undo_journal(environment, JOURNAL_TOOLS, undone);
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *note = g_strconcat(EXPORT_NOTE_PREFIX, notes->pdata[i], NULL);
        g_autofree char *copy = g_strconcat(SPAWN_NOTE_PREFIX, notes->pdata[i], NULL);
        environment_set(environment, note, environment_get(environment, copy));
        environment_set(environment, copy, NULL);
    }
    g_autoptr(GPtrArray) names = journal_names(environment, JOURNAL_TOOLS);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!environment_get(environment, name))
            environment_set(environment, name, journal_value(environment, JOURNAL_TOOLS, name));
    }
}

static bool is_repeated(const LauncherFlags *flags, int program, const char *name,
                        const char *value)
{
    const char *key = key_of_variable(name);
    return value && (launcher_flags_have_export(flags, program, name, value) ||
                     (key && launcher_flags_have_value(flags, program, key, value)));
}

/*
 * A flag makes a value the user's, even if the tools have exported the same. Where the flag is for
 * one of several programs, it sets the parameter there by itself, and the others must not get it.
 */
static void drop_exports_beaten_by_flags(Environment *environment, Release release,
                                         GPtrArray *undone)
{
    g_autoptr(LauncherFlags) flags = launcher_flags_of_process(release);
    g_autoptr(GPtrArray) names = journal_names(environment, JOURNAL_TOOLS);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *value = journal_value(environment, JOURNAL_TOOLS, name);
        if (!is_repeated(flags, ANY_PROGRAM, name, value))
            continue;
        if (key_of_variable(name) && !is_repeated(flags, WHOLE_JOB, name, value))
            undo(environment, JOURNAL_TOOLS, name, undone, false);
        else
            journal_forget(environment, JOURNAL_TOOLS, name);
    }
}

struct tuning {
    Release release;
    GHashTable *parameters; /* a set of parameter_name() results */
};

static void note_tuned_parameter(const struct other_value *value, void *data)
{
    const struct tuning *tuning = data;
    g_hash_table_add(tuning->parameters, parameter_name(value->key, tuning->release));
}

static void yield_variable(const struct other_value *variable, void *environment)
{
    journal_forget(environment, JOURNAL_TOOLS, variable->key);
}

/* An exported variable would beat a --tune file, and 5.0's mpirun would not even send its value. */
static void drop_exports_beaten_by_tune_files(Environment *environment, const Setup *setup,
                                              GPtrArray *undone)
{
    g_autoptr(GHashTable) tuned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) files = g_strsplit(setup->flat.tune, ",", -1);
    for (char **file = files; *file; file++) {
        flat_file_load(*file, note_tuned_parameter, &(struct tuning){setup->release, tuned});
        flat_file_load_variables(*file, yield_variable, environment);
    }
    g_autoptr(GPtrArray) names = journal_names(environment, JOURNAL_TOOLS);
    for (guint i = 0; i < names->len; i++) {
        const char *key = key_of_variable(names->pdata[i]);
        g_autofree char *parameter = key ? parameter_name(key, setup->release) : NULL;
        if (parameter && g_hash_table_contains(tuned, parameter))
            undo(environment, JOURNAL_TOOLS, names->pdata[i], undone, false);
    }
}

/* An export stays only where it holds, and the descendant could not set it again in time. */
static bool export_stays(const Environment *environment, const char *name,
                         const struct descendant *descendant, bool is_own_host)
{
    if (is_launcher(descendant->kind) && journal_has_mark(environment, name, MARK_HOST_ONLY))
        return false;
    /* In a rank of srun, only a variable beats the daemon's choice of psec. */
    if (g_str_has_prefix(name, launcher_variable_prefix(PROJECT_PMIX)) && is_own_host)
        return !is_launcher(descendant->kind);
    if (!is_own_host && !journal_has_mark(environment, name, MARK_EVERY_HOST))
        return false;
    /* Without the same files, as in a container, the exported values are all that there is. */
    if (is_own_host &&
        (!descendant->has_ini_files || journal_export_is_from_named_files(environment)))
        return true;
    const char *key = key_of_variable(name);
    return key ? is_too_early(key, descendant->setup->release) : is_launcher(descendant->kind);
}

static void undo_exports_for(Environment *environment, const struct descendant *descendant,
                             GPtrArray *undone)
{
    bool is_own_host = journal_export_holds_on(environment, descendant->setup->host);
    bool keeps_some = is_own_host;
    g_autoptr(GPtrArray) names = journal_names(environment, JOURNAL_TOOLS);
    for (guint i = 0; i < names->len; i++) {
        if (export_stays(environment, names->pdata[i], descendant, is_own_host))
            keeps_some = true;
        else
            undo(environment, JOURNAL_TOOLS, names->pdata[i], undone, !is_own_host);
    }
    if (!keeps_some)
        journal_sign_export(environment, NULL, false);
}

GPtrArray *inheritance_undo_foreign(Environment *environment, const struct descendant *descendant)
{
    GPtrArray *undone = g_ptr_array_new_with_free_func(undone_value_free);
    undo_journal(environment, JOURNAL_PLUGIN, undone);
    take_notes_of_spawn(environment, undone);
    if (!journal_has_export(environment))
        return undone;
    if (is_launcher(descendant->kind)) {
        drop_exports_beaten_by_flags(environment, descendant->setup->release, undone);
        drop_exports_beaten_by_tune_files(environment, descendant->setup, undone);
    }
    undo_exports_for(environment, descendant, undone);
    return undone;
}

void inheritance_undo_all(Environment *environment)
{
    undo_journal(environment, JOURNAL_PLUGIN, NULL);
    take_notes_of_spawn(environment, NULL);
    undo_journal(environment, JOURNAL_TOOLS, NULL);
}
