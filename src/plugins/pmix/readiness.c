/* Finds the lines that this host cannot obey, before PRRTE fails on them without naming one. */
#include "base/text.h"
#include "handoff/pmix_lines.h"
#include "ompi/values.h"
#include "open_mpi.h"
#include "process/launcher_faults.h"
#include "process/stop.h"
#include "steps.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static GPtrArray *components_of(const struct libpmix *pmix, const char *framework)
{
    bool is_prrtes = launcher_project_of(framework) == PROJECT_PRRTE;
    return framework_components(pmix, is_prrtes ? "prte" : "pmix", framework);
}

static char *describe_lack(const struct libpmix *pmix, const char *framework, const char *selection,
                           enum process_kind kind)
{

    bool is_malformed =
        selection_is_malformed(selection) &&
        (is_launcher(kind) || !only_daemons_read(framework, releases_with(TRAIT_HAS_PRRTE)));
    if (!is_malformed && !launcher_needs_framework(framework))
        return NULL;
    g_autoptr(GPtrArray) built = components_of(pmix, framework);
    if (is_malformed && built)
        return g_strdup("has a '^' that does not lead the list");
    const char *lacking = component_lacking_in_process(framework, selection, built, kind);
    const char *who = is_launcher(kind) ? "the launcher" : "a rank";
    if (lacking && *lacking)
        return g_strdup_printf("leaves out %s, which %s needs", lacking, who);
    return lacking ? g_strdup_printf("leaves %s no component that this build has", who) : NULL;
}

/*
 * Names an INI line that leaves this process without a component that it needs, or gives NULL. The
 * text is safe to print, and the caller frees it.
 */
static char *components_fault(const struct libpmix *pmix, const Outcome *outcome,
                              enum process_kind kind)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct setting *line = decision->winner;
        if (!is_from_ini(line))
            continue;
        g_autofree char *lack = describe_lack(pmix, decision->name, line->value, kind);
        if (lack)
            return describe_line(line, lack);
    }
    return NULL;
}

char *components_describe(const struct libpmix *pmix)
{
    GString *text = g_string_new(NULL);
    for (const struct fact *framework = facts_pmix_families; framework->name; framework++) {
        g_autoptr(GPtrArray) built = components_of(pmix, framework->name);
        for (guint i = 0; built && i < built->len; i++)
            g_string_append_printf(text, "%s/%s ", framework->name, (char *)built->pdata[i]);
    }
    return g_strchomp(g_string_free(text, FALSE));
}

/* These are copies, since the outcome may be gone when they are needed. */
static struct {
    char *fault;
    char *folder;
    char *line_of_folder;
} pending;

static void note_folder(const Outcome *outcome, const char *name)
{
    const struct setting *line = outcome_winner(outcome, name);
    if (pending.folder || !is_from_ini(line) || *line->value != '/')
        return;
    g_autofree char *place = place_of_assignment(line->assignment);
    const struct setting *forbidden = outcome_winner(outcome, PRRTE_FORBIDDEN_FOLDERS);
    if (!pending.fault && forbidden && session_folder_is_forbidden(line->value, forbidden->value))
        pending.fault = g_strdup_printf("%s: %s: " PRRTE_FORBIDDEN_FOLDERS " forbids %s", place,
                                        line->key, EXCERPT_STR(line->value));
    pending.folder = g_strdup(line->value);
    pending.line_of_folder = g_strconcat(place, ": ", line->key, NULL);
}

/* No daemon can call an mpirun that has no port, or only loopback, and mpirun does not say so. */
static void explain_failed_launch(int status, void *fault)
{
    if (status != 0 && prrte_gave_up_on_daemons())
        print_error("mca-params: %s to reach other hosts from %s\n", (char *)fault,
                    g_get_host_name());
}

/* Takes the fault. A job on mpirun's own host still runs. */
static void fail_remote_launch(char *fault)
{
    on_exit(explain_failed_launch, fault);
    tell_daemons_not_to_call();
}

static void note_interfaces(const struct libpmix *pmix, const Outcome *outcome, bool is_daemon)
{
    g_autofree char *warning = launcher_interfaces_warning(outcome);
    if (warning)
        print_error("mca-params: %s on %s\n", warning, g_get_host_name());
    g_autoptr(Hardware) hardware = interface_list_read(pmix);
    pending.fault = launcher_interfaces_fault(outcome, hardware, true);
    if (pending.fault && !is_daemon) {
        fail_remote_launch(pending.fault);
        pending.fault = launcher_interfaces_fault(outcome, hardware, false);
    }
}

