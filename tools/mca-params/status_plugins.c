/* Asks a real rank of mpirun, and the real prte_info, whether the plug-ins load and
 * what they apply. */
#include "base/text.h"
#include "cli.h"
#include "handoff/pmix_lines.h"
#include "registry.h"
#include "setups.h"
#include "status.h"
#include "verbs.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The job of one rank must start on this host, whatever the site says of real jobs. */
static const struct own_job_parameter {
    enum trait launcher;
    const char *variable;
    const char *value;
} own_job_parameters[] = {
    {TRAIT_HAS_ORTE, "OMPI_MCA_plm", "isolated"},
    /* The usual component crashes on a host name with an underscore. */
    {TRAIT_HAS_ORTE, "OMPI_MCA_regx", "naive"},
    {TRAIT_HAS_ORTE, "OMPI_MCA_orte_allocation_required", "0"},
    {TRAIT_HAS_ORTE, "OMPI_MCA_orte_default_hostfile", "none"},
    {TRAIT_HAS_ORTE, "OMPI_MCA_hwloc_base_binding_policy", "none"},
    {TRAIT_HAS_ORTE, "OMPI_MCA_rmaps_base_mapping_policy", "slot"},
    {TRAIT_HAS_ORTE, "OMPI_MCA_rmaps_base_no_schedule_local", "0"},
    {TRAIT_HAS_PRRTE, "PRTE_MCA_plm", "ssh"},
    {TRAIT_HAS_PRRTE, "PRTE_MCA_plm_ssh_agent", "/bin/false"},
    {TRAIT_HAS_PRRTE, "PRTE_MCA_prte_allocation_required", "0"},
    {TRAIT_HAS_PRRTE, "PRTE_MCA_prte_default_hostfile", "none"},
    /* A running job may hold a fixed port, and a starting one must find it free. */
    {TRAIT_HAS_ORTE, "OMPI_MCA_oob_tcp_static_ipv4_ports", ""},
    {TRAIT_HAS_ORTE, "OMPI_MCA_oob_tcp_dynamic_ipv4_ports", ""},
    {TRAIT_HAS_PRRTE, "PRTE_MCA_oob_tcp_static_ipv4_ports", ""},
    {TRAIT_HAS_PRRTE, "PRTE_MCA_oob_tcp_dynamic_ipv4_ports", ""},
    {TRAIT_HAS_PRRTE, "PMIX_MCA_ptl_base_ipv4_port", "0"},
};

/* By these, mpirun would take itself for a part of the caller's allocation or job. */
static bool belongs_to_callers_job(const char *name)
{
    static const char *const prefixes[] = {
        "SLURM_",
        "PBS_",
        "LSB_",
        "SGE_",
        "FLUX_",
        "PMI_",
        "OMPI_COMM_WORLD_",
        "OMPI_UNIVERSE_",
        "PMIX_NAMESPACE",
        "PMIX_RANK",
        "PMIX_SERVER_",
        "PMIX_PARAM_",
        "PMIX_SECURITY_",
        "PMIX_HOSTNAME",
        "PRTE_LAUNCHED",
        "OPAL_USER_PARAMS_",
        "OPAL_SYS_PARAMS_",
        "OMPI_MCA_ess",
        "OMPI_MCA_orte_ess_",
        "OMPI_MCA_orte_hnp_",
        "OMPI_MCA_orte_local_daemon_",
        "OMPI_MCA_orte_launch",
        "OMPI_MCA_pmix",
        "OMPI_MCA_orte_top_session_",
        "OMPI_MCA_orte_jobfam_",
    };
    bool found = false;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(prefixes); i++)
        found = g_str_has_prefix(name, prefixes[i]);
    return found;
}

/* The programs that `status` starts inherit this, and its own model of the sources reads it. */
static void leave_callers_job(bool tries_files)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (belongs_to_callers_job(*name))
            g_unsetenv(*name);
    }
    /* An empty list has the plug-ins show themselves, and read no file. */
    if (!tries_files)
        g_setenv(MCA_ENV_PREFIX "opal_" INI_FILES_PARAMETER, "", TRUE);
}

static void prepare_own_job(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(own_job_parameters); i++) {
        const struct own_job_parameter *parameter = &own_job_parameters[i];
        if (release_has(this_setup()->release, parameter->launcher))
            g_setenv(parameter->variable, parameter->value, TRUE);
    }
    g_setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", TRUE);
    g_setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", TRUE);
    /* A Slurm prolog has no PATH. */
    g_setenv("PATH", "/usr/bin:/bin", FALSE);
}

/* One of the two programs that are asked. */
struct asked_program {
    const char *plugin;
    const char *name; /* for messages */
    bool is_launchers;
    const Outcome *outcome; /* NULL if the files are not tried */
    const char *answers;    /* a file that it writes, or NULL for its standard output */
};

static bool is_applied_by(const struct asked_program *program, const struct decision *decision)
{
    Release release = this_setup()->release;
    return is_from_ini(decision->winner) && !is_too_early(decision->name, release) &&
           is_launcher_key(decision->name, release) == program->is_launchers;
}

