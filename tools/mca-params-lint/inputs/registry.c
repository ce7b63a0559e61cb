#include "registry.h"

#include "cli.h"
#include "frameworks.h"
#include "input.h"
#include "model/names.h"
#include "sources/flat_sources.h"

#include <stdlib.h>

static const char *keep(struct registry *registry, struct span text)
{
    return g_string_chunk_insert_len(registry->strings, text.start, (gssize)span_length(text));
}

static struct span take_field(struct span *rest)
{
    const char *colon = span_find(*rest, ':');
    struct span field = {rest->start, colon ? colon : rest->end};
    rest->start = colon ? colon + 1 : rest->end;
    return field;
}

static void parameter_free(void *data)
{
    struct parameter *parameter = data;
    if (parameter->choices)
        g_array_unref(parameter->choices);
    if (parameter->synonyms)
        g_ptr_array_unref(parameter->synonyms);
    g_free(parameter);
}

static struct parameter *parameter_named(struct registry *registry, struct span name,
                                         struct span framework)
{
    g_autofree char *key = span_dup(name);
    struct parameter *parameter = g_hash_table_lookup(registry->parameters, key);
    if (!parameter) {
        parameter = g_new(struct parameter, 1);
        *parameter = (struct parameter){
            .name = keep(registry, name), .framework = keep(registry, framework), .type = ""};
        g_hash_table_insert(registry->parameters, (char *)parameter->name, parameter);
        g_ptr_array_add(registry->names, (char *)parameter->name);
    }
    return parameter;
}

static void add_component(struct registry *registry, struct span framework, struct span name)
{
    g_autofree char *key = span_dup(framework);
    GPtrArray *names = g_hash_table_lookup(registry->components, key);
    if (!names) {
        names = g_ptr_array_new();
        g_hash_table_insert(registry->components, (char *)keep(registry, framework), names);
    }
    /* A component's lines stand together. */
    if (!span_equals(name, "base") &&
        (!names->len || !span_equals(name, names->pdata[names->len - 1])))
        g_ptr_array_add(names, (char *)keep(registry, name));
}

/* "default", "environment" or "file (PATH:LINE)" */
static void read_source(struct registry *registry, struct parameter *parameter, struct span source)
{
    if (span_equals(source, "default"))
        return;
    const char *colon = span_skip_nocase(&source, "file (")
                            ? memrchr(source.start, ':', span_length(source))
                            : NULL;
    g_autofree char *path = span_dup((struct span){source.start, colon ? colon : source.start});
    bool is_override = g_str_has_suffix(path, "/" OVERRIDE_CONF_NAME);
    if (!parameter->value || !(is_override || g_str_has_suffix(path, "/" SYSTEM_CONF_NAME))) {
        parameter->value = NULL;
        return;
    }
    /* The output gives a value under every name of its parameter. One is enough. */
    g_autofree char *name = parameter_name(parameter->name, registry->series);
    struct span line = {colon + 1, source.end};
    struct other_value value = {name,
                                parameter->value,
                                path,
                                (unsigned)span_to_number(span_take_digits(&line)),
                                {.level = is_override ? LEVEL_OVERRIDE_FILE : LEVEL_SYSTEM_FILE}};
    other_sources_add(registry->flat_values, &value);
}

static void add_choice(struct registry *registry, struct parameter *parameter, struct span text)
{
    take_field(&text);
    g_autofree char *number = span_dup(take_field(&text));
    struct choice choice = {keep(registry, text), strtoll(number, NULL, 10)};
    if (!parameter->choices)
        parameter->choices = g_array_new(FALSE, FALSE, sizeof choice);
    g_array_append_val(parameter->choices, choice);
}

static void read_attribute(struct registry *registry, struct parameter *parameter, struct span text)
{
    struct span attribute = take_field(&text);
    if (span_equals(attribute, "value")) {
        /* ompi_info quotes exactly the values that hold a colon. */
        if (span_find(text, ':') && *text.start == '"' && text.end[-1] == '"')
            text = (struct span){text.start + 1, text.end - 1};
        parameter->value = keep(registry, text);
        /* Some parameters are listed twice. */
        g_clear_pointer(&parameter->choices, g_array_unref);
    } else if (span_equals(attribute, "source")) {
        read_source(registry, parameter, text);
    } else if (span_equals(attribute, "enumerator")) {
        add_choice(registry, parameter, text);
    } else if (span_equals(attribute, "deprecated")) {
        parameter->deprecated = span_equals(text, "yes");
    } else if (span_equals(attribute, "type")) {
        parameter->type = keep(registry, text);
    } else if (span_equals(attribute, "synonym_of") && span_skip_nocase(&text, "name:")) {
        parameter->synonym_of = keep(registry, text);
    }
}

