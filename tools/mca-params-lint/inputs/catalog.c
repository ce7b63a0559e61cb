#include "catalog.h"

#include "ompi/names.h"

static const char *components_of(const char *framework)
{
    const struct fact *fact = fact_find(facts_components, framework, ANY_RELEASE);
    return fact ? fact->value : NULL;
}

bool catalog_has_framework(const char *framework)
{
    return components_of(framework) != NULL;
}

bool catalog_has_component(const char *framework, const char *component)
{
    const char *components = components_of(framework);
    return components && is_among(component, components);
}

size_t catalog_component_prefix(const char *key)
{
    const char *underscore = strchr(key, '_');
    g_autofree char *framework = underscore ? span_dup((struct span){key, underscore}) : NULL;
    const char *components = framework ? components_of(framework) : NULL;
    for (struct span rest = span_of(components ? components : ""); !span_is_empty(rest);) {
        struct span name = span_take_word(&rest);
        if (strncmp(underscore + 1, name.start, span_length(name)) == 0 &&
            underscore[1 + span_length(name)] == '_')
            return (size_t)(underscore + 1 - key) + span_length(name);
    }
    return 0;
}

bool is_among(const char *name, const char *words)
{
    for (struct span rest = span_of(words); !span_is_empty(rest);) {
        if (span_equals(span_take_word(&rest), name))
            return true;
    }
    return false;
}

static bool is_informational(const struct registry *registry, const struct parameter *parameter)
{

    if (strcmp(parameter->name, "mpi_use_sparse_group_storage") == 0) {
        const struct parameter *built = registry_find(registry, "mpi_have_sparse_group_storage");
        return built && g_strcmp0(built->value, "false") == 0;
    }
    return fact_find(facts_informational, parameter->name, ANY_RELEASE) ||
           strcmp(parameter->type, "version_string") == 0;
}

static void mark_informational(G_GNUC_UNUSED void *name, void *data, void *registry)
{
    struct parameter *parameter = data;
    parameter->is_informational = is_informational(registry, parameter);
}

void catalog_mark_informational(struct registry *registry)
{
    g_hash_table_foreach(registry->parameters, mark_informational, registry);
}

bool catalog_is_never_read(const char *name, Release release)
{
    return fact_find(facts_never_read, name, release);
}

const char *catalog_missing_feature(const struct registry *registry, const char *name)
{
    for (const struct fact *row = facts_optional_features;
         (row = fact_find(row, name, ANY_RELEASE)); row++) {
        struct span rest = span_of(row->value);
        g_autofree char *witness = span_dup(span_take_word(&rest));
        if (!registry_find(registry, witness))
            return rest.start;
    }
    return NULL;
}

bool catalog_is_launcher_only(const char *name, Release release)
{

    if (release_may_have(release, TRAIT_HAS_PRRTE) && launcher_project_of(name) &&
        launcher_reach_of(name) == REACH_MPIRUN_HOST)
        return true;
    return fact_find_possible(facts_read_by_orterun, name, release);
}
