#include "launcher.h"

#include "cli.h"

#include <dlfcn.h>
#include <pmix.h>
#include <signal.h>
#include <unistd.h>

#define LIBPMIX "libpmix.so.2"

enum {
    /* For the calls that have no limit of their own. */
    CALL_LIMIT_SECONDS = 60,
    ABORT_LIMIT_SECONDS = 5,
};

/* PMIx's macros call into the library in some versions, so this file fills its structs itself. */
static struct {
    __typeof__(PMIx_Init) *init;
    __typeof__(PMIx_Put) *put;
    __typeof__(PMIx_Commit) *commit;
    __typeof__(PMIx_Fence_nb) *fence;
    __typeof__(PMIx_Get) *get;
    __typeof__(PMIx_Abort) *abort;
    __typeof__(PMIx_Finalize) *finalize;
    __typeof__(PMIx_Error_string) *error_string;
} pmix;

static pmix_proc_t self;
static guint job_size;
static guint exchanges;
/* The status of each finished fence, made positive. PMIx's own thread pushes it. */
static GAsyncQueue *fence_results;

static void *need(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        die("%s has no %s", LIBPMIX, name);
    return function;
}

static void load_pmix(void)
{
    /* PMIx's own plug-ins look for its symbols in the global scope. */
    void *library = dlopen(LIBPMIX_FOLDER "/" LIBPMIX, RTLD_NOW | RTLD_GLOBAL);
    library = library ? library : dlopen(LIBPMIX, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        die("measure needs the PMIx library on %s: %s", g_get_host_name(), dlerror());
    pmix.init = need(library, "PMIx_Init");
    pmix.put = need(library, "PMIx_Put");
    pmix.commit = need(library, "PMIx_Commit");
    pmix.fence = need(library, "PMIx_Fence_nb");
    pmix.get = need(library, "PMIx_Get");
    pmix.abort = need(library, "PMIx_Abort");
    pmix.finalize = need(library, "PMIx_Finalize");
    pmix.error_string = need(library, "PMIx_Error_string");
}

static void give_up(int signal_number G_GNUC_UNUSED)
{
    static const char message[] = "mca-params: the launcher does not answer\n";
    ssize_t written G_GNUC_UNUSED = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_TROUBLE);
}

static pmix_proc_t process_of(pmix_rank_t rank)
{
    pmix_proc_t process = self;
    process.rank = rank;
    return process;
}

static guint ask_job_size(void)
{
    pmix_proc_t job = process_of(PMIX_RANK_WILDCARD);
    pmix_key_t key = PMIX_JOB_SIZE;
    pmix_value_t *value;
    pmix_status_t status = pmix.get(&job, key, NULL, 0, &value);
    if (status != PMIX_SUCCESS)
        die("the launcher does not tell the job's size: %s", pmix.error_string(status));
    guint size = value->data.uint32;
    free(value);
    return size;
}

struct place_in_job launcher_join(void)
{
    if (!getenv("PMIX_NAMESPACE"))
        die("start measure on each host with a PMIx launcher: 'mpirun -N 1 mca-params measure' or "
            "'srun --mpi=pmix mca-params measure'");
    /* PMIx may load our plug-in, and a broken live file is one reason to measure anew. */
    setenv("OMPI_MCA_mca_base_ini_files", "none", 1);
    load_pmix();
    signal(SIGALRM, give_up);
    alarm(CALL_LIMIT_SECONDS);
    pmix_status_t status = pmix.init(&self, NULL, 0);
    if (status != PMIX_SUCCESS)
        die("%s cannot reach its launcher through PMIx: %s", g_get_host_name(),
            pmix.error_string(status));
    job_size = ask_job_size();
    alarm(0);
    fence_results = g_async_queue_new();
    return (struct place_in_job){self.rank, job_size};
}

/* A byte goes first, since PMIx does not carry an empty message. */
static pmix_status_t publish(const pmix_key_t key, const void *message, size_t size)
{
    g_autoptr(GString) bytes = g_string_append_len(g_string_new("m"), message, (gssize)size);
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {bytes->str, bytes->len}};
    pmix_status_t status = pmix.put(PMIX_GLOBAL, key, &value);
    return status == PMIX_SUCCESS ? pmix.commit() : status;
}

static void on_fence(pmix_status_t status, void *data G_GNUC_UNUSED)
{
    g_async_queue_push(fence_results, GINT_TO_POINTER(1 - status));
}

/* Launchers differ in whether they honour PMIX_TIMEOUT, so the limit is kept here. */
static pmix_status_t wait_for_all(guint limit_seconds)
{
    static const pmix_info_t collect = {.key = PMIX_COLLECT_DATA,
                                        .value = {.type = PMIX_BOOL, .data.flag = true}};
    pmix_status_t status = pmix.fence(NULL, 0, &collect, 1, on_fence, NULL);
    if (status != PMIX_SUCCESS)
        return status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status;
    void *result =
        g_async_queue_timeout_pop(fence_results, (guint64)limit_seconds * G_USEC_PER_SEC);
    return result ? 1 - GPOINTER_TO_INT(result) : PMIX_ERR_TIMEOUT;
}

static pmix_status_t fetch(GPtrArray *messages, const pmix_key_t key)
{
    pmix_proc_t process = process_of(messages->len);
    pmix_value_t *value;
    pmix_status_t status = pmix.get(&process, key, NULL, 0, &value);
    if (status != PMIX_SUCCESS)
        return status;
    if (value->type != PMIX_BYTE_OBJECT || value->data.bo.size == 0)
        return PMIX_ERR_TYPE_MISMATCH;
    g_ptr_array_add(messages, g_bytes_new(value->data.bo.bytes + 1, value->data.bo.size - 1));
    free(value->data.bo.bytes);
    free(value);
    return PMIX_SUCCESS;
}

GPtrArray *launcher_exchange(const void *message, size_t size, guint limit_seconds, GError **error)
{
    pmix_key_t key = "";
    g_snprintf(key, sizeof key, "mca-params.measure.%u", exchanges++);
    g_autoptr(GPtrArray) messages = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);

    alarm(limit_seconds + CALL_LIMIT_SECONDS);
    pmix_status_t status = publish(key, message, size);
    if (status == PMIX_SUCCESS)
        status = wait_for_all(limit_seconds);
    while (status == PMIX_SUCCESS && messages->len < job_size)
        status = fetch(messages, key);
    alarm(0);

    if (status == PMIX_SUCCESS)
        return g_steal_pointer(&messages);
    if (status == PMIX_ERR_TIMEOUT)
        fail(error, "not every process reported within %u s", limit_seconds);
    else
        fail(error, "the launcher lost a process (%s)", pmix.error_string(status));
    return NULL;
}

void launcher_leave(void)
{
    alarm(CALL_LIMIT_SECONDS);
    pmix.finalize(NULL, 0);
    alarm(0);
}

void launcher_abort(void)
{
    alarm(ABORT_LIMIT_SECONDS);
    pmix.abort(EXIT_TROUBLE, "mca-params measure gave up", NULL, 0);
    _Exit(EXIT_TROUBLE);
}
