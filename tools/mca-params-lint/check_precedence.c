/* Values that lose for reasons outside the file's own order: the override file, and synonyms. */
#include "checks.h"

static const char *main_name(const Lint *lint, const char *key)
{
    const struct parameter *parameter = registry_find(lint->registry, key);
    if (!parameter)
        return key;
    return parameter->synonym_of ? parameter->synonym_of : parameter->name;
}

/* Finds the parameter in a flat file, under any of its names. */
static const struct flat_value *find_flat(const Lint *lint, GHashTable *values, const char *key,
                                          const char **name)
{
    const struct flat_value *flat = g_hash_table_lookup(values, *name = key);
    if (!flat)
        flat = g_hash_table_lookup(values, *name = main_name(lint, key));
    const struct parameter *parameter = registry_find(lint->registry, *name);
    for (guint i = 0; !flat && parameter && parameter->synonyms && i < parameter->synonyms->len;
         i++)
        flat = g_hash_table_lookup(values, *name = parameter->synonyms->pdata[i]);
    return flat;
}

static bool report_override(Lint *lint, const char *key, struct location at)
{
    const char *name;
    const struct flat_value *flat = find_flat(lint, lint->registry->override_values, key, &name);
    if (flat)
        finding_cite_flat(findings_add(&lint->findings, "overridden", at,
                                       "the override file masks this value of %s",
                                       EXCERPT_STR(key)),
                          name, flat);
    return flat != NULL;
}

void check_override(Lint *lint, const Assignment *assignment)
{
    if (!lint->registry || report_override(lint, assignment->key, at_key(assignment)))
        return;
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const struct setting *setting = &assignment->settings[i];
        if (setting->interface)
            report_override(lint, setting->public.key, at_setting(setting));
    }
}

static void check_synonym(Lint *lint, const GroupView *view, guint group,
                          const struct setting *setting, const char *synonym)
{
    struct effective rival = lint_effective(lint, view, synonym);
    if (!rival.value || g_hash_table_contains(lint->registry->override_values, synonym))
        return;
    unsigned line = rival.setting ? rival.setting->public.line : rival.flat->line;
    struct finding *finding = findings_add_for_group(&lint->findings, "overridden",
                                                     at_key(setting->assignment), line, group);
    if (!finding)
        return;
    finding_say(finding, "the synonym %s is set too, and may win over this line",
                EXCERPT_STR(synonym));
    finding_hint(finding, "use one name for both");
    if (rival.flat)
        finding_cite_flat(finding, synonym, rival.flat);
}

void check_synonyms(Lint *lint, const GroupView *view, guint group)
{
    for (guint i = 0; lint->registry && i < view->settings->len; i++) {
        const struct setting *setting = view->settings->pdata[i];
        const struct parameter *parameter = registry_find(lint->registry, setting->public.key);
        for (guint j = 0; parameter && parameter->synonyms && j < parameter->synonyms->len; j++)
            check_synonym(lint, view, group, setting, parameter->synonyms->pdata[j]);
    }
}

/* Maps each parameter to the one name that the file uses for it, or to NULL if it uses more. */
static GHashTable *names_in_use(const Lint *lint)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < lint->document->assignments->len; i++) {
        char *key = ((Assignment *)lint->document->assignments->pdata[i])->key;
        char *parameter = (char *)main_name(lint, key);
        void *earlier;
        bool differs = g_hash_table_lookup_extended(names, parameter, NULL, &earlier) &&
                       g_strcmp0(earlier, key) != 0;
        g_hash_table_insert(names, parameter, differs ? NULL : key);
    }
    return names;
}

/* Renaming changes which line wins wherever another name of the parameter is in play. */
void offer_synonym_fixes(Lint *lint)
{
    g_autoptr(GHashTable) names = NULL;
    for (guint i = 0; i < lint->findings.all->len; i++) {
        struct finding *finding = lint->findings.all->pdata[i];
        /* A line that could not be read may hold such a name. */
        if (lint->document->diagnostics->seen ||
            strcmp(finding->rule->name, "deprecated-parameter") != 0)
            continue;
        names = names ? names : names_in_use(lint);
        g_autofree char *key =
            param_key_parse(lint_text(lint, finding->at), lint->document->diagnostics);
        const char *current = main_name(lint, key);
        const char *flat_name;
        if (strcmp(current, key) != 0 && g_hash_table_lookup(names, current) &&
            !find_flat(lint, lint->registry->system_values, key, &flat_name))
            finding->fix = g_strdup(current);
    }
}
