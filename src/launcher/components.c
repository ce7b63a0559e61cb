#include "components.h"

#include "job/stop.h"
#include "model/launcher_keys.h"
#include "model/selection.h"
#include "pmix/framework.h"

static GPtrArray *components_of(const struct libpmix *pmix, const char *framework)
{
    bool is_prrtes = launcher_project_of(framework) == PROJECT_PRRTE;
    return framework_components(pmix, is_prrtes ? "prte" : "pmix", framework);
}

static void require_needed(const struct libpmix *pmix, const char *framework,
                           const struct setting *line, bool is_daemon)
{
    g_autoptr(GPtrArray) built = components_of(pmix, framework);
    const char *lacking = selection_starves_launcher(framework, line->value, built, is_daemon);
    if (!lacking)
        return;
    g_autofree char *place = place_of_assignment(line->assignment);
    if (*lacking)
        stop_for_ini("%s: %s = %s leaves out %s, which the launcher needs", place, line->key,
                     EXCERPT_STR(line->value), lacking);
    stop_for_ini("%s: %s = %s leaves the launcher no component that this build has", place,
                 line->key, EXCERPT_STR(line->value));
}

void components_require_needed(const struct libpmix *pmix, const Outcome *outcome, bool is_daemon)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (decision->winner && level_of(decision->winner->assignment) == LEVEL_INI &&
            launcher_needs_framework(decision->name))
            require_needed(pmix, decision->name, decision->winner, is_daemon);
    }
}

char *components_describe(const struct libpmix *pmix)
{
    GString *text = g_string_new(NULL);
    const char *framework;
    for (size_t i = 0; (framework = framework_needed_by_launcher(i)); i++) {
        bool is_pmixs = launcher_project_of(framework) == PROJECT_PMIX;
        g_autoptr(GPtrArray) built = is_pmixs ? components_of(pmix, framework) : NULL;
        for (guint j = 0; built && j < built->len; j++)
            g_string_append_printf(text, "%s/%s ", framework, (char *)built->pdata[j]);
    }
    return g_strchomp(g_string_free(text, FALSE));
}