/* A value that a parameter refuses leaves a warning, and still counts as its source. */
static bool was_refused(const char *warnings, const char *name)
{
    g_autoptr(GRegex) regex =
        g_regex_new("invalid value was supplied.*\\s+Variable\\s*: (\\S+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, warnings, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1);
        g_autofree char *refused = parameter_name(key, this_setup()->release);
        if (strcmp(refused, name) == 0)
            return true;
    }
    return false;
}

/* Why the line is not in force, or NULL. A name that is not listed is for the linter to judge. */
static char *why_not_taken(const Registry *listed, const char *warnings,
                           const struct decision *decision)
{
    const struct setting *line = decision->winner;
    const struct parameter *found = g_hash_table_lookup(listed->parameters, decision->name);
    if (param_key_env_name(decision->name)) {
        g_autofree char *value = found ? g_uri_unescape_string(found->value, NULL) : NULL;
        if (g_strcmp0(value, line->value) == 0)
            return NULL;
        return value ? g_strdup_printf("it has '%s'", EXCERPT_STR(value))
                     : g_strdup("it is not set");
    }
    if (*warnings && was_refused(warnings, decision->name))
        return g_strdup("it calls the value invalid");
    g_autofree char *place = g_strdup_printf("(%s:%u)", line->file, line->line);
    if (!found || !found->source || g_str_has_suffix(found->source, place))
        return NULL;
    return g_strconcat("it gives the source as ", found->source, NULL);
}

static void check_values(struct status *status, const struct asked_program *program,
                         const Registry *listed, const char *warnings)
{
    for (guint i = 0; program->outcome && i < program->outcome->decisions->len; i++) {
        const struct decision *decision = program->outcome->decisions->pdata[i];
        const struct setting *line = decision->winner;
        g_autofree char *cause =
            is_applied_by(program, decision) ? why_not_taken(listed, warnings, decision) : NULL;
        if (cause)
            status_add_problem(status, PROBLEM_VALUE_NOT_TAKEN,
                               "%s:%u: %s did not take %s = %s: %s", line->file, line->line,
                               program->name, line->key, EXCERPT_STR(line->value), cause);
    }
    /* Only the plug-in knows which components the launcher has. */
    const char *fault = strstr(warnings, DAEMONS_STOP_AT);
    if (fault)
        status_add_problem(status, PROBLEM_BAD_FILE, "%.*s", (int)strcspn(fault, "\n"), fault);
}

static const char *version_in(const struct asked_program *program, const Registry *listed)
{
    if (program->is_launchers)
        return listed->pmix_plugin_version;
    /* The first release did not say its version. */
    bool is_first = !listed->plugin_version && registry_find(listed, INI_FILES_PARAMETER);
    return is_first ? "0.1.0" : listed->plugin_version;
}

static void ask(struct status *status, const struct asked_program *program, const char *const *argv,
                struct plugin_state *state)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *warnings = NULL;
    g_autofree char *output = output_of(argv, NULL, &warnings, &error);
    if (output && program->answers) {
        g_free(output);
        g_file_get_contents(program->answers, &output, NULL, &error);
    }
    if (!output) {
        status_add_problem(status, PROBLEM_OPEN_MPI, "%s", error->message);
        return;
    }
    g_autoptr(Registry) listed = registry_read(span_of(output));
    *state = (struct plugin_state){true, g_strdup(version_in(program, listed))};
    if (!state->version)
        status_add_problem(status, PROBLEM_MISSING_PLUGIN,
                           "the %s plug-in is missing: %s does not load it", program->plugin,
                           program->name);
    else if (strverscmp(state->version, MCA_PARAMS_VERSION) < 0)
        status_add_problem(status, PROBLEM_OUTDATED_PLUGIN,
                           "the %s plug-in is outdated: it is %s, and mca-params is %s",
                           program->plugin, state->version, MCA_PARAMS_VERSION);
    else
        check_values(status, program, listed, warnings);
}

static void ask_prte_info(struct status *status, const char *prte_info, bool tries_files)
{
    g_autoptr(ProcessValues) values = tries_files ? values_here(status, PROCESS_PRTE_INFO) : NULL;
    const Outcome *outcome = values ? values->outcome : NULL;
    /* Without a file, the plug-in shows itself only for an empty list. */
    if (status->files->len == 0)
        g_setenv(MCA_ENV_PREFIX "opal_" INI_FILES_PARAMETER, "", TRUE);
    ask(status, &(struct asked_program){"PMIx", prte_info, true, outcome, NULL},
        (const char *[]){prte_info, "--all", NULL}, &status->pmix_plugin);
}

