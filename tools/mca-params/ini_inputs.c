#include "ini_inputs.h"

#include "cli.h"
#include "folder.h"
#include "local_build.h"
#include "sources/env_journal.h"
#include "sources/env_sources.h"
#include "sources/ini_search.h"
#include "sources/machine_facts.h"

static GError *build_error;

const struct ompi_build *this_build(void)
{
    static struct ompi_build build;
    if (!build.sysconfdir)
        build = local_build_find(&build_error);
    return &build;
}

Environment *own_environment(void)
{
    Environment *environment = environment_capture();
    journal_undo_all(environment);
    return environment;
}

const Setup *this_setup(void)
{
    static Setup setup;
    if (!setup.host) {
        g_autoptr(Environment) environment = own_environment();
        setup_predict(&setup, this_build(), environment);
    }
    return &setup;
}

bool is_this_host(const char *name)
{
    struct span rest = span_of(this_setup()->host);
    return span_skip_nocase(&rest, name) && (span_is_empty(rest) || *rest.start == '.');
}

OtherSources *read_other_sources(const Environment *environment, const Resolution *resolution)
{
    OtherSources *sources = setup_read_sources(this_setup(), environment);
    env_sources_add_variables(sources, environment, resolution->assignments);
    return sources;
}

const OtherSources *no_other_sources(void)
{
    static OtherSources *none;
    if (!none)
        none = other_sources_new(series_of_version(this_build()->version));
    return none;
}

GPtrArray *ini_inputs_search(const Setup *setup)
{
    if (build_error && !setup->ini_files && !g_getenv("OPAL_SYSCONFDIR"))
        die("%s; name the file with --file", build_error->message);
    return ini_search_load(setup->ini_files, &setup->build);
}

GPtrArray *ini_inputs_load(const GPtrArray *paths)
{
    if (paths->len == 0)
        return ini_inputs_search(this_setup());
    GPtrArray *files = file_list_new();
    for (guint i = 0; i < paths->len; i++)
        file_list_add_argument(files, paths->pdata[i]);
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
    g_autoptr(Facts) facts =
        is_this_host(host) ? machine_facts_new(this_build()->version, false) : NULL;
    Resolution *resolution = resolve_with_facts((File **)files->pdata, files->len, host, facts);
    resolution_require_decided(resolution);
    die_on(resolution_fault(resolution));
    return resolution;
}
