#include "launcher_flags.h"

#include "param_key.h"

static void set_parameter(Environment *environment, const char *key, const char *value)
{
    g_autofree char *name = g_strconcat(MCA_ENV_PREFIX, key, NULL);
    environment_set(environment, name, value);
}

static void set_exported(Environment *environment, const char *assignment)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_str_has_prefix(assignment, MCA_ENV_PREFIX) && parts[1])
        environment_set(environment, parts[0], parts[1]);
}

static void add_tune_files(Environment *environment, const char *files)
{
    static const char name[] = MCA_ENV_PREFIX "mca_base_envar_file_prefix";
    g_autofree char *list = g_strjoin(",", files, environment_get(environment, name), NULL);
    environment_set(environment, name, list);
}

/* NULL if the flag is for another program, or has no argument. */
static const struct launcher_flag *flag_for(const LauncherFlags *flags, guint index, int program)
{
    const struct launcher_flag *flag = flags->all->pdata[index];
    bool holds = program == ANY_PROGRAM || flag->program == program || flag->program == WHOLE_JOB;
    return holds && flag->argument ? flag : NULL;
}

static void set_for_ranks(const struct launcher_flag *flag, Environment *environment)
{
    static const char *const mca_options[] = {"mca", "gmca", "omca", "gomca", NULL};
    if (flag->value && g_strv_contains(mca_options, flag->option))
        set_parameter(environment, flag->argument, flag->value);
    else if (strcmp(flag->option, "x") == 0)
        set_exported(environment, flag->argument);
    else if (strcmp(flag->option, "tune") == 0)
        add_tune_files(environment, flag->argument);
}

void launcher_flags_set_for_ranks(const LauncherFlags *flags, int program, Environment *environment)
{
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flag_for(flags, i, program);
        if (flag)
            set_for_ranks(flag, environment);
    }
}

bool launcher_flags_have_value(const LauncherFlags *flags, int program, const char *key,
                               const char *value)
{
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flag_for(flags, i, program);
        if (flag && strcmp(flag->argument, key) == 0 && g_strcmp0(flag->value, value) == 0)
            return true;
    }
    return false;
}

bool launcher_flags_have_export(const LauncherFlags *flags, int program, const char *name,
                                const char *value)
{
    g_autofree char *assignment = g_strconcat(name, "=", value, NULL);
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flag_for(flags, i, program);
        if (flag && strcmp(flag->option, "x") == 0 && strcmp(flag->argument, assignment) == 0)
            return true;
    }
    return false;
}
