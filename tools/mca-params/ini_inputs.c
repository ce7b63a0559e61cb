#include "ini_inputs.h"

#include "built_for.h"
#include "cli.h"
#include "ompi_info.h"
#include "sources/ini_search.h"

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

const Setup *this_setup(void)
{
    static Setup setup;
    if (!setup.host) {
        g_autoptr(Environment) environment = environment_capture();
        setup_predict(&setup, &(struct ompi_build){NULL, find_sysconfdir(), NULL, true},
                      environment);
    }
    return &setup;
}

const OtherSources *no_other_sources(void)
{
    static OtherSources *none;
    if (!none)
        none = other_sources_new(OMPI_ANY);
    return none;
}

GPtrArray *ini_inputs_load(const GPtrArray *paths)
{
    if (paths->len == 0)
        return ini_search_load(this_setup()->ini_files, &this_setup()->build);
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)mca_params_file_free);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(files, file_load_stream(paths->pdata[i]));
    return files;
}

static void die_on(const struct mca_params_diagnostic *fault)
{
    if (fault)
        die("%s", diagnostic_to_string(fault));
}

Document *ini_inputs_parse(const GPtrArray *files)
{
    Document *document = document_new(1);
    for (guint i = 0; i < files->len; i++)
        document_append(document, files->pdata[i]);
    die_on(mca_params_diagnostics_get(document->diagnostics, 0));
    return document;
}

Resolution *ini_inputs_resolve(const GPtrArray *paths, const char *host)
{
    g_autoptr(GPtrArray) files = ini_inputs_load(paths);
    Resolution *resolution = resolve((File **)files->pdata, files->len, host);
    die_on(resolution_fault(resolution));
    return resolution;
}