static void note_taken_ports(const Prrte *prrte, const Outcome *outcome)
{
    if (release_has(release_of(prrte->version), TRAIT_CANNOT_START_WITHOUT_PORT)) {
        pending.fault = launcher_ports_taken(outcome);
        return;
    }
    /* This stops nothing, since a job on mpirun's own host needs no port. */
    char *fault = prrte->kind == PROCESS_DAEMON ? NULL : launcher_ports_taken(outcome);
    if (fault)
        fail_remote_launch(fault);
}

static char *line_that_empties_tmpdir(const struct libpmix *pmix, const Outcome *outcome)
{
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *line = outcome->winners->pdata[i];
        if (!is_from_ini(line) || launcher_switch_of(line->value) != 1 ||
            !launcher_key_empties_tmpdir(line->key, pmix->release))
            continue;
        g_autofree char *place = place_of_assignment(line->assignment);
        return g_strdup_printf("%s: %s would have this PMIx delete all that it can in TMPDIR",
                               place, line->key);
    }
    return NULL;
}

static char *buffer_size_fault(const Outcome *outcome)
{
    static const char *const sizes[] = {PMIX_INITIAL_BUFFER, PMIX_BUFFER_STEP};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const struct setting *line = outcome_winner(outcome, sizes[i]);
        if (is_from_ini(line) && read_integer(line->value).bits == 0)
            return describe_line(line, "leaves PMIx no room for a message");
    }
    return NULL;
}

/* A singleton has nobody to send a message to. */
static char *fault_of_process(const struct libpmix *pmix, const Outcome *outcome,
                              enum process_kind kind)
{
    char *fault = components_fault(pmix, outcome, kind);
    return fault || kind == PROCESS_SINGLETON ? fault : buffer_size_fault(outcome);
}

void readiness_note(const struct libpmix *pmix, const Prrte *prrte, const Outcome *outcome)
{
    bool is_daemon = prrte->kind == PROCESS_DAEMON;
    pending.fault = fault_of_process(pmix, outcome, is_daemon ? PROCESS_DAEMON : PROCESS_MPIRUN);
    if (!pending.fault && !is_daemon)
        pending.fault = line_that_empties_tmpdir(pmix, outcome);
    if (!pending.fault)
        pending.fault = launcher_ports_fault(outcome);
    if (!pending.fault)
        pending.fault = pmix_port_taken(outcome, pmix->release);
    if (!pending.fault)
        note_interfaces(pmix, outcome, is_daemon);
    if (!pending.fault)
        note_taken_ports(prrte, outcome);
    note_folder(outcome, "prte_tmpdir_base");
    note_folder(outcome, is_daemon ? "prte_remote_tmpdir_base" : "prte_local_tmpdir_base");
    if (is_daemon || launcher_flags_find(prrte->flags, "daemonize"))
        readiness_stop_if_unready();
}

void readiness_check_rank(const struct libpmix *pmix, const Outcome *outcome)
{
    char *fault = fault_of_process(pmix, outcome,
                                   getenv("PMIX_NAMESPACE") ? PROCESS_RANK : PROCESS_SINGLETON);
    if (fault)
        stop_for_ini("%s", fault);
}

void readiness_warn(const struct libpmix *pmix, const Outcome *outcome)
{
    g_autofree char *fault = fault_of_process(pmix, outcome, PROCESS_DAEMON);
    if (fault)
        print_error("mca-params: " DAEMONS_STOP_AT "%s\n", fault);
}

void readiness_stop_if_unready(void)
{
    g_autofree char *folder = g_steal_pointer(&pending.folder);
    g_autofree char *line = g_steal_pointer(&pending.line_of_folder);
    if (pending.fault)
        stop_for_ini("%s", (char *)g_steal_pointer(&pending.fault));
    /* PRRTE is about to make the folder in the same way. */
    if (!folder || (g_mkdir_with_parents(folder, 0700) == 0 && eaccess(folder, W_OK | X_OK) == 0))
        return;
    const char *cause = g_strerror(errno);
    stop_for_ini("%s: cannot write to %s: %s", line, EXCERPT_STR(folder), cause);
}
