#include "host.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum answer host_answer(const Host *host, const struct condition *condition)
{
    if (condition->kind == CONDITION_LOCAL_RANK && host->is_launcher)
        return ANSWER_NO;
    enum answer stated = given_answer(host->given, condition);
    if (stated != ANSWER_UNKNOWN)
        return stated;
    if (!condition_has_one_value(condition->kind))
        return host->hardware ? hardware_answer(host->hardware, condition) : ANSWER_UNKNOWN;
    const char *value = condition->kind == CONDITION_OPENMPI ? host->openmpi : host->local_rank;
    return value ? answer_of(*value && condition_matches(condition, value)) : ANSWER_UNKNOWN;
}

const char *host_local_rank(const Host *host)
{
    if (host->is_launcher)
        return NO_LOCAL_RANK;
    const GPtrArray *ranks =
        given_count(host->given) ? given_values(host->given, CONDITION_LOCAL_RANK) : NULL;
    if (!ranks || ranks == condition_likely_values(CONDITION_LOCAL_RANK) || ranks->len == 0)
        return host->local_rank;
    for (guint i = 1; i < ranks->len; i++) {
        if (strcmp(ranks->pdata[i], ranks->pdata[0]) != 0)
            return host->local_rank;
    }
    return ranks->pdata[0];
}

/* Slurm comes last: ranks under mpirun inherit its variable from their batch script or daemon. */
static const char *const rank_variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                             "MV2_COMM_WORLD_LOCAL_RANK",  "PALS_LOCAL_RANKID",
                                             "FLUX_TASK_LOCAL_ID",         "SLURM_LOCALID"};

const char *own_local_rank(void)
{
    /* PRRTE sets only the first, and not always. Any other variable is then an inherited one. */
    size_t count = getenv("PRTE_LAUNCHED") ? 1 : G_N_ELEMENTS(rank_variables);
    for (size_t i = 0; i < count; i++) {
        const char *value = getenv(rank_variables[i]);
        if (value && *value)
            return value;
    }
    return NO_LOCAL_RANK;
}

/* Each srun that is typed in that shell inherits SLURM_PTY_PORT, but its tasks have no terminal. */
bool is_in_slurms_interactive_shell(void)
{
    int terminal = getenv("SLURM_PTY_PORT") && !getenv("MPI_LOCALRANKID")
                       ? open("/dev/tty", O_RDONLY | O_CLOEXEC)
                       : -1;
    return terminal >= 0 && close(terminal) == 0;
}

/* Slurm gives local rank 0 to a batch script and to a shell, which go on to start
 * the real ranks. */
bool is_started_as_rank(void)
{
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(rank_variables); i++) {
        if (getenv(rank_variables[i]))
            return true;
    }
    bool is_batch_script = getenv("SLURM_JOB_ID") && !getenv("SLURM_STEP_ID");
    return *own_local_rank() && !is_batch_script && !is_in_slurms_interactive_shell();
}
