/* The PMIx plug-in: finds a launcher's or a rank's values, and hands them to PRRTE and PMIx. */
#include "handoff/journal.h"
#include "handoff/notes.h"
#include "handoff/pmix_lines.h"
#include "host/probe.h"
#include "open_mpi.h"
#include "plugins/pmix/workarounds/workarounds.h"
#include "process/launcher_sources.h"
#include "process/stop.h"
#include "steps.h"

#include <stdlib.h>
#include <unistd.h>

/* The read-only parameters through which prte_info shows the plug-in. */

static void own_parameters_show(const struct libpmix *pmix, const Resolution *resolution)
{
    static char *version;
    static char *sections;
    static char *components;
    g_autofree char *text = resolution_describe_sections(resolution);
    libpmix_show(pmix, "ini_version", "Version of the mca-params plug-in", MCA_PARAMS_VERSION,
                 &version);
    libpmix_show(pmix, "ini_sections", "The sections of mca-params.ini that match this host", text,
                 &sections);
    /* Not every PMIx comes with pmix_info, and the linter must know them. */
    g_autofree char *list =
        value_lists_check_layout(pmix) ? g_strdup("") : components_describe(pmix);
    libpmix_show(pmix, "ini_pmix_components", "The components that this PMIx has", list,
                 &components);
}

/* What a PRRTE program has yet to do after the plug-in's start, as its frameworks open. */

enum moment {
    RUNTIME_STARTS,
    PMIX_HAS_REGISTERED,
    INTERFACES_ARE_CHOSEN,
    PRRTE_HAS_REGISTERED,
    MOMENT_COUNT
};

static struct framework_hook hooks[MOMENT_COUNT];
static const struct libpmix *hooked_pmix;
static bool has_runtime;

static int when_runtime_starts(int flags)
{
    has_runtime = true;
    readiness_stop_if_unready();
    return framework_hook_pass_on(&hooks[RUNTIME_STARTS], flags);
}

/* In a program without PRRTE's runtime, such as prun, no other moment follows. */
static int when_pmix_has_registered(int flags)
{
    if (!has_runtime)
        value_lists_take_back(hooked_pmix);
    return framework_hook_pass_on(&hooks[PMIX_HAS_REGISTERED], flags);
}

static int before_interfaces_are_chosen(int flags)
{
    interfaces_hide(hooked_pmix);
    return framework_hook_pass_on(&hooks[INTERFACES_ARE_CHOSEN], flags);
}

/* A prte outlives its jobs, so there a fault ends only those that use this host. */
static bool must_fail_for_unheard_fault(void)
{
    g_autoptr(Prrte) prrte = stop_deferred_message() ? prrte_find() : NULL;
    return prrte && prrte_serves_one_job(prrte) &&
           send_fault_to_mpirun(prrte, stop_deferred_message());
}

static int when_prrte_has_registered(int flags)
{
    interfaces_restore(hooked_pmix);
    value_lists_take_back(hooked_pmix);
    if (must_fail_for_unheard_fault())
        return -1;
    return framework_hook_pass_on(&hooks[PRRTE_HAS_REGISTERED], flags);
}

static struct framework_hook hooks[MOMENT_COUNT] = {
    [RUNTIME_STARTS] = {.symbol = "prte_state_base_framework", .stand_in = when_runtime_starts},
    [PMIX_HAS_REGISTERED] = {.symbol = "pmix_pmdl_base_framework",
                             .stand_in = when_pmix_has_registered},
    [INTERFACES_ARE_CHOSEN] = {.symbol = "prte_prtereachable_base_framework",
                               .stand_in = before_interfaces_are_chosen},
    [PRRTE_HAS_REGISTERED] = {.symbol = "prte_filem_base_framework",
                              .stand_in = when_prrte_has_registered},
};

/* Returns what PRRTE or PMIx lacks for that, or NULL. The argument must live on. */
static const char *later_steps_arrange(const struct libpmix *library)
{
    hooked_pmix = library;
    for (size_t i = 0; i < MOMENT_COUNT; i++) {
        if (!framework_hook_set(&hooks[i], hooked_pmix))
            return hooks[i].symbol;
    }
    return NULL;
}

/*
 * The work at each start of PMIx: find the lines and the other sources, then give the winners.
 * `missing` is what the library lacks, or NULL. It stops only a process that has a value to give.
 */

/* What the steps of one start share. */
struct start {
    const struct libpmix *pmix;
    const char *missing; /* what the library lacks, or NULL */
    const Prrte *prrte;  /* NULL in a rank */
    Environment *environment;
    const GPtrArray *ranks_lines; /* what the Open MPI plug-in has left, or NULL */
    bool has_finished;
};

