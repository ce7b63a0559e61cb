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

/* --- Parameters that exist, but that ompi_info, prte_info and pmix_info do not show --- */

static void add_parameter(struct registry *registry, const char *name, const char *type_and_default,
                          bool is_launchers)
{
    struct parameter *parameter = registry_add(registry, span_of(name));
    if (*parameter->type)
        return;
    struct span rest = span_of(type_and_default);
    parameter->type = registry_keep(registry, span_take_word(&rest));
    parameter->value = span_is_empty(rest) ? NULL : rest.start;
    parameter->is_launchers = is_launchers;
    if (is_launchers)
        registry_add_newest_name(registry, parameter);
}

static void add_table(struct registry *registry, const struct fact *table)
{
    for (const struct fact *row = table; row->name; row++) {
        if (release_is_within(registry->release, row->releases))
            add_parameter(registry, row->name, row->value, table != facts_unlisted_by_ompi_info);
    }
}

static void add_components(struct registry *registry, const char *framework, const char *components)
{
    for (struct span rest = span_of(components); !span_is_empty(rest);)
        registry_add_component(registry, span_of(framework), span_take_word(&rest));
}

static void add_framework(struct registry *registry, const struct fact *framework)
{
    bool is_listed = registry_components(registry, framework->name);
    /* A later PRRTE has fewer frameworks. */
    if (!is_listed && registry->has_prte_info &&
        launcher_project_of(framework->name) == PROJECT_PRRTE)
        return;
    g_autofree char *verbosity = g_strconcat(framework->name, "_base_verbose", NULL);
    add_parameter(registry, framework->name, "string", true);
    add_parameter(registry, verbosity, "int", true);
    if (!is_listed)
        add_components(registry, framework->name, framework->value);
}

void catalog_add_unlisted(struct registry *registry)
{
    add_table(registry, facts_unlisted_by_ompi_info);
    if (release_has(registry->release, TRAIT_HAS_ORTE))
        return;
    add_table(registry, facts_unlisted_by_prte_info);
    if (!registry->has_prte_info)
        add_table(registry, facts_listed_by_prte_info);
    if (!registry->has_pmix_info)
        add_table(registry, facts_listed_by_pmix_info);
    for (const struct fact *framework = facts_launcher_components; framework->name; framework++)
        add_framework(registry, framework);
    if (release_may_have(release_of(registry->pmix_version), TRAIT_HAS_DSTORE))
        add_components(registry, "gds", "ds12 ds21");
}

bool catalog_has_launcher_parameter(const char *name)
{
    size_t framework = family_length(facts_launcher_components, name);
    return (framework && (!name[framework] || strcmp(name + framework, "_base_verbose") == 0)) ||
           fact_find_possible(facts_unlisted_by_prte_info, name, ANY_RELEASE) ||
           fact_find_possible(facts_listed_by_prte_info, name, ANY_RELEASE) ||
           fact_find_possible(facts_listed_by_pmix_info, name, ANY_RELEASE);
}