static void read_line(struct registry *registry, struct span text)
{
    if (span_skip_nocase(&text, "ompi:version:full:")) {
        registry->version = g_string_chunk_insert(registry->strings, EXCERPT(text));
        registry->series = registry->flat_values->series = series_of_version(registry->version);
    } else if (span_skip_nocase(&text, "mca:")) {
        struct span framework = take_field(&text);
        struct span component = take_field(&text);
        struct span kind = take_field(&text);
        struct span name = take_field(&text);
        if (span_equals(kind, "version"))
            add_component(registry, framework, component);
        if (span_equals(kind, "param") && span_same(name, framework))
            add_component(registry, framework, span_of("base"));
        if (span_equals(kind, "param"))
            read_attribute(registry, parameter_named(registry, name, framework), text);
    }
}

/* ompi_info leaves some parameters out, but lists their synonyms. */
static void add_unlisted_originals(struct registry *registry)
{
    for (guint i = 0, listed = registry->names->len; i < listed; i++) {
        const struct parameter *synonym = registry_find(registry, registry->names->pdata[i]);
        if (!synonym->synonym_of ||
            g_hash_table_contains(registry->parameters, synonym->synonym_of))
            continue;
        struct parameter *original =
            parameter_named(registry, span_of(synonym->synonym_of), span_of(synonym->framework));
        original->type = synonym->type;
        original->value = synonym->value;
        original->choices = synonym->choices ? g_array_ref(synonym->choices) : NULL;
    }
}

static void link_synonyms(struct registry *registry)
{
    for (guint i = 0; i < registry->names->len; i++) {
        const struct parameter *synonym = registry_find(registry, registry->names->pdata[i]);
        if (!synonym->synonym_of)
            continue;
        struct parameter *original = g_hash_table_lookup(registry->parameters, synonym->synonym_of);
        original->synonyms = original->synonyms ? original->synonyms : g_ptr_array_new();
        g_ptr_array_add(original->synonyms, (char *)synonym->name);
    }
}

struct registry *registry_parse(const File *file, GError **error)
{
    if (!input_check(file, error))
        return NULL;
    struct registry *registry = g_new(struct registry, 1);
    *registry = (struct registry){
        .parameters = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, parameter_free),
        .names = g_ptr_array_new(),
        .components =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .flat_values = other_sources_new(OMPI_ANY),
        .strings = g_string_chunk_new(1 << 16),
    };
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&reader, &line);)
        read_line(registry, line.text);
    add_unlisted_originals(registry);
    link_synonyms(registry);

    if (registry->version && registry->names->len > 0)
        return registry;
    registry_free(registry);
    fail(error, "%s is not the output of 'ompi_info --all --parsable'", file->name);
    return NULL;
}

void registry_free(struct registry *registry)
{
    if (!registry)
        return;
    g_hash_table_unref(registry->parameters);
    g_ptr_array_unref(registry->names);
    g_hash_table_unref(registry->components);
    other_sources_free(registry->flat_values);
    g_string_chunk_free(registry->strings);
    g_free(registry);
}

const struct parameter *registry_find(const struct registry *registry, const char *key)
{
    if (!registry)
        return NULL;
    const struct parameter *parameter = g_hash_table_lookup(registry->parameters, key);
    const char *underscore = strchr(key, '_');
    if (parameter || !underscore)
        return parameter;
    parameter = g_hash_table_lookup(registry->parameters, underscore + 1);
    bool is_long_name =
        parameter && span_equals((struct span){key, underscore}, project_of(parameter->framework));
    return is_long_name ? parameter : NULL;
}

const GPtrArray *registry_components(const struct registry *registry, const char *framework)
{
    return registry ? g_hash_table_lookup(registry->components, framework) : NULL;
}

bool registry_has_component(const struct registry *registry, const char *framework,
                            const char *name)
{
    /* 5.0 renamed vader to sm, and takes both names. */
    if (registry && registry->series != OMPI_4 && strcmp(framework, "btl") == 0 &&
        strcmp(name, "vader") == 0)
        name = "sm";
    const GPtrArray *names = registry_components(registry, framework);
    return names && g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, NULL);
}
