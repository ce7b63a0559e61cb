#include "components.h"

#include "model/selection.h"
#include "ompi/names.h"
#include "pmix/framework.h"

static GPtrArray *components_of(const struct libpmix *pmix, const char *framework)
{
    bool is_prrtes = launcher_project_of(framework) == PROJECT_PRRTE;
    return framework_components(pmix, is_prrtes ? "prte" : "pmix", framework);
}

static char *describe_lack(const struct libpmix *pmix, const char *framework, const char *selection,
                           enum process_kind kind)
{

    bool is_malformed =
        selection_is_malformed(selection) &&
        (is_launcher(kind) || !only_daemons_read(framework, releases_with(TRAIT_HAS_PRRTE)));
    if (!is_malformed && !launcher_needs_framework(framework))
        return NULL;
    g_autoptr(GPtrArray) built = components_of(pmix, framework);
    if (is_malformed && built)
        return g_strdup("has a '^' that does not lead the list");
    const char *lacking = component_lacking_in_process(framework, selection, built, kind);
    const char *who = is_launcher(kind) ? "the launcher" : "a rank";
    if (lacking && *lacking)
        return g_strdup_printf("leaves out %s, which %s needs", lacking, who);
    return lacking ? g_strdup_printf("leaves %s no component that this build has", who) : NULL;
}

char *components_fault(const struct libpmix *pmix, const Outcome *outcome, enum process_kind kind)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct setting *line = decision->winner;
        if (!is_from_ini(line))
            continue;
        g_autofree char *lack = describe_lack(pmix, decision->name, line->value, kind);
        if (lack)
            return describe_line(line, lack);
    }
    return NULL;
}

char *components_describe(const struct libpmix *pmix)
{
    GString *text = g_string_new(NULL);
    for (const struct fact *framework = facts_pmix_families; framework->name; framework++) {
        g_autoptr(GPtrArray) built = components_of(pmix, framework->name);
        for (guint i = 0; built && i < built->len; i++)
            g_string_append_printf(text, "%s/%s ", framework->name, (char *)built->pdata[i]);
    }
    return g_strchomp(g_string_free(text, FALSE));
}
