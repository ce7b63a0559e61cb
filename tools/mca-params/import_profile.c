/* Reads one host's flat file, and turns it into the lines of an INI. */
#include "base/text.h"
#include "cli.h"
#include "display.h"
#include "import.h"
#include "indexes.h"
#include "ini_parser.h"
#include "setups.h"

struct flat_import {
    OtherSources *values;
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

/* The variable that "NAME = value" or "env.NAME = value" was meant to set, or NULL. */
static const char *intended_variable(const Assignment *assignment, const char *written_key)
{
    if (param_key_env_name(assignment->key))
        return param_key_env_name(assignment->key);
    bool is_in_capitals = !written_key[strspn(written_key, G_CSET_A_2_Z G_CSET_DIGITS "_")] &&
                          strcmp(written_key, assignment->key) != 0;
    return is_in_capitals && !starts_like_parameter(assignment->key) &&
                   !g_str_has_prefix(written_key, MCA_ENV_PREFIX)
               ? written_key
               : NULL;
}

static void keep(OtherSources *values, const Assignment *assignment, const struct flat_entry *entry)
{
    struct other_value value = {assignment->key,
                                assignment->value,
                                assignment->file,
                                assignment->line,
                                {.level = LEVEL_SYSTEM_FILE}};
    if (entry->is_variable) {
        other_sources_add_variable(values, &value);
        return;
    }
    if (param_key_takes_names(assignment->key) && !span_equals(entry->value, assignment->value))
        complain("%s:%u: %s loses the blanks in '%s', so that each name in it now counts",
                 assignment->file, assignment->line, assignment->key, EXCERPT(entry->value));
    other_sources_add(values, &value);
}

static void add_entry(const struct flat_entry *entry, void *data)
{
    const struct flat_import *import = data;
    Diagnostics *diagnostics = import->diagnostics;
    g_autofree char *key = span_dup(entry->key);
    if (!entry->value.start) {
        complain("%s:%u: left out '-x %s': an INI file cannot pass on mpirun's own value",
                 diagnostics->file, diagnostics->line, EXCERPT_STR(key));
        return;
    }
    struct assignment_text text = {entry->key, entry->value, true, entry->is_variable, 0};
    /* A comment is part of a flat file's value, but Open MPI ignores it after a number. */
    struct link_key link;
    if (!entry->is_variable && link_key_parse(key, &link) && link.certain)
        ini_split_value(entry->value, &text.value, &(bool){0});

    g_autoptr(Assignment) assignment = assignment_new(&text, diagnostics);
    const char *variable =
        assignment && !entry->is_variable ? intended_variable(assignment, key) : NULL;
    if (variable)
        complain("%s:%u: left out %s: Open MPI ignores the line; to set the variable, add "
                 "'env.%s = %s'",
                 diagnostics->file, diagnostics->line, EXCERPT_STR(key), EXCERPT_STR(variable),
                 EXCERPT(entry->value));
    else if (assignment && can_be_written(assignment, entry, diagnostics))
        keep(import->values, assignment, entry);
}

/* The key of the list that this setting can be an item of, or NULL. */
static char *list_key_of(const Outcome *outcome, const struct setting *setting)
{
    struct link_key link;
    if (!setting->interface || !link_key_parse(setting->key, &link))
        return NULL;
    g_autofree char *key = span_dup(link.list);
    const struct setting *bare = outcome_winner(outcome, key);
    bool leads_list = !bare || (strcmp(bare->key, key) == 0 && *bare->value &&
                                !bare->value[strspn(bare->value, G_CSET_DIGITS)]);
    /* Of two lists under different names, the later would replace the earlier. */
    g_autofree char *main_name = parameter_name(key, outcome->release);
    return leads_list && strcmp(key, main_name) == 0 ? g_steal_pointer(&key) : NULL;
}

static void string_free(void *string)
{
    g_string_free(string, TRUE);
}

static GPtrArray *fold_into_lines(const Outcome *outcome)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(string_free);
    g_autoptr(GHashTable) line_of_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *setting = outcome->winners->pdata[i];
        g_autofree char *list_key = list_key_of(outcome, setting);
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

static struct profile *profile_of(const Outcome *outcome, GStringChunk *strings)
{
    const GPtrArray *winners = outcome->winners;
    g_autoptr(GPtrArray) lines = fold_into_lines(outcome);
    struct profile *profile = g_new(struct profile, 1);
    *profile = (struct profile){g_new0(const char *, lines->len + 1),
                                g_new0(const char *, 2 * winners->len + 1), index_list_new()};
    for (guint i = 0; i < lines->len; i++)
        profile->lines[i] = g_string_chunk_insert_const(strings, ((GString *)lines->pdata[i])->str);
    for (size_t i = 0; i < winners->len; i++) {
        const struct setting *winner = winners->pdata[i];
        profile->settings[2 * i] = g_string_chunk_insert_const(strings, winner->key);
        profile->settings[2 * i + 1] = g_string_chunk_insert_const(strings, winner->value);
    }
    return profile;
}

static void warn_of_rival_synonyms(const struct decision *decision)
{
    for (guint i = 0; i < loser_count(decision); i++) {
        const struct setting *loser = decision->losers->pdata[i];
        if (decision_has_rival_synonym(decision, loser) &&
            strcmp(loser->value, decision->winner->value) != 0)
            complain("%s:%u: left out %s: line %u sets the same parameter as %s, and Open MPI may "
                     "take either",
                     loser->file, loser->line, loser->key, decision->winner->line,
                     decision->winner->key);
    }
}

static void warn_of_withdrawn_opposite(const struct decision *decision, Release release)
{
    const Assignment *by = decision->withdrawn_by;
    if (!by || !*opposites_of(decision->name, release).names)
        return;
    const struct setting *loser = decision->losers->pdata[0];
    complain("%s:%u: left out %s: it cannot stand beside %s of line %u", loser->file, loser->line,
             loser->key, by->key, by->line);
}

struct profile *profile_read(const GPtrArray *files, GStringChunk *strings)
{
    g_autoptr(OtherSources) values = other_sources_new(release_of(this_build()->version));
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    for (guint i = 0; i < files->len; i++)
        (is_variable_file(files->pdata[i]) ? variable_file_read : flat_file_read)(
            files->pdata[i], diagnostics, add_entry, &(struct flat_import){values, diagnostics});
    if (diagnostics->seen)
        die("%s", diagnostic_to_string(mca_params_diagnostics_get(diagnostics, 0)));
    g_autoptr(Outcome) outcome = outcome_without_ini(values);
    for (guint i = 0; i < outcome->decisions->len; i++) {
        warn_of_rival_synonyms(outcome->decisions->pdata[i]);
        warn_of_withdrawn_opposite(outcome->decisions->pdata[i], outcome->release);
    }
    return profile_of(outcome, strings);
}

void profile_free(void *data)
{
    struct profile *profile = data;
    g_free((void *)profile->lines);
    g_free((void *)profile->settings);
    g_array_unref(profile->hosts);
    g_free(profile);
}
