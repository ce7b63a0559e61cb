/* Fills a registry from what ompi_info, prte_info and pmix_info print. */
#include "base/text.h"
#include "format/lines.h"
#include "ompi/names.h"
#include "process/launcher_sources.h"
#include "registry.h"

#include <stdlib.h>

struct reader {
    struct registry *registry;
    bool in_pmix_info;      /* its parsable lines look like ompi_info's */
    GString *entry;         /* one entry of the form for people, with its wrapped lines joined */
    struct span pmix_value; /* the latest that pmix_info has listed */
};

static struct span take_field(struct span *rest)
{
    const char *colon = span_find(*rest, ':');
    struct span field = {rest->start, colon ? colon : rest->end};
    rest->start = colon ? colon + 1 : rest->end;
    return field;
}

/* Takes "file (PATH:LINE)". Returns whether that is a system or override file. */
static bool add_flat_value(struct registry *registry, const char *name, struct span text,
                           struct span source)
{
    const char *colon = span_skip_nocase(&source, "file (")
                            ? memrchr(source.start, ':', span_length(source))
                            : NULL;
    if (!colon)
        return false;
    g_autofree char *path = span_dup((struct span){source.start, colon});
    bool is_override = g_str_has_suffix(path, "/" OVERRIDE_CONF_NAME) ||
                       g_str_has_suffix(path, "/" PMIX_OVERRIDE_NAME);
    if (!is_override && !g_str_has_suffix(path, "/" SYSTEM_CONF_NAME) &&
        !g_str_has_suffix(path, "/" PMIX_SYSTEM_NAME))
        return false;
    g_autofree char *copy = span_dup(text);
    struct span line = {colon + 1, source.end};
    struct other_value value = {name,
                                copy,
                                path,
                                (unsigned)span_to_number(span_take_digits(&line)),
                                {.level = is_override ? LEVEL_OVERRIDE_FILE : LEVEL_SYSTEM_FILE}};
    other_sources_add(registry->flat_values, &value);
    return true;
}

/* "default", "environment" or "file (PATH:LINE)" */
static void read_source(struct registry *registry, struct parameter *parameter, struct span source)
{
    if (span_equals(source, "default") || !parameter->value)
        return;
    /* The output gives a value under every name of its parameter. One is enough. */
    g_autofree char *name = parameter_name(parameter->name, registry->release);
    if (!add_flat_value(registry, name, span_of(parameter->value), source))
        parameter->value = NULL;
}

/* PRRTE copies its file into the environment, so the line is not known. */
static void add_prrtes_system_value(struct registry *registry, const char *name, struct span text)
{
    g_autofree char *copy = span_dup(text);
    struct other_value value = {name,
                                copy,
                                "prte-mca-params.conf",
                                0,
                                {.level = LEVEL_SYSTEM_FILE, .in_environment = true}};
    other_sources_add(registry->flat_values, &value);
}

static void read_launchers_source(struct registry *registry, struct span name, struct span value,
                                  struct span source)
{
    g_autofree char *key = span_dup(name);
    if (!launcher_project_of(key))
        return;
    const char *main_name = launcher_parameter_name(key);
    if (span_equals(source, "environment"))
        add_prrtes_system_value(registry, main_name, value);
    else
        add_flat_value(registry, main_name, value, source);
}

/* The parsable form quotes exactly the values that hold a colon. */
static struct span unquoted(struct span text)
{
    bool is_quoted = span_find(text, ':') && *text.start == '"' && text.end[-1] == '"';
    return is_quoted ? (struct span){text.start + 1, text.end - 1} : text;
}

static void add_choice(struct registry *registry, struct parameter *parameter, struct span text)
{
    take_field(&text);
    g_autofree char *number = span_dup(take_field(&text));
    struct choice choice = {registry_keep(registry, text), strtoll(number, NULL, 10)};
    if (!parameter->choices)
        parameter->choices = g_array_new(FALSE, FALSE, sizeof choice);
    g_array_append_val(parameter->choices, choice);
}

