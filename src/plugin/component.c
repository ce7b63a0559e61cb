/* The plug-in's entry. It finds this host's lines, and hands them over if there is work to do. */
#include "opal/component.h"
#include "built_for.h"
#include "hand_over.h"
#include "job/stop.h"
#include "opal/forwarded.h"
#include "own_parameters.h"
#include "process_role.h"
#include "sources/env_journal.h"
#include "sources/inheritance.h"
#include "sources/ini_search.h"
#include "sources/launcher_lines.h"
#include "sources/machine_facts.h"

/* A child of MPI_Comm_spawn gets some exported variables, and needs their notes to undo them. */
static void pass_notes_to_spawned(Environment *environment, bool is_launcher)
{
    if (is_launcher)
        opal_forward_to_spawned(environment, EXPORT_NOTE_PREFIX);
    else
        inheritance_prepare_for_spawn(environment);
}

/*
 * The module file names a folder of plug-ins for PMIx. Open MPI 4 has no use for it, and may have a
 * PMIx that would then look nowhere else.
 */
static void hide_modules_pmix_folder(Environment *environment)
{
    static const char name[] = "PMIX_MCA_mca_base_component_path";
    const char *folders = environment_get(environment, name);
    if (folders && g_str_has_suffix(folders, "/mca-params/pmix") && !strchr(folders, ':'))
        environment_set(environment, name, NULL);
}

static void run(Opal *opal, const Setup *setup, Environment *environment, bool is_launcher)
{
    g_autoptr(GPtrArray) files = ini_search_load(setup);
    struct heir heir = {setup, files->len > 0, is_launcher};
    g_autoptr(GPtrArray) undone = inheritance_settle(environment, &heir);
    pass_notes_to_spawned(environment, is_launcher);
    if (release_has(setup->release, TRAIT_HAS_ORTE))
        hide_modules_pmix_folder(environment);
    environment_commit(environment);
    /* With the plug-in off, only taking back what it and the tools did elsewhere is left. */
    if (setup_is_off(setup))
        return;

    g_autoptr(Facts) facts = machine_facts_new(setup->build.version, is_launcher);
    g_autoptr(Resolution) resolution =
        resolve_with_facts((File **)files->pdata, files->len, setup->host, facts);
    resolution_require_decided(resolution);
    if (resolution_fault(resolution))
        stop_for_ini("%s", diagnostic_to_string(resolution_fault(resolution)));
    launcher_lines_leave(resolution->assignments, setup->release);
    if (opal)
        own_parameters_publish_sections(opal, resolution);
    hand_over(
        &(struct process){opal, setup, environment, resolution, undone, files, facts, is_launcher});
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

struct call {
    const void *caller;
    enum process_role role;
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
    run(has_answered ? opal : NULL, &setup, environment, call->role == ROLE_LAUNCHER);
    if (has_answered)
        own_parameters_list_report(opal);
}

static int register_component(void)
{
    struct call call = {__builtin_return_address(0), process_role()};
    if (call.role != ROLE_COMPILER)
        stop_guard(start, &call);
    return OPAL_COMPONENT_DECLINES;
}

/*
 * `if` is the first framework to load plug-ins in a rank. But 5.0's ompi_info and MPI_T register it
 * after `btl`, and a second MPI session does not register it again. `backtrace` is early in those.
 */
OPAL_COMPONENT(if, register_component);
OPAL_COMPONENT(backtrace, register_component);
