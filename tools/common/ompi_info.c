#include "ompi_info.h"

#include "cli.h"
#include "model/launcher_keys.h"
#include "param_key.h"
#include "sources/flat_sources.h"

#include <stdlib.h>

static bool is_parameter_variable(const char *name)
{
    return g_str_has_prefix(name, MCA_ENV_PREFIX) ||
           g_str_has_prefix(name, launcher_variable_prefix(PROJECT_PRRTE)) ||
           g_str_has_prefix(name, launcher_variable_prefix(PROJECT_PMIX));
}

static GStrv clean_environment(const char *ini_files, const char *flat_files)
{
    GStrv environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (is_parameter_variable(*name) && !g_str_has_suffix(*name, "_component_path"))
            environment = g_environ_unsetenv(environment, *name);
    }
    environment =
        g_environ_setenv(environment, MCA_ENV_PREFIX "mca_base_ini_files", ini_files, TRUE);
    return g_environ_setenv(environment, MCA_ENV_PREFIX "mca_base_param_files", flat_files, TRUE);
}

static char *run(const char *const *argv, const char *ini_files, const char *flat_files,
                 GError **error)
{
    g_auto(GStrv) environment = clean_environment(ini_files, flat_files);
    g_autofree char *output = NULL;
    g_autofree char *complaints = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaints, &status, error))
        return NULL;
    if (status == 0)
        return g_steal_pointer(&output);
    fail(error, "%s failed: %.400s", argv[0], g_strstrip(g_strdelimit(complaints, "\n", ' ')));
    return NULL;
}

char *ompi_info_sysconfdir(const char *program, GError **error)
{
    static const char label[] = "path:sysconfdir:";
    const char *argv[] = {program, "--path", "sysconfdir", "--parsable", NULL};
    g_autofree char *output = run(argv, "none", "none", error);
    const char *found = output ? strstr(output, label) : NULL;
    if (found)
        return g_strndup(found + strlen(label), strcspn(found + strlen(label), "\n"));
    if (output)
        fail(error, "%s does not answer like ompi_info", program);
    return NULL;
}

char *ompi_info_all(const char *program, const char *sysconfdir, GError **error)
{
    const char *argv[] = {program, "--all", "--parsable", NULL};
    g_autofree char *system_file = g_build_filename(sysconfdir, SYSTEM_CONF_NAME, NULL);
    return run(argv, "none", system_file, error);
}

char *ompi_info_bindir(const char *program)
{
    g_autofree char *found = g_find_program_in_path(program);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    return g_path_get_dirname(real ? real : program);
}

char *launcher_info_all(const char *bindir, const char *name)
{
    g_autofree char *program = g_build_filename(bindir, name, NULL);
    if (!g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
        return NULL;
    g_autoptr(GError) error = NULL;
    /* An empty list has the plug-in for PMIx show itself, and read no file. */
    char *output = run((const char *[]){program, "--all", NULL}, "", "none", &error);
    if (!output)
        complain("%s", error->message);
    return output;
}
