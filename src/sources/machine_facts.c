#include "machine_facts.h"

#include "system_facts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct machine {
    Facts facts;
    Facts *system;
    char *ompi_version;
    bool is_launcher;
};

/* Slurm comes last: ranks under mpirun inherit its variable from their batch script or daemon. */
const char *machine_local_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                            "SLURM_LOCALID"};
    /* PRRTE sets only the first, and not always. Any other variable is then an inherited one. */
    size_t count = getenv("PRTE_LAUNCHED") ? 1 : G_N_ELEMENTS(variables);
    for (size_t i = 0; i < count; i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            return value;
    }
    return NULL;
}

/* Each srun that is typed there inherits the variable, but its tasks have no terminal. */
bool is_in_slurms_interactive_shell(void)
{
    int terminal = getenv("SLURM_PTY_PORT") && !getenv("MPI_LOCALRANKID")
                       ? open("/dev/tty", O_RDONLY | O_CLOEXEC)
                       : -1;
    return terminal >= 0 && close(terminal) == 0;
}

/* Slurm gives local rank 0 to a batch script and to a shell, which go on to start the real ranks.
 */
bool is_started_as_rank(void)
{
    if (getenv("OMPI_COMM_WORLD_LOCAL_RANK") || getenv("MPI_LOCALRANKID"))
        return true;
    bool is_batch_script = getenv("SLURM_JOB_ID") && !getenv("SLURM_STEP_ID");
    return machine_local_rank() && !is_batch_script && !is_in_slurms_interactive_shell();
}

static enum answer ask_machine(Facts *facts, const struct condition *condition)
{
    const struct machine *machine = (struct machine *)facts;
    if (condition->kind == CONDITION_OPENMPI && machine->ompi_version)
        return answer_of(condition_matches(condition, machine->ompi_version));
    if (condition->kind != CONDITION_LOCAL_RANK)
        return facts_ask(machine->system, condition);
    const char *rank = machine->is_launcher ? NULL : machine_local_rank();
    return answer_of(rank && condition_matches(condition, rank));
}

static void destroy_machine(Facts *facts)
{
    struct machine *machine = (struct machine *)facts;
    facts_free(machine->system);
    g_free(machine->ompi_version);
    g_free(machine);
}

Facts *machine_facts_new(const char *ompi_version, bool is_launcher)
{
    struct machine *machine = g_new(struct machine, 1);
    *machine = (struct machine){
        {ask_machine, destroy_machine}, system_facts_new(), g_strdup(ompi_version), is_launcher};
    return &machine->facts;
}
