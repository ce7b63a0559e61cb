/* The plug-in's entry. It finds this host's lines, and hands them over if there is work to do. */
#include "opal/component.h"
#include "built_for.h"
#include "hand_over.h"
#include "job/stop.h"
#include "opal/forwarded.h"
#include "opal/opal.h"
#include "own_parameters.h"
#include "sources/env_journal.h"
#include "sources/inheritance.h"
#include "sources/ini_search.h"
#include "sources/launcher_lines.h"

#include <dlfcn.h>
#include <link.h>

/* A child of MPI_Comm_spawn gets some exported variables, and needs their notes to undo them. */
static void pass_notes_to_spawned(Environment *environment, enum process_kind kind)
{
    if (is_launcher(kind))
        opal_forward_to_spawned(environment, EXPORT_NOTE_PREFIX);
    else
        inheritance_prepare_for_spawn(environment);
}

static void run(Opal *opal, const Setup *setup, Environment *environment, enum process_kind kind)
{
    g_autoptr(GPtrArray) files = ini_search_load(setup);
    struct descendant self = {setup, files->len > 0, kind};
    g_autoptr(GPtrArray) undone = inheritance_settle(environment, &self);
    pass_notes_to_spawned(environment, kind);
    /* Open MPI 4 has no use for that folder, and may have a PMIx that would look nowhere else. */
    if (release_has(setup->release, TRAIT_HAS_ORTE) && module_pmix_folder(environment))
        environment_set(environment, PMIX_COMPONENT_PATH_VARIABLE, NULL);
    environment_commit(environment);
    /* With the plug-in off, only taking back what it and the tools did elsewhere is left. */
    if (!setup_is_off(setup))
        hand_over(&(struct process){opal, setup, environment, undone, files, .kind = kind});
}

/* An Open MPI that we cannot ask may still have something to apply, and must then not run without.
 */
static void predict_setup(Setup *setup, const Environment *environment)
{
    const char *sysconfdir = environment_get(environment, "OPAL_SYSCONFDIR");
    struct ompi_build build = {.sysconfdir = sysconfdir ? sysconfdir : BUILT_SYSCONFDIR,
                               .reads_home = true};
    setup_predict(setup, &build, environment);
}

static int is_libmpi(struct dl_phdr_info *library, G_GNUC_UNUSED size_t size,
                     G_GNUC_UNUSED void *data)
{
    const char *slash = strrchr(library->dlpi_name, '/');
    const char *name = slash ? slash + 1 : library->dlpi_name;
    /* From 6.0 on, ompi_info links only the second. */
    return g_str_has_prefix(name, "libmpi") || g_str_has_prefix(name, "libopen_mpi");
}

/* In 4.1, every program of Open MPI loads the plug-in. */
static enum process_kind own_kind(void)
{
    /* RTLD_LOCAL hides the symbol, and a vendor may rename the library. */
    if (dl_iterate_phdr(is_libmpi, NULL) || dlsym(RTLD_DEFAULT, "PMPI_Init"))
        return PROCESS_RANK;
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    return program && g_str_has_suffix(program, "/opal_wrapper") ? PROCESS_COMPILER
                                                                 : PROCESS_MPIRUN;
}

struct call {
    const void *caller;
    enum process_kind kind;
};

static void start(void *data)
{
    const struct call *call = data;
    g_autoptr(Opal) opal = opal_attach(call->caller);
    /* A process may finalise and start again, and then needs its values again. */
    if (opal && own_parameters_are_registered(opal))
        return;
    launcher_lines_leave(NULL, ANY_RELEASE);
    g_autoptr(Environment) environment = environment_capture();
    g_auto(Setup) setup = {0};
    bool has_answered = opal && own_parameters_set_up(&setup, opal, environment);
    if (!has_answered)
        predict_setup(&setup, environment);
    run(has_answered ? opal : NULL, &setup, environment, call->kind);
    if (has_answered)
        own_parameters_list_report(opal);
}

static int register_component(void)
{
    struct call call = {__builtin_return_address(0), own_kind()};
    /* A compiler uses no value, so no fault should stop it. */
    if (call.kind != PROCESS_COMPILER)
        stop_guard(start, &call);
    return OPAL_COMPONENT_DECLINES;
}

/*
 * `if` is the first framework to load plug-ins in a rank. But 5.0's ompi_info and MPI_T register it
 * after `btl`, and a second MPI session does not register it again. `backtrace` is early in those.
 */
OPAL_COMPONENT(if, register_component);
OPAL_COMPONENT(backtrace, register_component);
