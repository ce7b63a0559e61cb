/* The ways to ask a launcher to end the ranks that would wait for this one. */
#include "pmix_requests.h"
#include "stop.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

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

static void wait_until_stderr_is_read(void)
{
    struct stat stream;
    if (fstat(STDERR_FILENO, &stream) != 0 || !S_ISFIFO(stream.st_mode))
        return;
    gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    int unread;
    while (ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0 &&
           g_get_monotonic_time() < deadline)
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
}

/* A launcher that is ending a job drops the output that is still on its way, and cannot be asked.
 */
static void let_output_arrive(void)
{
    wait_until_stderr_is_read();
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