static void read_attribute(struct registry *registry, struct parameter *parameter, struct span text)
{
    struct span attribute = take_field(&text);
    if (span_equals(attribute, "value")) {
        parameter->value = registry_keep(registry, unquoted(text));
        if (strcmp(parameter->name, "mca_base_ini_version") == 0)
            registry->plugin_version = parameter->value;
        /* Some parameters are listed twice. */
        g_clear_pointer(&parameter->choices, g_array_unref);
    } else if (span_equals(attribute, "source")) {
        parameter->source = registry_keep(registry, text);
        read_source(registry, parameter, text);
    } else if (span_equals(attribute, "enumerator")) {
        add_choice(registry, parameter, text);
    } else if (span_equals(attribute, "deprecated")) {
        parameter->deprecated = span_equals(text, "yes");
    } else if (span_equals(attribute, "type")) {
        parameter->type = registry_keep(registry, text);
    } else if (span_equals(attribute, "synonym_of") && span_skip_nocase(&text, "name:")) {
        parameter->synonym_of = registry_keep(registry, text);
    }
}

/* PMIx has mca_base_ parameters too, but in an INI file those names are Open MPI's. */
static struct parameter *add_launchers(struct registry *registry, struct span name,
                                       struct span type)
{
    if (span_has_prefix_nocase(name, "mca_"))
        return NULL;
    struct parameter *parameter = registry_add(registry, name);
    parameter->type = registry_keep(registry, type);
    parameter->is_launchers = true;
    registry_add_newest_name(registry, parameter);
    return parameter;
}

/* FRAMEWORK:COMPONENT:KIND:NAME:ATTRIBUTE:TEXT */
static void read_parsable(struct reader *reader, struct span text)
{
    struct registry *registry = reader->registry;
    struct span framework = take_field(&text);
    struct span component = take_field(&text);
    struct span kind = take_field(&text);
    struct span name = take_field(&text);
    if (span_equals(kind, "version"))
        registry_add_component(registry, framework, component);
    if (!span_equals(kind, "param"))
        return;
    if (!reader->in_pmix_info) {
        if (span_same(name, framework))
            registry_add_component(registry, framework, span_of(""));
        read_attribute(registry, registry_add(registry, name), text);
    } else if (span_skip_nocase(&text, "type:")) {
        add_launchers(registry, name, text);
    } else if (span_skip_nocase(&text, "value:")) {
        reader->pmix_value = unquoted(text);
    } else if (span_skip_nocase(&text, "source:")) {
        read_launchers_source(registry, name, reader->pmix_value, text);
    }
}

static struct span text_after(const char *text, const char *label, const char *stops)
{
    const char *found = strstr(text, label);
    const char *start = found ? found + strlen(label) : "";
    return (struct span){start, start + strcspn(start, stops)};
}

/* The plug-in for PMIx lists them as "gds/hash psec/native". */
static void add_pmix_components(struct registry *registry, struct span list)
{
    while (!span_is_empty(list)) {
        struct span name = span_take_word(&list);
        struct span framework;
        if (span_split(&name, '/', &framework))
            registry_add_component(registry, framework, name);
    }
}

static void read_launchers_parameter(struct registry *registry, const char *entry)
{
    struct span name = text_after(entry, "\"", "\"");
    struct span value = text_after(entry, "(current value: \"", "\"");
    struct span source = text_after(entry, "data source: ", ",");
    read_launchers_source(registry, name, value, source);
    if (span_equals(name, "mca_base_ini_pmix_components"))
        add_pmix_components(registry, value);
    if (span_equals(name, "mca_base_ini_version"))
        registry->pmix_plugin_version = registry_keep(registry, value);
    const char *slash = memrchr(value.start, '/', span_length(value));
    if (span_equals(name, "mca_base_override_param_file") && slash)
        registry->pmix_sysconfdir = registry_keep(registry, (struct span){value.start, slash});

    struct parameter *parameter =
        add_launchers(registry, name, text_after(entry, ", type: ", ",)"));
    if (parameter) {
        parameter->source = registry_keep(registry, source);
        registry_add_newest_name(registry, parameter);
    }
}

