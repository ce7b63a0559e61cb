#include "launcher_flags.h"

#include "launcher_words.h"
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

void launcher_flags_set_for_ranks(char *const *arguments, Environment *environment)
{
    static const char *const mca_options[] = {"mca", "gmca", "omca", "gomca", NULL};
    for (char *const *word = arguments; word[0] && word[1]; word++) {
        const char *option = launcher_option_name(*word);
        if (g_strv_contains(mca_options, option) && word[2])
            set_parameter(environment, word[1], word[2]);
        else if (strcmp(option, "x") == 0)
            set_exported(environment, word[1]);
        else if (strcmp(option, "tune") == 0)
            add_tune_files(environment, word[1]);
        else if (g_str_has_prefix(option, "tune="))
            add_tune_files(environment, strchr(option, '=') + 1);
    }
}

bool launcher_flags_give(char *const *arguments, const char *prefix, const char *key,
                         const char *value)
{
    g_autofree char *assignment = g_strconcat(prefix, key, "=", value, NULL);
    for (char *const *word = arguments; *word; word++) {
        if (strcmp(*word, assignment) == 0 ||
            (*prefix && strcmp(*word, key) == 0 && g_strcmp0(word[1], value) == 0))
            return true;
    }
    return false;
}
