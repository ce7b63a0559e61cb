#include "assignment.h"

#include "param_key.h"
#include "param_value.h"
#include "printable.h"

static struct place place_of(struct span text, const Diagnostics *diagnostics)
{
    return (struct place){(unsigned)(text.start - diagnostics->line_start) + 1,
                          (unsigned)span_length(text)};
}

/* A GString would keep 128 bytes for each value of a large file. */
static char *join_trimmed(struct span list)
{
    char *joined = g_malloc(span_length(list) + 1);
    char *end = joined;
    for (struct span piece; span_split(&list, ',', &piece);) {
        end = mempcpy(end, piece.start, span_length(piece));
        *end++ = list.start ? ',' : '\0';
    }
    return joined;
}

/* The setting takes over the key and the value, unless they are the assignment's own. */
static struct setting *add_setting(Assignment *assignment, char *key, char *value)
{
    struct setting *setting = &assignment->settings[assignment->setting_count++];
    *setting = (struct setting){
        .key = key,
        .value = value,
        .file = assignment->file,
        .line = assignment->line,
        .assignment = assignment,
        .place = assignment->value_place,
    };
    return setting;
}

static void add_link_settings(Assignment *assignment, const struct link_key *link,
                              const GArray *items, const Diagnostics *diagnostics)
{
    assignment->settings = g_new(struct setting, items->len);
    for (guint i = 0; i < items->len; i++) {
        const struct link_item *item = &g_array_index(items, struct link_item, i);
        int length = (int)span_length(item->interface);
        char *key = length
                        ? g_strdup_printf("%s_%.*s", assignment->key, length, item->interface.start)
                        : g_strdup(assignment->key);
        struct setting *setting = add_setting(assignment, key, g_strdup_printf("%u", item->number));
        if (length) {
            setting->interface = key + strlen(assignment->key) + 1;
            setting->place = place_of(item->interface, diagnostics);
        } else if (link->interface && link->certain) {
            setting->interface = key + (link->interface - assignment->key);
            setting->place.length = (unsigned)strlen(link->interface);
            setting->place.column =
                assignment->key_place.column + assignment->key_place.length - setting->place.length;
        }
    }
}

static bool is_link_value(const struct link_key *link, struct span value)
{
    if (span_is_empty(value))
        return false;
    bool is_certain = link->certain && !link->has_project;
    if (is_certain || (!link->interface && span_find(value, '=')))
        return true;
    g_autoptr(Diagnostics) unreported = diagnostics_new(0);
    g_autoptr(GArray) items = link_items_parse(link->quantity, value, unreported);
    return items && !span_find(value, '=');
}

static bool expand_link_value(Assignment *assignment, const struct link_key *link,
                              struct span value, Diagnostics *diagnostics)
{
    if (link->interface && span_find(value, '=')) {
        diagnostics_add(diagnostics, FAULT_LINK_VALUE, value,
                        "a key for one interface takes one number");
        return diagnostics_hint(diagnostics, "give the list to '%s'", EXCERPT(link->list));
    }
    g_autoptr(GArray) items = link_items_parse(link->quantity, value, diagnostics);
    if (items)
        add_link_settings(assignment, link, items, diagnostics);
    return items != NULL;
}

Assignment *assignment_new(const struct assignment_text *text, Diagnostics *diagnostics)
{
    char *key = text->is_variable ? param_key_for_variable(text->key, diagnostics)
                                  : param_key_parse(text->key, diagnostics);
    if (!key)
        return NULL;
    g_autoptr(Assignment) assignment = g_new(Assignment, 1);
    *assignment = (Assignment){
        .key = key,
        .file = diagnostics->file,
        .line = diagnostics->line,
        .key_place = place_of(text->key, diagnostics),
        .value_place = place_of(text->value, diagnostics),
        .quoted = text->quoted,
    };
    if (!text->quoted && is_unset(text->value))
        return g_steal_pointer(&assignment);

    bool verbatim = text->quoted ? !param_key_takes_names(key) : param_key_env_name(key) != NULL;
    assignment->value = verbatim ? span_dup(text->value) : join_trimmed(text->value);

    struct link_key link;
    if (!link_key_parse(key, &link) || !is_link_value(&link, text->value)) {
        assignment->settings = g_new(struct setting, 1);
        add_setting(assignment, key, assignment->value);
    } else if (!expand_link_value(assignment, &link, text->value, diagnostics)) {
        return NULL;
    }
    return g_steal_pointer(&assignment);
}

Assignment *assignment_new_verbatim(const char *key, const char *value, const char *file,
                                    unsigned line)
{
    Assignment *assignment = g_new(Assignment, 1);
    *assignment = (Assignment){
        .key = g_strdup(key),
        .value = g_strdup(value),
        .file = file,
        .line = line,
        .quoted = true,
        .settings = g_new(struct setting, 1),
    };
    struct setting *setting = add_setting(assignment, assignment->key, assignment->value);
    struct link_key link;
    if (link_key_parse(setting->key, &link) && link.certain && *value &&
        !value[strspn(value, "0123456789")])
        setting->interface = link.interface;
    return assignment;
}

void assignment_free(void *data)
{
    Assignment *assignment = data;
    if (!assignment)
        return;
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const struct setting *setting = &assignment->settings[i];
        /* A plain setting shares the assignment's strings. */
        if (setting->key != assignment->key) {
            g_free(setting->key);
            g_free(setting->value);
        }
    }
    g_free(assignment->settings);
    g_free(assignment->key);
    g_free(assignment->value);
    g_free(assignment);
}
