#include "setups.h"

#include "cli.h"
#include "host_match.h"
#include "local_build.h"
#include "model/names.h"
#include "sources/env_sources.h"
#include "sources/inheritance.h"
#include "sources/ini_search.h"
#include "sources/launcher_sources.h"
#include "sources/machine_facts.h"

#include <stdlib.h>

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
    inheritance_undo_all(environment);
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
    return is_same_host(name, this_setup()->host);
}

bool plugins_read(const Setup *setup, const char *path)
{
    static GPtrArray *files;
    if (!files)
        files = ini_search_load(setup->ini_files, &setup->build);
    g_autofree char *real = realpath(path, NULL);
    for (guint i = 0; real && i < files->len; i++) {
        g_autofree char *other = realpath(((const File *)files->pdata[i])->name, NULL);
        if (g_strcmp0(real, other) == 0)
            return true;
    }
    return false;
}

OtherSources *read_other_sources(const Setup *setup, const Environment *environment,
                                 const Resolution *resolution)
{
    OtherSources *sources = setup_read_sources(setup, environment);
    env_sources_add_variables(sources, environment, resolution->assignments);
    return with_launcher_sources(sources, &setup->build, environment);
}

OtherSources *read_launcher_sources(const Environment *environment)
{
    OtherSources *sources = other_sources_new(this_setup()->series);
    launcher_sources_predict(sources, this_build(), environment);
    return sources;
}

Facts *this_machine(const Given *given)
{
    static Facts *machine;
    if (!machine)
        machine = machine_facts_new(this_build()->version, false);
    return given_over(given, machine);
}

const Setup *site_setup(void)
{
    static Setup setup;
    if (!setup.host) {
        struct ompi_build build = *this_build();
        build.reads_home = false;
        g_autoptr(Environment) environment = environment_new_empty();
        setup_predict(&setup, &build, environment);
    }
    return &setup;
}

OtherSources *read_site_sources(enum ompi_series series)
{
    Setup setup = *site_setup();
    setup.series = series;
    g_autoptr(Environment) environment = environment_new_empty();
    return with_launcher_sources(setup_read_sources(&setup, environment), &setup.build,
                                 environment);
}

static bool given_holds(const Given *given, const char *text)
{
    struct condition condition = condition_of(span_of(text));
    return given_answer(given, &condition) == ANSWER_YES;
}

enum ompi_series chosen_series(const Given *given)
{
    if (given_holds(given, "openmpi=4"))
        return OMPI_4;
    if (given_holds(given, "openmpi=5"))
        return OMPI_5;
    return given_holds(given, "openmpi=6") ? OMPI_6 : series_of_version(this_build()->version);
}

static bool depends_on_series(const char *key)
{
    return launcher_may_take(key) || is_synonym(key, OMPI_4) || is_synonym(key, OMPI_5) ||
           is_synonym(key, OMPI_6);
}

/* Looking at the Open MPI on PATH takes longer than all the rest of `show HOST`. */
OtherSources *names_only(const GPtrArray *assignments, const Given *given)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < assignments->len; i++) {
        char *key = ((const Assignment *)assignments->pdata[i])->key;
        if (g_hash_table_add(seen, key) && depends_on_series(key))
            return other_sources_new(chosen_series(given));
    }
    return other_sources_new(OMPI_ANY);
}

GPtrArray *setup_load_ini_files(const Setup *setup)
{
    if (build_error && !setup->ini_files && !g_getenv("OPAL_SYSCONFDIR"))
        die("%s; name the file with --file", build_error->message);
    return ini_search_load(setup->ini_files, &setup->build);
}
