#include "sources.h"

#include "built_for.h"
#include "cli.h"
#include "flat_file.h"
#include "ompi/ini_search.h"
#include "ompi_info.h"
#include "param_key.h"

#include <stdlib.h>

static bool same_program(const char *a, const char *b)
{
    g_autofree char *real_a = realpath(a, NULL);
    g_autofree char *real_b = realpath(b, NULL);
    return real_a && g_strcmp0(real_a, real_b) == 0;
}

/* Asking ompi_info takes a good part of a second, so the answer for our own is built in. */
static char *find_sysconfdir(void)
{
    const char *given = getenv("OPAL_SYSCONFDIR");
    if (given && *given)
        return g_strdup(given);
    g_autofree char *program = g_find_program_in_path("ompi_info");
    if (!program || (same_program(program, BUILT_OMPI_INFO) && !getenv("OPAL_PREFIX")))
        return g_strdup(BUILT_SYSCONFDIR);

    GError *error = NULL;
    char *sysconfdir = ompi_info_sysconfdir(program, &error);
    if (!sysconfdir)
        die("%s; name the file with --file", error->message);
    return sysconfdir;
}

static void add_user_values(GHashTable *values)
{
    if (getenv("HOME"))
        flat_values_load(values, getenv("HOME"), USER_CONF_NAME);
}

GHashTable *user_flat_values(void)
{
    GHashTable *values = flat_values_new();
    add_user_values(values);
    return values;
}

static GPtrArray *load_as_the_plugin_would(void)
{
    static const char key[] = "mca_base_ini_files";
    g_autofree char *sysconfdir = find_sysconfdir();
    const char *from_environment = getenv(MCA_ENV_PREFIX "mca_base_ini_files");
    const char *flat_files = getenv(MCA_ENV_PREFIX "mca_base_param_files");
    if (g_strcmp0(flat_files, "none") == 0)
        return ini_search_load(from_environment ? from_environment : "none", sysconfdir);

    g_autoptr(GHashTable) values = flat_values_new();
    if (flat_files) {
        g_auto(GStrv) paths = g_strsplit(flat_files, ",", -1);
        for (guint i = g_strv_length(paths); i-- > 0;)
            flat_values_load(values, "", paths[i]);
    } else {
        flat_values_load(values, sysconfdir, SYSTEM_CONF_NAME);
        add_user_values(values);
    }
    if (from_environment)
        flat_values_set(values, span_of(key), span_of(from_environment), span_of(""), 0);
    flat_values_load(values, sysconfdir, OVERRIDE_CONF_NAME);
    const struct flat_value *list = g_hash_table_lookup(values, key);
    return ini_search_load(list ? list->value : NULL, sysconfdir);
}

GPtrArray *sources_load(const GPtrArray *paths)
{
    if (paths->len == 0)
        return load_as_the_plugin_would();
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)mca_params_file_free);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(files, text_file_load_stream(paths->pdata[i]));
    return files;
}

static void die_on(const struct mca_params_diagnostic *fault)
{
    if (fault)
        die("%s", diagnostic_to_string(fault));
}

Document *sources_parse(const GPtrArray *files)
{
    Document *document = document_new(1);
    for (guint i = 0; i < files->len; i++)
        document_append(document, files->pdata[i]);
    die_on(mca_params_diagnostics_get(document->diagnostics, 0));
    return document;
}

Settings *sources_resolve(const GPtrArray *paths, const char *host)
{
    g_autoptr(GPtrArray) files = sources_load(paths);
    Settings *settings = mca_params_resolve((TextFile **)files->pdata, files->len, host);
    die_on(mca_params_settings_error(settings));
    return settings;
}

const char *this_host(void)
{
    const char *chosen = getenv(MCA_ENV_PREFIX "mca_base_ini_hostname");
    return chosen && *chosen ? chosen : g_get_host_name();
}