static OtherSources *read_sources(const struct start *start, Release release,
                                  OtherSources *for_open_mpi)
{
    const Prrte *prrte = start->prrte;
    struct launcher_files files = {
        .prrte_sysconfdir = prrte ? prrte->sysconfdir : NULL,
        .takes_open_mpis_sources =
            prrte && prrte_takes_open_mpis_sources(prrte, start->environment),
        .for_open_mpi = for_open_mpi,
    };
    if (!start->missing && !value_lists_are_empty(start->pmix)) {
        files.pmix_listed = libpmix_string(start->pmix, "mca_base_param_files");
        files.pmix_override = libpmix_string(start->pmix, "mca_base_override_param_file");
    }
    OtherSources *sources = other_sources_new(release);
    launcher_sources_add(sources, &files, start->environment);
    return sources;
}

static bool has_launcher_line(const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        const Assignment *line = lines->pdata[i];
        if (line->value && launcher_project_of(line->key) &&
            launcher_reach_of(line->key) != REACH_TOO_EARLY)
            return true;
    }
    return false;
}

static void work_around_prrte(const struct start *start, const Outcome *outcome)
{
    const Prrte *prrte = start->prrte;
    rendezvous_follow_session(prrte, outcome);
    if (prrte->kind == PROCESS_MPIRUN || prrte->kind == PROCESS_DAEMON) {
        readiness_note(start->pmix, prrte, outcome);
        interfaces_prepare(outcome);
    }
    if (prrte->kind == PROCESS_MPIRUN)
        job_values_send_radix(outcome);
    if (prrte->kind == PROCESS_PRTE_INFO)
        readiness_warn(start->pmix, outcome);
}

/* Comes before the first change to PMIx. Returns what it lacks, or NULL. */
static const char *prepare_pmix(const struct start *start)
{
    const char *missing = start->missing ? start->missing : value_lists_check_layout(start->pmix);
    if (missing || !start->prrte || start->prrte->kind == PROCESS_PRTE_INFO)
        return missing;
    if (!interface_list_is_understood(start->pmix))
        return "the layout of PMIx's interfaces";
    return later_steps_arrange(start->pmix);
}

static void apply(const struct start *start, const GPtrArray *lines, const Outcome *outcome)
{
    if (!has_launcher_line(lines))
        return;
    const char *missing = prepare_pmix(start);
    if (missing)
        stop_unsupported(missing);

    if (start->prrte)
        work_around_prrte(start, outcome);
    else
        readiness_check_rank(start->pmix, outcome);
    lent_values_give(start->pmix, start->prrte, outcome);
}

/* Other hosts may have INI files though this one has none. */
static void leave_notes(const struct start *start, const Setup *setup, const OtherSources *sources,
                        const OtherSources *for_open_mpi)
{
    const Prrte *prrte = start->prrte;
    if (prrte->kind != PROCESS_PRTE_INFO)
        note_launcher_copies(sources, prrte->flags);
    if (prrte->kind == PROCESS_MPIRUN || prrte->kind == PROCESS_PRRTE_TOOL)
        note_open_mpi_copies(&setup->build, for_open_mpi, prrte->flags, start->pmix->release);
}

/* The notes need the sources even where there is no INI file, so they are read first. */
static OtherSources *take_sources(G_GNUC_UNUSED const GPtrArray *lines, void *sources)
{
    return g_steal_pointer((OtherSources **)sources);
}

static void apply_files(const struct start *start, const Setup *setup, const GPtrArray *files,
                        OtherSources **sources)
{
    g_autoptr(Hardware) hardware = hardware_of_this_machine();
    g_autoptr(ProcessValues) values = values_or_stop(&(struct query){
        .kind = start->prrte->kind,
        .host = {setup->host, NULL, hardware, .openmpi = setup->build.version},
        .files = files,
        .read_sources = take_sources,
        .data = (void *)sources,
    });
    apply(start, values->lines, values->outcome);
    if (start->prrte->kind == PROCESS_MPIRUN && module_pmix_folder(start->environment))
        job_values_send_plugin_folder(values->outcome, module_pmix_folder(start->environment));
    if (start->prrte->kind == PROCESS_PRTE_INFO && !start->missing)
        own_parameters_show(start->pmix, values->resolution);
}

/*
 * What `mca-params exec` or `show` exported for this host would beat the user's files, and travel
 * to other hosts. The copy that we work on must lose it too.
 */
static void undo_exports(const struct start *start, const Setup *setup, bool has_ini_files)
{
    if (!journal_has_export(start->environment))
        return;
    struct descendant self = {setup, has_ini_files, start->prrte->kind};
    g_autoptr(Environment) own = environment_capture();
    g_ptr_array_unref(inheritance_undo_foreign(own, &self));
    environment_commit(own);
    prrte_save_environment_again();

    g_ptr_array_unref(inheritance_undo_foreign(start->environment, &self));
}

static void leave_notes_and_apply(const struct start *start, const Setup *setup)
{
    g_autoptr(GPtrArray) files = ini_search_load(setup);
    if (start->prrte->kind == PROCESS_MPIRUN || start->prrte->kind == PROCESS_PRRTE_TOOL)
        undo_exports(start, setup, files->len > 0);
    g_autoptr(OtherSources) for_open_mpi = other_sources_new(setup->release);
    g_autoptr(OtherSources) sources = read_sources(start, setup->release, for_open_mpi);
    leave_notes(start, setup, sources, for_open_mpi);
    if (files->len > 0 && start->prrte->kind == PROCESS_MPIRUN)
        job_values_send_users(sources);
    if (files->len > 0 || setup->ini_files || module_pmix_folder(start->environment))
        apply_files(start, setup, files, &sources);
}

