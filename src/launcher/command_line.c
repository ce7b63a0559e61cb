#include "command_line.h"

#include "model/launcher_keys.h"
#include "sources/launcher_sources.h"

const char *command_line_value(char *const *arguments, const char *option)
{
    const char *value = NULL;
    for (char *const *word = arguments; *word; word++)
        value = strcmp(*word, option) == 0 ? word[1] : value;
    return value;
}

static void set_variable(Environment *environment, const char *prefix, const char *key,
                         const char *value)
{
    g_autofree char *name = g_strconcat(prefix, key, NULL);
    environment_set(environment, name, value);
}

static void set_for_owner(Environment *environment, const char *open_mpi_key, const char *value)
{
    g_autofree char *key = launcher_key_for_old_name(open_mpi_key);
    enum launcher_project project = launcher_project_of(key);
    if (project && launcher_project_of(open_mpi_key))
        set_variable(environment, launcher_variable_prefix(project), key, value);
}

void command_line_set_launcher_variables(char *const *arguments, Environment *environment)
{
    for (char *const *word = arguments; word[0] && word[1] && word[2]; word++) {
        if (strcmp(*word, "--prtemca") == 0)
            set_variable(environment, launcher_variable_prefix(PROJECT_PRRTE), word[1], word[2]);
        else if (strcmp(*word, "--pmixmca") == 0 || strcmp(*word, "--gpmixmca") == 0)
            set_variable(environment, launcher_variable_prefix(PROJECT_PMIX), word[1], word[2]);
        else if (strcmp(*word, "--mca") == 0)
            set_for_owner(environment, word[1], word[2]);
    }
}