/*
 * prte_info has no parsable form. Its entries are:
 *   MCA plm: ssh (MCA v2.1.0, API v2.0.0, Component v3.0.8)
 *   MCA plm: "plm_ssh_delay" (current value: "", data source: default, type: string) ...
 */
static void finish_entry(struct reader *reader)
{
    const char *entry = reader->entry->str;
    struct span rest = span_of(entry);
    if (span_skip_nocase(&rest, "MCA ")) {
        struct span framework = take_field(&rest);
        if (strstr(entry, "\" (current value: ") && strstr(entry, ", type: "))
            read_launchers_parameter(reader->registry, entry);
        else if (strstr(entry, " (MCA v") && !span_equals(framework, "backtrace"))
            registry_add_component(reader->registry, framework, span_take_word(&rest));
    }
    g_string_truncate(reader->entry, 0);
}

static void read_heading(struct reader *reader, struct span text)
{
    struct registry *registry = reader->registry;
    if (span_skip_nocase(&text, "ompi:version:full:")) {
        registry->version = g_string_chunk_insert(registry->strings, EXCERPT(text));
        registry->release = registry->flat_values->release = release_of(registry->version);
        reader->in_pmix_info = false;
    } else if (!reader->in_pmix_info && span_skip_nocase(&text, "path:")) {
        const char *name = registry_keep(registry, take_field(&text));
        g_hash_table_insert(registry->paths, (char *)name,
                            (char *)registry_keep(registry, unquoted(text)));
    } else if (span_skip_nocase(&text, "PRTE: ") || span_skip_nocase(&text, "PRRTE: ")) {
        registry->has_prte_info = true;
    } else if (registry->has_prte_info && !reader->in_pmix_info &&
               span_skip_nocase(&text, "Sysconfdir: ")) {
        registry->prrte_sysconfdir = registry_keep(registry, text);
    } else if (span_skip_nocase(&text, "PMIx: OpenPMIx ")) {
        registry->pmix_version = registry_keep(registry, span_take_word(&text));
    } else if (span_skip_nocase(&text, "pmix:version:full:") || span_skip_nocase(&text, "PMIX: ")) {
        registry->pmix_version = registry_keep(registry, text);
        registry->has_pmix_info = reader->in_pmix_info = true;
    }
}

static void read_line(struct reader *reader, const struct ini_line *line)
{
    /* The form for people wraps to this column, and its labels all end before it. */
    enum {
        WRAPPED_INDENT = 26
    };
    struct span text = line->text;
    bool is_wrapped = text.start - line->start >= WRAPPED_INDENT;
    /* From PRRTE 4 on, only the first parameter of a group has the label. */
    bool is_unlabelled = is_wrapped && span_has_prefix_nocase(text, "parameter \"");
    if (!is_wrapped || is_unlabelled)
        finish_entry(reader);
    if (is_unlabelled)
        g_string_append(reader->entry, "MCA :");
    if (is_wrapped || span_has_prefix_nocase(text, "MCA ")) {
        g_string_append(reader->entry, is_wrapped ? " " : "");
        g_string_append_len(reader->entry, text.start, (gssize)span_length(text));
    } else if (span_skip_nocase(&text, "mca:")) {
        read_parsable(reader, text);
    } else {
        read_heading(reader, text);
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
        struct parameter *original = registry_add(registry, span_of(synonym->synonym_of));
        original->type = synonym->type;
        original->value = synonym->value;
        original->choices = synonym->choices ? g_array_ref(synonym->choices) : NULL;
    }
}

struct registry *registry_read(struct span text)
{
    g_autoptr(GString) entry = g_string_new(NULL);
    struct reader reader = {registry_new(), false, entry, span_of("")};
    struct line_reader lines = {text, 0};
    for (struct ini_line line; line_reader_next(&lines, &line);)
        read_line(&reader, &line);
    finish_entry(&reader);
    add_unlisted_originals(reader.registry);
    return reader.registry;
}
