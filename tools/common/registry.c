#include "registry.h"

#include "base/text.h"
#include "ompi/names.h"

static void parameter_free(void *data)
{
    struct parameter *parameter = data;
    if (parameter->choices)
        g_array_unref(parameter->choices);
    g_free(parameter);
}

struct registry *registry_new(void)
{
    struct registry *registry = g_new(struct registry, 1);
    *registry = (struct registry){
        .parameters = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, parameter_free),
        .names = g_ptr_array_new(),
        .paths = g_hash_table_new(g_str_hash, g_str_equal),
        .components =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .flat_values = other_sources_new(ANY_RELEASE),
        .strings = g_string_chunk_new(1 << 16),
    };
    return registry;
}

void registry_free(struct registry *registry)
{
    if (!registry)
        return;
    g_hash_table_unref(registry->parameters);
    g_ptr_array_unref(registry->names);
    g_hash_table_unref(registry->paths);
    g_hash_table_unref(registry->components);
    other_sources_free(registry->flat_values);
    g_string_chunk_free(registry->strings);
    g_free(registry);
}

const char *registry_keep(struct registry *registry, struct span text)
{
    return g_string_chunk_insert_len(registry->strings, text.start, (gssize)span_length(text));
}

struct parameter *registry_add(struct registry *registry, struct span name)
{
    g_autofree char *key = span_dup(name);
    struct parameter *parameter = g_hash_table_lookup(registry->parameters, key);
    if (!parameter) {
        char *kept = g_string_chunk_insert(registry->strings, key);
        parameter = g_new(struct parameter, 1);
        *parameter = (struct parameter){.name = kept, .type = ""};
        g_hash_table_insert(registry->parameters, kept, parameter);
        g_ptr_array_add(registry->names, kept);
    }
    return parameter;
}

void registry_add_component(struct registry *registry, struct span framework, struct span name)
{
    g_autofree char *key = span_dup(framework);
    GPtrArray *names = g_hash_table_lookup(registry->components, key);
    if (!names) {
        names = g_ptr_array_new();
        g_hash_table_insert(registry->components, g_string_chunk_insert(registry->strings, key),
                            names);
    }
    /* A component's lines stand together. */
    if (!span_is_empty(name) && (!names->len || !span_equals(name, names->pdata[names->len - 1])))
        g_ptr_array_add(names, g_string_chunk_insert_len(registry->strings, name.start,
                                                         (gssize)span_length(name)));
}

const struct parameter *registry_find(const struct registry *registry, const char *key)
{
    if (!registry)
        return NULL;
    const struct parameter *parameter = g_hash_table_lookup(registry->parameters, key);
    if (parameter)
        return parameter;
    bool is_launchers = !release_has(registry->release, TRAIT_HAS_ORTE) && launcher_project_of(key);
    return g_hash_table_lookup(registry->parameters, is_launchers ? launcher_parameter_name(key)
                                                                  : key_without_project(key));
}

const GPtrArray *registry_components(const struct registry *registry, const char *framework)
{
    return registry ? g_hash_table_lookup(registry->components, framework) : NULL;
}

bool registry_has_component(const struct registry *registry, const char *framework,
                            const char *name)
{
    /* 5.0 renamed vader to sm, and takes both names. */
    if (registry && release_has(registry->release, TRAIT_BTL_VADER_MEANS_SM) &&
        strcmp(framework, "btl") == 0 && strcmp(name, "vader") == 0)
        name = "sm";
    GPtrArray *names = registry ? g_hash_table_lookup(registry->components, framework) : NULL;
    return names && g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

Release registry_release(const struct registry *registry)
{
    return registry ? registry->release : ANY_RELEASE;
}

void registry_add_newest_name(struct registry *registry, const struct parameter *parameter)
{
    const struct fact *old =
        fact_find_possible(facts_launcher_old_names, parameter->name, ANY_RELEASE);
    struct parameter *newest = old ? registry_add(registry, span_of(old->value)) : NULL;
    if (newest)
        *newest = (struct parameter){newest->name, parameter->type, .source = parameter->source,
                                     .is_launchers = true};
}

const char *registry_path(const struct registry *registry, const char *name)
{
    return g_hash_table_lookup(registry->paths, name);
}

void registry_tell_launcher_folders(const struct registry *registry, struct ompi_build *build)
{
    build->prrte_sysconfdir = lasting_string(registry->prrte_sysconfdir);
    build->pmix_sysconfdir = lasting_string(registry->pmix_sysconfdir);
}