/*
 * Debian's PMIx names its own folder of plug-ins in its flat file. parse_file_envars() would make
 * that the only folder in which a rank's Open MPI looks, and the rank would run without the INI.
 */
static void keep_component_path_from_ranks(const struct start *start)
{
    static const char name[] = "mca_base_component_path";
    const struct libpmix *pmix = start->pmix;
    if (!start->missing && start->prrte->kind != PROCESS_PRTE_INFO &&
        release_has(pmix->release, TRAIT_GIVES_OWN_BASE_PARAMETERS_TO_RANKS) &&
        libpmix_string(pmix, name) && !value_lists_check_layout(pmix))
        value_lists_remove(pmix, name);
}

static void find_files_and_apply(void *data)
{
    struct start *start = data;
    const Prrte *prrte = start->prrte;
    command_line_set_launcher_variables(prrte->flags, start->environment);
    g_autoptr(OpenMpi) open_mpi = open_mpi_find(prrte, start->environment, start->pmix->reads_home);
    if (prrte->kind == PROCESS_MPIRUN)
        open_mpi_tell_daemons(open_mpi, prrte);
    if (!setup_is_off(&open_mpi->setup)) {
        keep_component_path_from_ranks(start);
        leave_notes_and_apply(start, &open_mpi->setup);
    }
    start->has_finished = true;
}

static void start_in_unheard_daemon(struct start *start)
{
    stop_guard(find_files_and_apply, start);
    if (!start->has_finished && !prepare_pmix(start))
        interfaces_follow_route_to(command_line_value(start->prrte->flags, "prte_hnp_uri"));
}

/* The library must live on. */
static void start_in_prrte(const struct libpmix *pmix, const char *missing, const Prrte *prrte)
{
    g_autoptr(Environment) environment = environment_capture();
    struct start start = {pmix, missing, prrte, environment, NULL, false};
    /* mpirun names the cause when its daemon fails. */
    if (prrte->kind == PROCESS_DAEMON && daemon_cannot_call(environment))
        _exit(EXIT_FAILURE);
    if (prrte_is_heard(prrte))
        find_files_and_apply(&start);
    else
        start_in_unheard_daemon(&start);
}

static void apply_in_rank(void *data)
{
    const struct start *start = data;
    g_autoptr(OtherSources) sources = read_sources(start, releases_with(TRAIT_HAS_PRRTE), NULL);
    if (start->pmix->reads_home)
        launcher_sources_add_overwritten(sources, start->environment);
    g_autoptr(Outcome) outcome = outcome_decide(start->ranks_lines, sources);
    apply(start, start->ranks_lines, outcome);
}

/* The lines are those that the Open MPI plug-in has left. */
static void start_in_rank(const struct libpmix *pmix, const char *missing, const GPtrArray *lines)
{
    g_autoptr(Environment) environment = environment_capture();
    stop_guard_inside_pmix(apply_in_rank,
                           &(struct start){pmix, missing, NULL, environment, .ranks_lines = lines});
}

/*
 * The PMIx plug-in's entry. It poses as a component of `pif`, which registers before PRRTE reads
 * anything, and then declines to be used.
 */

static struct libpmix pmix;
static struct framework_hook pif_hook;
static Prrte *waiting_prrte;

static void start_waiting_prrte(const char *missing)
{
    g_autoptr(Prrte) prrte = g_steal_pointer(&waiting_prrte);
    start_in_prrte(&pmix, missing, prrte);
}

/* PMIx lists the interfaces as pif opens, and PRRTE has still read nothing after that. */
static int when_pif_opens(int flags)
{
    int result = framework_hook_pass_on(&pif_hook, flags);
    start_waiting_prrte(NULL);
    return result;
}

static void wait_for_pif(void)
{
    pif_hook =
        (struct framework_hook){.symbol = "pmix_pif_base_framework", .stand_in = when_pif_opens};
    const char *missing = libpmix_attach_linked(&pmix);
    if (missing || !framework_hook_set(&pif_hook, &pmix))
        start_waiting_prrte(missing ? missing : "the layout of PMIx's frameworks");
}

static int at_start(void)
{
    waiting_prrte = prrte_find();
    g_autoptr(GPtrArray) lines = waiting_prrte ? NULL : pmix_lines_fetch();
    if (waiting_prrte)
        wait_for_pif();
    else if (lines)
        start_in_rank(&pmix, libpmix_attach(&pmix, __builtin_return_address(0)), lines);
    return PMIX_ABI_NOT_AVAILABLE;
}

const struct pmix_abi_component pmix_mca_pif_ini_component = {
    .mca_version = {2, 1, 0},
    .project = "pmix",
    .framework = "pif",
    .name = "ini",
    .register_params = at_start,
};
