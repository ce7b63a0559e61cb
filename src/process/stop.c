#include "stop.h"

#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* --- Requests to the launcher through PMIx, which do nothing where there is no PMIx --- */

/* The PMIx Standard fixes these. */
#define SIGNAL_DIRECTIVE "pmix.jctrl.sig"
#define EVERY_RANK (UINT32_MAX - 1)
#define TYPE_INT 6
struct process_name {
    char job[256];
    uint32_t rank;
};

static sem_t *waiting_thread;

/*
 * For code that PMIx_Init calls, where a request would wait for ever for PMIx's lock. Runs the work
 * in a thread, and returns only once that makes a request. The caller must then let PMIx go on.
 */
static void pmix_requests_run_aside(void *(*work)(void *unused))
{
    static sem_t needs_pmix;
    sem_init(&needs_pmix, 0, 0);
    waiting_thread = &needs_pmix;
    g_thread_unref(g_thread_new("mca-params", work, NULL));
    TEMP_FAILURE_RETRY(sem_wait(&needs_pmix));
}

/* Returns the library, or NULL. */
static void *connect_to_launcher(void)
{
    void *library =
        getenv("PMIX_NAMESPACE") ? dlopen("libpmix.so.2", RTLD_LAZY | RTLD_GLOBAL) : NULL;
    if (!library)
        return NULL;
    int (*init)(void *proc, void *info, size_t info_count);
    *(void **)&init = dlsym(library, "PMIx_Init");
    /* PMIx loads plug-ins as it starts, and ours would meet the same fault. */
    setenv("OMPI_MCA_mca_base_ini_files", "none", 1);
    if (waiting_thread)
        sem_post(waiting_thread);
    return init && init(NULL, NULL, 0) == 0 ? library : NULL;
}

/* A container has no scancel, but its Open MPI has the PMIx library that it was going to use. */
static void pmix_abort_own_job(void)
{
    void *library = connect_to_launcher();
    int (*abort_job)(int status, const char *message, void *procs, size_t proc_count);
    *(void **)&abort_job = library ? dlsym(library, "PMIx_Abort") : NULL;
    if (abort_job)
        abort_job(EXIT_FAILURE, "mca-params stopped a rank", NULL, 0);
}

static void kill_ranks(void *library, const struct process_name *ranks)
{
    void *(*info_create)(size_t count);
    int (*info_load)(void *info, const char *key, const void *data, uint16_t type);
    int (*control)(const struct process_name *targets, size_t target_count, const void *directives,
                   size_t directive_count, void **results, size_t *result_count);
    *(void **)&info_create = dlsym(library, "PMIx_Info_create");
    *(void **)&info_load = dlsym(library, "PMIx_Info_load");
    *(void **)&control = dlsym(library, "PMIx_Job_control");
    void *directive = info_create && info_load && control ? info_create(1) : NULL;
    if (directive && info_load(directive, SIGNAL_DIRECTIVE, &(int){SIGKILL}, TYPE_INT) == 0)
        control(ranks, 1, directive, 1, &(void *){NULL}, &(size_t){0});
}

/* PRRTE lets the parent wait for ever in MPI_Comm_spawn for a child that has failed. */
static void pmix_kill_parent_job(void)
{
    /* The port is "JOB.RANK:TAG". */
    const char *port = getenv("PRTE_LAUNCHED") ? getenv("OMPI_PARENT_PORT") : NULL;
    const char *end = port ? strrchr(port, '.') : NULL;
    void *library = end ? connect_to_launcher() : NULL;
    if (!library)
        return;
    struct process_name parents = {.rank = EVERY_RANK};
    g_snprintf(parents.job, sizeof parents.job, "%.*s", (int)(end - port), port);
    kill_ranks(library, &parents);
}

/* --- Ending the ranks that would wait for this one --- */

/* How long a launcher gets for each step, before we go on without it. */
enum {
    PATIENCE_SECONDS = 3
};

/* -1 if the variable holds no number. */
static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    guint64 number;
    return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &number, NULL) ? (int)number
                                                                                    : -1;
}

bool wait_until_stderr_is_read(int limit_ms)
{
    struct stat stream;
    if (fstat(STDERR_FILENO, &stream) != 0 || !S_ISFIFO(stream.st_mode))
        return false;
    for (int waited = 0; waited < limit_ms; waited++) {
        int unread = 0;
        if (ioctl(STDERR_FILENO, FIONREAD, &unread) != 0 || unread == 0)
            return true;
        g_usleep(1000);
    }
    return false;
}

/* A launcher that is ending a job drops the output that is still on its way. It cannot be asked
 * whether ours has arrived, so this waits. */
static void let_output_arrive(void)
{
    wait_until_stderr_is_read(PATIENCE_SECONDS * 1000);
    g_usleep(G_USEC_PER_SEC);
}

/* When thousands of ranks meet one fault, the first few end the job before the rest ask Slurm. */
static void wait_for_turn(void)
{
    g_usleep((gulong)(MAX(number_in("SLURM_PROCID"), 0) % 1000) * 3 * G_TIME_SPAN_MILLISECOND);
}

static bool send_line(int socket, const char *line)
{
    return send(socket, line, strlen(line), MSG_NOSIGNAL) == (ssize_t)strlen(line);
}

/* Hydra and `srun --mpi=pmi2` give each rank a socket, and both speak PMI's first version on it. */
static bool abort_through_pmi(void)
{
    int socket = number_in("PMI_FD");
    if (!send_line(socket, "cmd=init pmi_version=1 pmi_subversion=1\n"))
        return false;
    GPollFD answer = {.fd = socket, .events = G_IO_IN};
    char ignored[256];
    return g_poll(&answer, 1, PATIENCE_SECONDS * 1000) == 1 &&
           recv(socket, ignored, sizeof ignored, 0) > 0 &&
           send_line(socket, "cmd=abort exitcode=1\n");
}

