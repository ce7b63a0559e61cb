#include "names.h"

#include "frameworks.h"
#include "launcher_keys.h"

#include <string.h>

/* Gives what follows a family's start in the name, or "" for a single synonym. */
static bool synonym_covers(const struct synonym *synonym, const char *name, const char **ending)
{
    const char *start = synonym->name;
    for (; *start && *start == *name; start++)
        name++;
    *ending = name;
    if (*start || start[-1] != '_')
        return !*start && !*name;
    return !synonym->endings || g_strv_contains(synonym->endings, name);
}

static const struct synonym *find_synonym(const char *key, enum ompi_series series,
                                          const char **ending)
{
    /* The synonyms of openib name another project than its parameters do. */
    bool is_openibs = *key == 'o' && g_str_has_prefix(key, "ompi_btl_openib_");
    const char *name = is_openibs ? key + strlen("ompi_") : key_without_project(key);
    for (const struct synonym *synonym = synonyms; synonym->name && *synonym->name <= *name;
         synonym++) {
        if (*synonym->name == *name && series_within(series, synonym->series) &&
            synonym_covers(synonym, name, ending))
            return synonym;
    }
    return NULL;
}

bool is_launcher_key(const char *key, enum ompi_series series)
{
    return series_within(series, OMPI_FROM_5) && launcher_project_of(key);
}

char *parameter_name(const char *key, enum ompi_series series)
{
    if (is_launcher_key(key, series))
        return g_strdup(launcher_parameter_name(key));
    const char *ending;
    const struct synonym *synonym = find_synonym(key, series, &ending);
    return synonym ? g_strconcat(synonym->main_name, ending, NULL)
                   : g_strdup(key_without_project(key));
}

bool is_synonym(const char *key, enum ompi_series series)
{
    if (is_launcher_key(key, series))
        return launcher_key_is_synonym(key);
    const char *ending;
    return find_synonym(key, series, &ending) != NULL;
}

bool is_too_early(const char *key, enum ompi_series series)
{
    if (is_launcher_key(key, series))
        return launcher_reach_of(key) == REACH_TOO_EARLY;
    g_autofree char *name = parameter_name(key, series);
    for (const struct too_early *entry = too_early_parameters; entry->name; entry++) {
        if (strcmp(name, entry->name) == 0)
            return series_within(series, entry->series);
    }
    return false;
}
