#include "setups.h"

#include "base/text.h"
#include "cli.h"
#include "handoff/journal.h"
#include "host/probe.h"
#include "host_match.h"
#include "process/launcher_sources.h"

#include <stdlib.h>
#include <unistd.h>

static const char *chosen_ompi_info;

void choose_ompi_info(const char *program)
{
    chosen_ompi_info = program;
}

static bool choose_if_there(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        chosen_ompi_info = lasting_string(path);
    return chosen_ompi_info != NULL;
}

/* From 5.0 on, mpirun names the folder of its libraries. Before that, the rank's parent is in the
 * same folder as its ompi_info. */
void choose_launchers_ompi_info(void)
{
    const char *libraries = g_getenv("OMPI_LIBDIR_LOC");
    if (chosen_ompi_info || !g_getenv("OMPI_COMM_WORLD_RANK") ||
        (libraries && choose_if_there(libraries, "../bin/ompi_info")))
        return;
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", (int)getppid());
    g_autofree char *parent = g_file_read_link(link, NULL);
    g_autofree char *folder = parent ? g_path_get_dirname(parent) : NULL;
    if (parent && (g_str_has_suffix(parent, "/orted") || g_str_has_suffix(parent, "/orterun") ||
                   g_str_has_suffix(parent, "/prted") || g_str_has_suffix(parent, "/prte")))
        choose_if_there(folder, "ompi_info");
}

Install *this_install(void)
{
    static Install install;
    if (!install.build.sysconfdir)
        install = install_find(chosen_ompi_info);
    return &install;
}

const struct ompi_build *this_build(void)
{
    return &this_install()->build;
}

/* It takes a run of prte_info, which `exec` in each rank cannot afford and does not need. */
static const struct ompi_build *build_with_launcher_folders(void)
{
    static bool has_asked;
    if (!has_asked)
        install_ask_launcher_folders(this_install());
    has_asked = true;
    return this_build();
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
        files = ini_search_load(setup);
    g_autofree char *real = realpath(path, NULL);
    for (guint i = 0; real && i < files->len; i++) {
        g_autofree char *other = realpath(((const File *)files->pdata[i])->name, NULL);
        if (g_strcmp0(real, other) == 0)
            return true;
    }
    return false;
}

OtherSources *read_other_sources(const Setup *setup, const Environment *environment,
                                 const GPtrArray *lines)
{
    OtherSources *sources = setup_read_sources(setup, environment);
    env_sources_add_variables(sources, environment, lines);
    return with_launcher_sources(sources, this_build(), environment);
}

OtherSources *predict_sources_of_rank(const Environment *environment, const GPtrArray *lines)
{
    build_with_launcher_folders();
    OtherSources *sources = read_other_sources(this_setup(), environment, lines);
    mpirun_variables_add(sources, &this_setup()->flat);
    sources->predicts_rank_of_mpirun = true;
    return sources;
}

OtherSources *read_launcher_sources(G_GNUC_UNUSED const GPtrArray *lines,
                                    G_GNUC_UNUSED void *unused)
{
    g_autoptr(Environment) environment = environment_capture();
    OtherSources *sources = other_sources_new(this_setup()->release);
    launcher_sources_predict(sources, build_with_launcher_folders(), environment);
    return sources;
}

Host this_host(const Given *given)
{
    static Hardware *hardware;
    if (!hardware)
        hardware = hardware_of_this_machine();
    return (Host){this_setup()->host, given, hardware, this_build()->version,
                  .local_rank = is_started_as_rank() ? own_local_rank() : NO_LOCAL_RANK};
}

const Setup *site_setup(void)
{
    static Setup setup;
    if (!setup.host) {
        struct ompi_build build = *this_build();
        build.reads_home = false;
        /* A module file names the site's folder. */
        static const char folder[] = MCA_ENV_PREFIX INI_SYSCONFDIR_PARAMETER;
        g_autoptr(Environment) environment = environment_new_empty();
        environment_set(environment, folder, g_getenv(folder));
        setup_predict(&setup, &build, environment);
    }
    return &setup;
}

OtherSources *read_site_sources(Release release)
{
    Setup setup = *site_setup();
    setup.release = release;
    g_autoptr(Environment) environment = environment_new_empty();
    return with_launcher_sources(setup_read_sources(&setup, environment),
                                 build_with_launcher_folders(), environment);
}

static bool given_holds(const Given *given, const char *text)
{
    struct condition condition = condition_of(span_of(text));
    return given_answer(given, &condition) == ANSWER_YES;
}

Release chosen_release(const Given *given)
{
    for (const struct fact *series = facts_series; series->name; series++) {
        g_autofree char *text = g_strdup_printf("openmpi=%c", *series->name);
        if (given_holds(given, text))
            return series->releases;
    }
    return release_of(this_build()->version);
}

static bool depends_on_release(const char *key)
{
    bool found = launcher_may_take(key);
    for (const struct fact *series = facts_series; !found && series->name; series++)
        found = is_synonym(key, series->releases);
    return found;
}

/* Looking at the Open MPI on PATH takes longer than all the rest of `show HOST`. */
OtherSources *empty_sources_for(const GPtrArray *lines, void *given)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < lines->len; i++) {
        char *key = ((const Assignment *)lines->pdata[i])->key;
        if (g_hash_table_add(seen, key) && depends_on_release(key))
            return other_sources_new(chosen_release(given));
    }
    return other_sources_new(ANY_RELEASE);
}

GPtrArray *setup_load_ini_files(const Setup *setup)
{
    if (this_install()->error && !setup->ini_files && !g_getenv("OPAL_SYSCONFDIR"))
        die("%s; name the file with --file", this_install()->error->message);
    return ini_search_load(setup);
}

static OtherSources *read_own_sources(const GPtrArray *lines, G_GNUC_UNUSED void *unused)
{
    g_autoptr(Environment) environment = own_environment();
    OtherSources *sources = read_other_sources(this_setup(), environment, lines);
    env_sources_add_library_variables(sources, environment);
    return sources;
}

ProcessValues *values_of_this_rank(const GPtrArray *files, bool must_decide)
{
    return process_values(&(struct query){.host = this_host(NULL),
                                          .files = files,
                                          .read_sources = read_own_sources,
                                          .must_decide = must_decide,
                                          .may_pick_nothing = !must_decide});
}

ProcessValues *values_for_any_rank(struct query query)
{
    query.host.local_rank = NULL;
    return process_values(&(struct query){.host = query.host,
                                          .files = query.files,
                                          .read_sources = no_other_sources,
                                          .data = &ANY_RELEASE,
                                          .may_pick_nothing = true});
}

GPtrArray *ini_inputs_load(const GPtrArray *paths)
{
    if (paths->len == 0)
        return setup_load_ini_files(this_setup());
    GPtrArray *files = file_list_new();
    for (guint i = 0; i < paths->len; i++)
        file_list_add_argument(files, paths->pdata[i]);
    return files;
}

void die_on_fault(const struct mca_params_diagnostic *fault)
{
    if (fault)
        die("%s", diagnostic_to_string(fault));
}

Document *ini_inputs_parse(const GPtrArray *files)
{
    Document *document = document_read((File **)files->pdata, files->len, 1);
    die_on_fault(mca_params_diagnostics_get(document->diagnostics, 0));
    return document;
}

ProcessValues *values_or_die(const struct query *query)
{
    ProcessValues *values = process_values(query);
    die_on_fault(resolution_fault(values->resolution));
    return values;
}
