#include "env_sources.h"

#include "env_journal.h"
#include "mpirun_copies.h"
#include "param_key.h"

enum level level_of_variable(const Environment *environment, const char *name)
{
    return journal_is_exported(environment, name) ? LEVEL_EXPORTED : LEVEL_ENVIRONMENT;
}

void env_sources_add_parameters(OtherSources *sources, const Environment *environment,
                                const struct flat_paths *paths)
{
    mpirun_copies_add_own_parameters(sources, environment);
    struct mpirun_copies *copies = mpirun_copies_new(environment, paths, sources->release);
    g_autoptr(GPtrArray) keys = environment_names(environment, MCA_ENV_PREFIX);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *name = g_strconcat(MCA_ENV_PREFIX, keys->pdata[i], NULL);
        struct other_value value = {
            .key = keys->pdata[i],
            .value = environment_get(environment, name),
            .origin = {.level = level_of_variable(environment, name), .in_environment = true},
        };
        if (value.origin.level == LEVEL_ENVIRONMENT)
            mpirun_copies_trace(copies, &value);
        else
            value.origin.is_list_item = journal_has_mark(environment, name, MARK_LIST_ITEM);
        other_sources_add(sources, &value);
    }
    mpirun_copies_free(copies);
}

void env_sources_add_variables(OtherSources *sources, const Environment *environment,
                               const GPtrArray *ini_assignments)
{
    for (guint i = 0; i < ini_assignments->len; i++) {
        const char *key = ((const Assignment *)ini_assignments->pdata[i])->key;
        const char *name = param_key_env_name(key);
        struct other_value value = {key, .value = name ? environment_get(environment, name) : NULL};
        if (!value.value)
            continue;
        value.origin.level = level_of_variable(environment, name);
        other_sources_add_variable(sources, &value);
    }
}
