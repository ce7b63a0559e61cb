/* The Open MPI plug-in: finds this process's values, and hands them to Open MPI. */
#include "base/text.h"
#include "built_for.h"
#include "handoff/journal.h"
#include "handoff/pmix_lines.h"
#include "host/probe.h"
#include "mca_bridge.h"
#include "own_parameters.h"
#include "process/report.h"
#include "process/stop.h"
#include "variables.h"

#include <dlfcn.h>
#include <link.h>

/* --- Collecting Open MPI's own sources, and applying the plan --- */

/* The process that has loaded the plug-in. */
struct process {
    const Opal *opal; /* NULL if its Open MPI could not even be asked */
    const Setup *setup;
    Environment *environment;

    const GPtrArray *undone; /* struct undone_value */
    const GPtrArray *files;
    enum process_kind kind;

    /* hand_over() sets these. */
    bool is_idle;                    /* there is neither a line nor a list to apply */
    struct file_values *file_values; /* NULL if Open MPI's are out of reach, or not needed */
};

/*
 * Gives the sources only if there is neither a line nor a list to apply. This reads the flat files
 * once more, since finding Open MPI's own copy of them would change it.
 */
static OtherSources *sources_if_idle(struct process *process, const GPtrArray *lines)
{
    if (lines->len > 0)
        return NULL;
    g_autoptr(OtherSources) sources =
        is_launcher(process->kind) ? other_sources_new(process->setup->release)
                                   : setup_read_sources(process->setup, process->environment);
    process->is_idle = !other_sources_have_list(sources);
    return process->is_idle ? g_steal_pointer(&sources) : NULL;
}

struct collection {
    OtherSources *sources;
    const struct flat_paths *paths;
};

static void add_file_value(const struct other_value *value, void *data)
{
    const struct collection *collection = data;
    flat_sources_add(collection->sources, collection->paths, value);
}

static OtherSources *collect(const struct process *process, const GPtrArray *lines)
{
    const struct flat_paths *paths = &process->setup->flat;
    OtherSources *sources = other_sources_new(process->setup->release);
    if (process->file_values) {
        file_values_foreach(process->file_values, add_file_value,
                            &(struct collection){sources, paths});
        flat_sources_read_override(sources, paths);
    }
    env_sources_add_parameters(sources, process->environment, paths);
    env_sources_add_variables(sources, process->environment, lines);
    return sources;
}

static OtherSources *read_sources(const GPtrArray *lines, void *data)
{
    struct process *process = data;
    bool has_own_work = process->files->len > 0 || process->undone->len > 0 ||
                        journal_has_export(process->environment);
    OtherSources *sources = has_own_work ? NULL : sources_if_idle(process, lines);
    if (sources)
        return sources;

    const char *missing = process->opal ? opal_check_layout(process->opal) : "its variable system";
    if (!missing && (has_own_work || !flat_paths_are_off(&process->setup->flat)))
        process->file_values = file_values_open(process->opal, &missing);
    sources = missing ? sources_if_idle(process, lines) : collect(process, lines);
    if (!sources)
        stop_unsupported(missing);
    return sources;
}

static _Noreturn void stop_for_bad_list(const struct other_assignment *list)
{
    stop(g_strdup_printf("%s: %s: %s", place_of_assignment(list->assignment),
                         EXCERPT_STR(list->assignment->key), list->fault),
         "Correct that value, or remove it.");
}

static void stop_if_plan_needs_files(const Plan *plan)
{
    for (guint i = 0; i < plan->values->len; i++) {
        const struct planned_value *value = &g_array_index(plan->values, struct planned_value, i);
        const Assignment *line = value->setting->assignment;
        if (!value->in_environment)
            stop_for_ini("%s:%u: Open MPI did not take the values; it needs /proc, and an override "
                         "file that leaves mca_base_param_files alone",
                         place_of_assignment(line), line->key_place.column);
    }
}

/* Open MPI has acted on such a value before the plug-in loaded, so it cannot be undone. It comes
 * with a spawn, or with an srun in a script under `exec`. */
static void stop_if_other_hosts_value_has_acted(const GPtrArray *undone, const Outcome *outcome)
{
    for (guint i = 0; i < undone->len; i++) {
        const struct undone_value *value = undone->pdata[i];
        const struct setting *own =
            value->foreign_value ? outcome_winner(outcome, value->key) : NULL;
        if (value->foreign_value && (!own || strcmp(own->value, value->foreign_value) != 0))
            stop(g_strdup_printf("%s = %s was exported for another host, and has acted here",
                                 EXCERPT_STR(value->key), EXCERPT_STR(value->foreign_value)),
                 "Start each rank, and each child of a spawn, with mca-params exec.");
    }
}

