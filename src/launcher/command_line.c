#include "command_line.h"

#include "ompi/names.h"
#include "sources/launcher_sources.h"

const char *command_line_value(const LauncherFlags *flags, const char *key)
{
    for (guint i = flags->all->len; i-- > 0;) {
        const struct launcher_flag *flag = flags->all->pdata[i];
        if (flag->value && strcmp(flag->argument, key) == 0)
            return flag->value;
    }
    return NULL;
}

static void set_variable(Environment *environment, enum launcher_project project, const char *key,
                         const char *value)
{
    g_autofree char *name = g_strconcat(launcher_variable_prefix(project), key, NULL);
    environment_set(environment, name, value);
}

static void set_for_owner(Environment *environment, const char *open_mpi_key, const char *value)
{
    g_autofree char *key = launcher_key_for_old_name(open_mpi_key);
    enum launcher_project project = launcher_project_of(key);
    if (project && launcher_project_of(open_mpi_key))
        set_variable(environment, project, key, value);
}

void command_line_set_launcher_variables(const LauncherFlags *flags, Environment *environment)
{
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flags->all->pdata[i];
        if (!flag->is_read_first)
            continue;
        if (strcmp(flag->option, "prtemca") == 0)
            set_variable(environment, PROJECT_PRRTE, flag->argument, flag->value);
        else if (g_str_has_suffix(flag->option, "pmixmca"))
            set_variable(environment, PROJECT_PMIX, flag->argument, flag->value);
        else if (strcmp(flag->option, "mca") == 0)
            set_for_owner(environment, flag->argument, flag->value);
    }
}
