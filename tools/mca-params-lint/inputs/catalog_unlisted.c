/* The parameters that the sources register, but that ompi_info, prte_info or pmix_info do not show.
 */
#include "catalog.h"
#include "ompi/names.h"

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