static void plan_and_apply(const struct process *process, const ProcessValues *values,
                           GHashTable *overruled)
{
    g_autoptr(Plan) plan = plan_new(values->outcome, values->sources, is_launcher(process->kind));
    stop_if_other_hosts_value_has_acted(process->undone, values->outcome);
    if (plan->bad_list)
        stop_for_bad_list(plan->bad_list);
    if (!process->file_values)
        stop_if_plan_needs_files(plan);

    struct bridge bridge = {process->opal, process->file_values, process->environment, overruled};
    bridge_forget(&bridge, process->undone, values->outcome);
    char *refusal = bridge_apply(&bridge, plan);
    if (refusal)
        stop_for_ini("%s", refusal);
}

/* Touches nothing where there is nothing to do, and stops the process where it cannot do it. */
static void hand_over(struct process *process)
{
    const Setup *setup = process->setup;
    g_autoptr(Hardware) hardware = hardware_of_this_machine();
    struct query query = {
        .kind = process->kind,
        .host = {setup->host, NULL, hardware, setup->build.version, .local_rank = own_local_rank()},
        .files = process->files,
        .read_sources = read_sources,
        .data = process,
    };
    g_autoptr(ProcessValues) values = values_or_stop(&query);
    pmix_lines_publish(values->lines, setup->release);
    if (process->opal)
        own_parameters_publish_sections(process->opal, values->resolution);

    g_autoptr(GHashTable) overruled = g_hash_table_new(g_str_hash, g_str_equal);
    if (!process->is_idle)
        plan_and_apply(process, values, overruled);
    file_values_free(process->file_values);

    /* Where `mca-params exec` has applied files that we do not have, it has reported too. */
    bool is_execs = values->lines->len == 0 && journal_has_export(process->environment);
    if (!is_launcher(process->kind) && !is_execs)
        report_if_asked(&(struct report_subject){setup, &query, values->outcome,
                                                 process->environment, .overruled = overruled});
}

/* --- The plug-in's entry --- */

/* 4.1's mpirun gives the children of MPI_Comm_spawn each variable of a -x, and no other. This adds
 * the variables that start with the prefix to those, and does nothing in any other process. ORTE
 * grows and releases the array with realloc() and free(), which GLib's allocator allows. */
static void opal_forward_to_spawned(const Environment *environment, const char *prefix)
{
    g_autoptr(GPtrArray) endings = environment_names(environment, prefix);
    char ***forwarded = endings->len > 0 ? dlsym(RTLD_DEFAULT, "orte_forwarded_envars") : NULL;
    for (guint i = 0; forwarded && i < endings->len; i++) {
        g_autofree char *name = g_strconcat(prefix, endings->pdata[i], NULL);
        *forwarded = g_environ_setenv(*forwarded, name, environment_get(environment, name), TRUE);
    }
}

/* Makes a function the entry of a plug-in that poses as a component. Open MPI finds it by this
 * symbol, and calls it when the framework registers. */
#define OPAL_COMPONENT(framework_name, function)                                                   \
    const struct abi_component mca_##framework_name##_ini_component = {                            \
        .mca_version = {2, 1, 0},                                                                  \
        .project = "opal",                                                                         \
        .framework = #framework_name,                                                              \
        .framework_version = {2, 0, 0},                                                            \
        .name = "ini",                                                                             \
        .register_params = (function),                                                             \
    }

/* The function's result. Open MPI then drops the component without a message. */
#define OPAL_COMPONENT_DECLINES ABI_ERR_NOT_AVAILABLE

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
    g_autoptr(GPtrArray) undone = inheritance_undo_foreign(environment, &self);
    pass_notes_to_spawned(environment, kind);
    /* Open MPI 4 has no use for that folder, and may have a PMIx that would look nowhere else. */
    if (release_has(setup->release, TRAIT_HAS_ORTE) && module_pmix_folder(environment))
        environment_set(environment, PMIX_COMPONENT_PATH_VARIABLE, NULL);
    environment_commit(environment);
    /* With the plug-in off, the only work was to undo inherited changes, which is done by now. */
    if (!setup_is_off(setup))
        hand_over(&(struct process){opal, setup, environment, undone, files, .kind = kind});
}

/* Even where we cannot ask Open MPI, there may be lines to apply, and the job must not
 * run without them. */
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
    pmix_lines_publish(NULL, ANY_RELEASE);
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