static void ask_rank(struct status *status, const char *mpirun, bool tries_files)
{
    prepare_own_job();
    g_autoptr(ProcessValues) values = tries_files ? values_here(status, PROCESS_RANK) : NULL;
    const Outcome *outcome = values ? values->outcome : NULL;
    /* mpirun may tag the rank's output, and puts NULs of its own into it. */
    g_autoptr(GError) error = NULL;
    g_autofree char *answers = NULL;
    int descriptor = g_file_open_tmp("mca-params-status.XXXXXX", &answers, &error);
    if (descriptor < 0) {
        status_add_problem(status, PROBLEM_OPEN_MPI, "%s", error->message);
        return;
    }
    close(descriptor);
    struct asked_program rank = {"Open MPI", "a rank of mpirun", false, outcome, answers};

    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *libmpi = install_libmpi(this_install());
    const char *start[] = {mpirun,
                           "--timeout",
                           "60",
                           "-np",
                           "1",
                           "--map-by",
                           "slot",
                           "--bind-to",
                           "none",
                           self,
                           RANK_VERB,
                           libmpi,
                           answers,
                           (INI_FILES_PARAMETER),
                           "mca_base_ini_version"};
    g_autoptr(GArray) argv = g_array_new(TRUE, FALSE, sizeof(char *));
    g_array_append_vals(argv, start, G_N_ELEMENTS(start));
    for (guint i = 0; outcome && i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (is_applied_by(&rank, decision))
            g_array_append_val(argv, decision->name);
    }
    ask(status, &rank, (const char *const *)(void *)argv->data, &status->open_mpi_plugin);
    unlink(answers);
}

static bool has_problem(const struct status *status, enum problem_kind kind)
{
    bool found = false;
    for (guint i = 0; !found && i < status->problems->len; i++)
        found = g_array_index(status->problems, struct problem, i).kind == kind;
    return found;
}

/* A job that is sure to fail shows nothing new, and as root it could make a missing folder. */
static bool prepare_to_try_files(const struct status *status)
{
    bool is_futile =
        has_problem(status, PROBLEM_BAD_FILE) || has_problem(status, PROBLEM_TURNED_OFF) ||
        has_problem(status, PROBLEM_MISSING_INTERFACE) || has_problem(status, PROBLEM_DEAD_DEVICE);
    leave_callers_job(!is_futile);
    return !is_futile;
}

void check_plugins(struct status *status)
{
    const Install *install = this_install();
    const char *mpirun = install->bindir ? install_mpirun(install) : NULL;
    if (!mpirun) {
        status_add_problem(status, PROBLEM_OPEN_MPI, "%s",
                           install->error       ? install->error->message
                           : install->ompi_info ? "this Open MPI has no mpirun"
                                                : "there is no ompi_info on PATH");
        return;
    }
    /* Open MPI passes over a plug-in that a user cannot read, and the job runs
     * without its values. */
    g_autofree char *plugin = g_build_filename(install->pkglibdir, "mca_if_ini.so", NULL);
    if (g_file_test(plugin, G_FILE_TEST_EXISTS))
        check_access(status, plugin);

    if (install_prte_info(install))
        ask_prte_info(status, install_prte_info(install), prepare_to_try_files(status));
    ask_rank(status, mpirun, prepare_to_try_files(status));
}

/* --- The rank that `status` starts: it loads any Open MPI's libmpi, and says what that took --- */

enum {
    MPI_THREAD_SINGLE = 0,
    DUMP_PARSABLE = 1,
};

/* The lines are those of `ompi_info --parsable`. */
static void print_parameter(void *library, const char *name)
{
    int (*find)(const char *name, int *index);
    int (*dump)(int index, char ***lines, int form);
    *(void **)&find = mpi_symbol(library, "mca_base_var_find_by_name");
    *(void **)&dump = mpi_symbol(library, "mca_base_var_dump");
    int index;
    g_auto(GStrv) lines = NULL;
    if (find(name, &index) != 0 || dump(index, &lines, DUMP_PARSABLE) != 0)
        return;
    for (char **line = lines; *line; line++)
        puts(*line);
}

/* A variable that is set shows as a parameter too, with its value escaped to fit one line. */
static void print_variable(const char *key)
{
    const char *value = getenv(param_key_env_name(key));
    g_autofree char *escaped = value ? g_uri_escape_string(value, NULL, FALSE) : NULL;
    if (escaped)
        printf("mca:env:base:param:%s:value:%s\n", key, escaped);
}

/* The operands are the path of libmpi, the file to write, and then the keys. */
int verb_be_rank(const struct options *options)
{
    void *library =
        options->operand_count >= 2 ? dlopen(options->operands[0], RTLD_LAZY | RTLD_GLOBAL) : NULL;
    if (!library)
        die("cannot load the MPI library: %s",
            options->operand_count >= 2 ? dlerror() : "none is named");
    int (*init)(int *argc, char ***argv);
    int (*register_all_components)(int thread_level, int *provided);
    int (*finalize)(void);
    *(void **)&init = mpi_symbol(library, "MPI_Init");
    *(void **)&register_all_components = mpi_symbol(library, "MPI_T_init_thread");
    *(void **)&finalize = mpi_symbol(library, "MPI_Finalize");

    init(NULL, NULL);
    register_all_components(MPI_THREAD_SINGLE, &(int){0});
    if (!freopen(options->operands[1], "w", stdout))
        die("cannot write %s: %s", options->operands[1], strerror(errno));
    for (char **key = options->operands + 2; *key; key++) {
        if (param_key_env_name(*key))
            print_variable(*key);
        else
            print_parameter(library, *key);
    }
    fflush(stdout);
    return finalize();
}
