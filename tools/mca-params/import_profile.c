#include "import_profile.h"

#include "cli.h"
#include "display.h"
#include "index_list.h"
#include "ini_inputs.h"
#include "ini_parser.h"
#include "param_key.h"
#include "sources/flat_file.h"

struct reading {
    struct profile *profile;
    Diagnostics *diagnostics;
};

static bool can_be_written(const Assignment *assignment, const struct flat_entry *entry,
                           Diagnostics *diagnostics)
{
    struct ini_line line = {.text = entry->value};
    if (!ini_line_check_bytes(&line, entry->value, diagnostics))
        return false;
    g_autofree char *quoted = ini_quote_value(assignment->key, assignment->value);
    if (!quoted)
        return diagnostics_add(diagnostics, FAULT_SYNTAX, entry->value,
                               "no quoting keeps this value whole in an INI file");
    if (entry->is_variable || span_equals(entry->key, assignment->key))
        return true;
    diagnostics_add(diagnostics, FAULT_SYNTAX, entry->key,
                    "Open MPI ignores '%s' here, but an INI file would apply it",
                    EXCERPT(entry->key));
    return diagnostics_hint(diagnostics, "write '%s', or remove the line",
                            EXCERPT_STR(assignment->key));
}

static void add_entry(const struct flat_entry *entry, void *data)
{
    const struct reading *reading = data;
    g_autofree char *key = span_dup(entry->key);
    struct assignment_text text = {entry->key, entry->value, true, entry->is_variable};
    /* A comment is part of a flat file's value, but Open MPI ignores it after a number. */
    struct link_key link;
    if (!entry->is_variable && link_key_parse(key, &link) && link.certain)
        ini_split_value(entry->value, &text.value, &(bool){0});

    g_autoptr(Assignment) assignment = assignment_new(&text, reading->diagnostics);
    if (assignment && can_be_written(assignment, entry, reading->diagnostics))
        g_ptr_array_add(reading->profile->assignments, g_steal_pointer(&assignment));
}

struct profile *profile_read(File *file)
{
    struct profile *profile = g_new(struct profile, 1);
    profile->assignments = g_ptr_array_new_with_free_func(assignment_free);
    profile->file = file;
    profile->hosts = index_list_new();

    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    flat_file_read(file, diagnostics, add_entry, &(struct reading){profile, diagnostics});
    if (diagnostics->seen)
        die("%s", diagnostic_to_string(mca_params_diagnostics_get(diagnostics, 0)));
    profile->outcome = outcome_decide(profile->assignments, no_other_sources());
    return profile;
}

void profile_free(void *data)
{
    struct profile *profile = data;
    outcome_free(profile->outcome);
    g_ptr_array_unref(profile->assignments);
    g_array_unref(profile->hosts);
    mca_params_file_free(profile->file);
    g_free(profile);
}

/* The key of the list that this setting can be an item of, or NULL. */
static char *list_key_of(const struct profile *profile, const struct setting *setting)
{
    struct link_key link;
    if (!setting->interface || !link_key_parse(setting->key, &link))
        return NULL;
    g_autofree char *key = span_dup(link.list);
    const struct setting *bare = outcome_winner(profile->outcome, key);
    bool leads_list = !bare || (*bare->value && !bare->value[strspn(bare->value, "0123456789")]);
    return leads_list ? g_steal_pointer(&key) : NULL;
}

static void string_free(void *string)
{
    g_string_free(string, TRUE);
}

GPtrArray *profile_lines(const struct profile *profile)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(string_free);
    g_autoptr(GHashTable) line_of_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < profile->outcome->winners->len; i++) {
        const struct setting *setting = profile->outcome->winners->pdata[i];
        g_autofree char *list_key = list_key_of(profile, setting);
        /* A list's own key sorts before its items, so a bare number is there already. */
        GString *line = list_key ? g_hash_table_lookup(line_of_key, list_key) : NULL;
        if (line) {
            g_string_append_printf(line, ", %s=%s", setting->interface, setting->value);
            continue;
        }
        line = g_string_new(NULL);
        if (list_key)
            g_string_printf(line, "%s = %s=%s", list_key, setting->interface, setting->value);
        else
            display_assignment(line, setting->key, setting->value);
        g_ptr_array_add(lines, line);
        g_hash_table_insert(line_of_key, g_strdup(list_key ? list_key : setting->key), line);
    }
    return lines;
}
