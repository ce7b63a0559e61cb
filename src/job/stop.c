#include "stop.h"

#include "pmix_requests.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

const char *stop_unheard_message(void)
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
