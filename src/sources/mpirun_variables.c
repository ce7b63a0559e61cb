#include "mpirun_variables.h"

#include "flat_file.h"
#include "model/levels.h"
#include "param_key.h"

/* mpirun writes over the variable that the user has exported, and so does this. */
static void add(const struct other_value *variable, void *sources)
{
    g_autofree char *key = g_strconcat(ENV_KEY_PREFIX, variable->key, NULL);
    struct other_value value = {
        key, variable->value, variable->file, variable->line, {.level = LEVEL_ENVIRONMENT}};
    other_sources_add_variable(sources, &value);
}

/* An item without a value passes the user's own variable on. */
static void add_list(OtherSources *sources, const struct setting *list, const char *delimiter)
{
    g_auto(GStrv) items = g_strsplit(list->value, delimiter, -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (g_strv_length(parts) == 2)
            add(&(struct other_value){parts[0], parts[1], list->file, list->line, {0}}, sources);
    }
}

static void add_env_list(OtherSources *sources)
{
    g_autoptr(Outcome) outcome = outcome_without_ini(sources);
    const struct setting *list = outcome_winner(outcome, "mca_base_env_list");
    const struct setting *delimiter = outcome_winner(outcome, "mca_base_env_list_delimiter");
    /* From 5.0 on, mpirun knows no other delimiter. */
    bool is_chosen =
        release_has(sources->release, TRAIT_HAS_ORTE) && delimiter && strlen(delimiter->value) == 1;
    if (list)
        add_list(sources, list, is_chosen ? delimiter->value : ";");
}

static void add_files(OtherSources *sources, const char *list)
{
    g_auto(GStrv) files = g_strsplit(list, ",", -1);
    for (guint i = g_strv_length(files); i-- > 0;)
        flat_file_load_variables(files[i], add, sources);
}

/* On 4.1 the -x lines of the override file replace all others. Later only --tune's count. */
static void add_x_lines(OtherSources *sources, const struct flat_paths *paths)
{
    if (flat_paths_are_off(paths))
        return;
    if (release_has(sources->release, TRAIT_HAS_ORTE)) {
        if (flat_file_load_variables(paths->override, add, sources))
            return;
        add_files(sources, paths->listed);
    }
    add_files(sources, paths->tune);
}

void mpirun_variables_add(OtherSources *sources, const struct flat_paths *paths)
{
    add_env_list(sources);
    add_x_lines(sources, paths);
}
