#include "other_sources.h"

#include "base/text.h"
#include "ini_parser.h"
#include "ompi/names.h"

static void other_assignment_free(void *data)
{
    struct other_assignment *other = data;
    assignment_free(other->assignment);
    g_free(other->fault);
    g_free(other);
}

OtherSources *other_sources_new(Release release)
{
    OtherSources *sources = g_new(OtherSources, 1);
    *sources = (OtherSources){
        .release = release,
        .all = g_ptr_array_new_with_free_func(other_assignment_free),
        .by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .file_names = g_string_chunk_new(256),
    };
    return sources;
}

void other_sources_free(OtherSources *sources)
{
    if (!sources)
        return;
    g_ptr_array_unref(sources->all);
    g_hash_table_unref(sources->by_place);
    g_string_chunk_free(sources->file_names);
    g_free(sources);
}

/* NULL unless the value is a list or has a unit: all else is Open MPI's to read. */
static Assignment *parse_list(const struct other_value *value, char **fault)
{
    struct link_key link;
    if (!link_key_parse(value->key, &link))
        return NULL;

    /* Open MPI's reader leaves a comment or a CR in the value, and ignores it after a number. */
    g_autofree char *chomped = g_strchomp(g_strdup(value->value));
    struct assignment_text text = {.key = span_of(value->key), .quoted = true};
    ini_split_value(span_of(chomped), &text.value, &(bool){0});
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    diagnostics->file = value->file;
    diagnostics_enter_line(diagnostics, value->line, chomped);
    g_autoptr(Assignment) list = assignment_new(&text, diagnostics);
    if (!list && span_find(text.value, '='))
        *fault = diagnostics_first_message(diagnostics);
    if (!list || strcmp(list->key, value->key) != 0)
        return NULL;
    bool is_plain = list->setting_count == 1 && !span_find(text.value, '=') &&
                    span_equals(text.value, list->settings[0].value);
    return is_plain ? NULL : g_steal_pointer(&list);
}

/* Returns the entry for this key in this place, emptied. */
static struct other_assignment *claim_entry(OtherSources *sources, const struct other_value *value)
{
    const char *place = value->origin.level == LEVEL_OVERRIDE_FILE ? "override " : "file ";
    char *id = g_strconcat(value->origin.in_environment ? "environment " : place, value->key, NULL);
    struct other_assignment *other = g_hash_table_lookup(sources->by_place, id);
    if (!other) {
        other = g_new0(struct other_assignment, 1);
        other->position = sources->all->len;
        g_ptr_array_add(sources->all, other);
    }
    g_hash_table_insert(sources->by_place, id, other);
    g_clear_pointer(&other->assignment, assignment_free);
    g_clear_pointer(&other->fault, g_free);
    return other;
}

static void add(OtherSources *sources, struct other_value value)
{
    if (value.file)
        value.file = g_string_chunk_insert_const(sources->file_names, value.file);
    struct other_assignment *other = claim_entry(sources, &value);
    Assignment *list = parse_list(&value, &other->fault);
    other->assignment =
        list ? list : assignment_new_verbatim(value.key, value.value, value.file, value.line);
    other->assignment->other = other;
    other->origin = value.origin;
    other->is_list = list != NULL;
    other->is_synonym = is_synonym(value.key, sources->release);
}

void other_sources_add(OtherSources *sources, const struct other_value *value)
{
    if (sources->wanted_in_key && !strstr(value->key, sources->wanted_in_key))
        return;
    /* Only in an INI file does such a key stand for a variable. */
    if (!param_key_env_name(value->key))
        add(sources, *value);
}

void other_sources_add_variable(OtherSources *sources, const struct other_value *value)
{
    struct other_value variable = *value;
    variable.origin.in_environment = true;
    add(sources, variable);
}

bool other_sources_have_list(const OtherSources *sources)
{
    for (guint i = 0; i < sources->all->len; i++) {
        const struct other_assignment *other = sources->all->pdata[i];
        if (other->is_list || other->fault)
            return true;
    }
    return false;
}

char *place_of_assignment(const Assignment *assignment)
{
    if (!assignment->file)
        return g_strdup(level_of(assignment) == LEVEL_EXPORTED
                            ? "mca-params exec or show"
                            : "the mpirun command line or the environment");
    g_autofree char *file = printable(assignment->file);
    return g_strdup_printf("%s:%u", file, assignment->line);
}
