#include "pmix_requests.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The PMIx Standard fixes these. */
#define SIGNAL_DIRECTIVE "pmix.jctrl.sig"
#define EVERY_RANK (UINT32_MAX - 1)
#define TYPE_INT 6
struct process_name {
    char job[256];
    uint32_t rank;
};

static sem_t *waiting_thread;

void pmix_requests_run_aside(void *(*work)(void *unused))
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

void pmix_abort_own_job(void)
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

void pmix_kill_parent_job(void)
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