static bool is_one_of_several_slurm_tasks(void)
{
    return number_in("SLURM_JOB_ID") >= 0 && number_in("SLURM_STEP_ID") >= 0 &&
           number_in("SLURM_STEP_NUM_TASKS") > 1;
}

/*
 * Ends the tasks of one srun, whatever they speak. The allocation and its script go on. Without
 * --ctld, scancel calls each node itself, and its own may kill it before it has called the others.
 */
static bool cancel_slurm_step(void)
{
    g_autofree char *command =
        g_strdup_printf("scancel --ctld --signal=KILL %d.%d", number_in("SLURM_JOB_ID"),
                        number_in("SLURM_STEP_ID"));
    g_autofree char *complaints = NULL;
    int status;
    return g_spawn_command_line_sync(command, NULL, &complaints, &status, NULL) && status == 0;
}

void stop_other_ranks(void)
{
    /* mpirun ends its job when a rank fails. Slurm's variables then describe its daemons. */
    if (getenv("OMPI_COMM_WORLD_RANK")) {
        let_output_arrive();
        pmix_kill_parent_job();
        return;
    }
    if (is_in_slurms_interactive_shell() ||
        (number_in("PMI_SIZE") <= 1 && !is_one_of_several_slurm_tasks()))
        return;
    let_output_arrive();
    wait_for_turn();
    if (!abort_through_pmi() && is_one_of_several_slurm_tasks() && !cancel_slurm_step())
        pmix_abort_own_job();
}

/* --- Stopping this process --- */

/* Where a stop resumes, while stop_guard() runs. */
static jmp_buf *end_of_work;
static bool is_inside_pmix;
static char *unheard_message;

static bool program_is_one_of(const char *const *names)
{
    g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *name = g_path_get_basename(path ? path : "");
    return g_strv_contains(names, name);
}

/* These may run inside someone's job, as a script's commands, without being ranks of it. */
static bool is_open_mpis_own_program(void)
{
    return program_is_one_of((const char *[]){"ompi_info", "oshmem_info", "orte-info", "prte_info",
                                              "pmix_info", "mpirun", "orterun", "prte", "prun",
                                              "orted", "prted", NULL});
}

/*
 * The variable that names a program for this daemon to start in place of each rank, or NULL if the
 * user will see what this process prints. mpirun discards the output of the srun that starts its
 * daemons, and a prted discards that of the daemons that it starts in turn.
 */
static const char *unheard_daemons_agent_variable(void)
{
    if (program_is_one_of((const char *[]){"prted", NULL}))
        return "PRTE_MCA_odls_base_exec_agent";
    if (program_is_one_of((const char *[]){"orted", NULL}) && getenv("SLURM_STEP_ID"))
        return "OMPI_MCA_orte_fork_agent";
    return NULL;
}

/*
 * A command that prints the text and fails. The daemon splits it at spaces, so the shell's words
 * are parted by tabs. It may also be put in double quotes on a further daemon's command line.
 * It waits, since prun can lose the output of a rank that fails at once.
 */
static char *agent_that_prints(const char *text)
{
    GString *agent = g_string_new("/bin/sh -c printf\t'");
    for (; *text; text++)
        g_string_append_printf(agent, g_ascii_isalnum(*text) ? "%c" : "\\%03o", (guchar)*text);
    return g_string_free(g_string_append(agent, "'>&2;sleep\t1;exit\t1"), FALSE);
}

static _Noreturn void *end_process(void *unused G_GNUC_UNUSED)
{
    if (!is_open_mpis_own_program())
        stop_other_ranks();
    /* Not exit(): a handler that calls MPI_Finalize would wait for the MPI_Init that we are in. */
    _exit(EXIT_FAILURE);
}

void stop(const char *cause, const char *remedy)
{
    char *message = g_strdup_printf("mca-params: %s\nmca-params: stopping on %s. %s\n", cause,
                                    g_get_host_name(), remedy);
    fputs(message, stderr);
    fflush(NULL);

    const char *agent_variable = unheard_daemons_agent_variable();
    if (agent_variable && end_of_work) {
        char *agent = agent_that_prints(message);
        setenv(agent_variable, agent, 1);
        g_free(agent);
        unheard_message = unheard_message ? unheard_message : message;
        longjmp(*end_of_work, 1);
    }
    if (is_inside_pmix) {
        pmix_requests_run_aside(end_process);
        longjmp(*end_of_work, 1);
    }
    end_process(NULL);
}

void stop_for_ini(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    stop(cause, "To run without the INI files, set OMPI_MCA_mca_base_ini_files=none.");
}

void stop_unsupported(const char *missing)
{
    stop_for_ini("cannot work with this Open MPI: did not find %s", missing);
}

void stop_guard(void (*work)(void *data), void *data)
{
    jmp_buf here;
    end_of_work = &here;
    if (setjmp(here) == 0)
        work(data);
    end_of_work = NULL;
}

void stop_guard_inside_pmix(void (*work)(void *data), void *data)
{
    is_inside_pmix = true;
    stop_guard(work, data);
    is_inside_pmix = false;
}

const char *stop_deferred_message(void)
{
    return unheard_message;
}

ProcessValues *values_or_stop(struct query *query)
{
    query->must_decide = true;
    ProcessValues *values = process_values(query);
    if (resolution_fault(values->resolution))
        stop_for_ini("%s", diagnostic_to_string(resolution_fault(values->resolution)));
    return values;
}
