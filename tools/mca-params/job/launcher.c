/* The job's processes find each other through their launcher. Only this loads libpmix. */
#include "cli.h"
#include "job.h"

#include <dlfcn.h>
#include <pmix.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBPMIX "libpmix.so.2"

enum {
    /* For the calls that have no limit of their own. */
    CALL_LIMIT_SECONDS = 60,
    ABORT_LIMIT_SECONDS = 5,
    /* They should reach the launcher before the job ends. */
    LAST_WORDS_MS = 500,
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
    __typeof__(PMIx_Initialized) *is_in_use;
    __typeof__(PMIx_Error_string) *error_string;
} pmix;

static pmix_proc_t self;
static guint job_size;

static int status_of_trouble;
static guint posts;
static pmix_key_t latest_key;
/* The status of each finished fence, made positive. PMIx's own thread pushes it. */
static GAsyncQueue *fence_results;

void keep_library_loaded(const void *function)
{
    Dl_info place;
    if (function && dladdr(function, &place))
        dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* Open MPI 4 may have a PMIx of its own inside a component, which MPI_Finalize would unload. */
static void *function_of_loaded_pmix(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    keep_library_loaded(function);
    return function;
}

void *launcher_pmix_function(const char *name)
{
    void *function = function_of_loaded_pmix(name);
    if (function)
        return function;
    /* By name first, as a launcher may offer its own. PMIx's plug-ins need its symbols global. */
    void *library = dlopen(LIBPMIX, RTLD_NOW | RTLD_GLOBAL);
    library = library ? library : dlopen(LIBPMIX_FOLDER "/" LIBPMIX, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        die("cannot load the PMIx library on %s: %s", g_get_host_name(), dlerror());
    function = dlsym(library, name);
    if (!function)
        die("%s has no %s", LIBPMIX, name);
    return function;
}

static void load_pmix(void)
{
    pmix.init = launcher_pmix_function("PMIx_Init");
    pmix.put = launcher_pmix_function("PMIx_Put");
    pmix.commit = launcher_pmix_function("PMIx_Commit");
    pmix.fence = launcher_pmix_function("PMIx_Fence_nb");
    pmix.get = launcher_pmix_function("PMIx_Get");
    pmix.abort = launcher_pmix_function("PMIx_Abort");
    pmix.finalize = launcher_pmix_function("PMIx_Finalize");
    pmix.is_in_use = launcher_pmix_function("PMIx_Initialized");
    pmix.error_string = launcher_pmix_function("PMIx_Error_string");
}

static void give_up(int signal_number G_GNUC_UNUSED)
{
    static const char message[] = "mca-params: the launcher does not answer\n";
    ssize_t written G_GNUC_UNUSED = write(STDERR_FILENO, message, sizeof message - 1);
    poll(NULL, 0, LAST_WORDS_MS);
    _exit(status_of_trouble);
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

void launcher_require(const char *verb)
{
    if (!getenv("PMIX_NAMESPACE"))
        die("start %s on each host with a PMIx launcher: 'mpirun -N 1 mca-params %s' or 'srun "
            "--mpi=pmix mca-params %s'",
            verb, verb, verb);
}

struct place_in_job launcher_join(int trouble)
{
    status_of_trouble = trouble;
    signal(SIGALRM, give_up);
    alarm(CALL_LIMIT_SECONDS);
    load_pmix();
    pmix_status_t status = pmix.init(&self, NULL, 0);
    if (status != PMIX_SUCCESS)
        die("%s cannot reach its launcher through PMIx: %s", g_get_host_name(),
            pmix.error_string(status));
    job_size = ask_job_size();
    alarm(0);
    fence_results = g_async_queue_new();

    return (struct place_in_job){self.rank, job_size};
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
    pmix_proc_t job = process_of(PMIX_RANK_WILDCARD);
    pmix_status_t status = pmix.fence(&job, 1, &collect, 1, on_fence, NULL);
    if (status != PMIX_SUCCESS)
        return status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status;
    void *result =
        g_async_queue_timeout_pop(fence_results, (guint64)limit_seconds * G_USEC_PER_SEC);
    return result ? 1 - GPOINTER_TO_INT(result) : PMIX_ERR_TIMEOUT;
}

/* Posts the message, if there is one, under a new key, and waits until all have done so. */
static pmix_status_t post(GVariant *message, guint limit_seconds)
{
    g_snprintf(latest_key, sizeof latest_key, "mca-params.%u", posts++);
    if (!message)
        return wait_for_all(limit_seconds);
    /* In a box it is never empty, which PMIx would not carry. */
    g_autoptr(GVariant) box = g_variant_ref_sink(g_variant_new_variant(message));
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT,
                          .data.bo = {(char *)g_variant_get_data(box), g_variant_get_size(box)}};
    pmix_status_t status = pmix.put(PMIX_GLOBAL, latest_key, &value);
    if (status == PMIX_SUCCESS)
        status = pmix.commit();
    return status == PMIX_SUCCESS ? wait_for_all(limit_seconds) : status;
}

/* Gets what a process posted last. The caller frees the message. */
static pmix_status_t fetch(guint rank, const char *type, GVariant **message)
{
    pmix_proc_t process = process_of(rank);
    pmix_value_t *value;
    pmix_status_t status = pmix.get(&process, latest_key, NULL, 0, &value);
    if (status != PMIX_SUCCESS)
        return status;
    if (value->type != PMIX_BYTE_OBJECT)
        return PMIX_ERR_TYPE_MISMATCH;
    pmix_byte_object_t bytes = value->data.bo;
    free(value);
    g_autoptr(GVariant) box = g_variant_ref_sink(g_variant_new_from_data(
        G_VARIANT_TYPE_VARIANT, bytes.bytes, bytes.size, FALSE, free, bytes.bytes));
    *message = g_variant_get_variant(box);
    return strcmp(g_variant_get_type_string(*message), type) ? PMIX_ERR_TYPE_MISMATCH : status;
}

/* Rank 0 gets an array of all messages, and the others an empty one. The caller frees it. */
static pmix_status_t gather(const void *message, size_t size, guint limit_seconds, GVariant **all)
{
    g_auto(GVariantBuilder) messages = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_BYTESTRING_ARRAY);
    pmix_status_t status =
        post(g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, message, size, 1), limit_seconds);
    for (guint rank = 0; self.rank == 0 && status == PMIX_SUCCESS && rank < job_size; rank++) {
        g_autoptr(GVariant) one = NULL;
        status = fetch(rank, "ay", &one);
        if (status == PMIX_SUCCESS)
            g_variant_builder_add_value(&messages, one);
    }
    *all = g_variant_ref_sink(g_variant_builder_end(&messages));
    return status;
}

/* The copies are aligned for any struct. */
static GPtrArray *unpack(GVariant *all)
{
    GPtrArray *messages = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (gsize rank = 0; rank < g_variant_n_children(all); rank++) {
        g_autoptr(GVariant) one = g_variant_get_child_value(all, rank);
        g_ptr_array_add(messages, g_bytes_new(g_variant_get_data(one), g_variant_get_size(one)));
    }
    return messages;
}

static bool check(pmix_status_t status, guint limit_seconds, GError **error)
{
    if (status == PMIX_ERR_TIMEOUT)
        return fail(error, "not every process reported within %u s", limit_seconds);
    return status == PMIX_SUCCESS ||
           fail(error, "the launcher lost a process (%s)", pmix.error_string(status));
}

static bool wait_within(guint limit_seconds, GError **error)
{
    alarm(limit_seconds + CALL_LIMIT_SECONDS);
    pmix_status_t status = wait_for_all(limit_seconds);
    alarm(0);
    return check(status, limit_seconds, error);
}

GPtrArray *launcher_gather(const void *message, size_t size, guint limit_seconds, GError **error)
{
    g_autoptr(GVariant) all = NULL;
    alarm(limit_seconds + CALL_LIMIT_SECONDS);
    pmix_status_t status = gather(message, size, limit_seconds, &all);
    alarm(0);
    return check(status, limit_seconds, error) ? unpack(all) : NULL;
}

/* Rank 0 bundles the messages, since Open MPI 5.0 makes a round trip for each one that is fetched.
 */
GPtrArray *launcher_exchange(const void *message, size_t size, guint limit_seconds, GError **error)
{
    g_autoptr(GVariant) bundle = NULL;
    g_autoptr(GVariant) all = NULL;
    alarm(2 * limit_seconds + CALL_LIMIT_SECONDS);
    pmix_status_t status = gather(message, size, limit_seconds, &bundle);
    if (status == PMIX_SUCCESS)
        status = post(self.rank == 0 ? bundle : NULL, limit_seconds);
    if (status == PMIX_SUCCESS)
        status = fetch(0, "aay", &all);
    alarm(0);
    return check(status, limit_seconds, error) ? unpack(all) : NULL;
}

/* It waits for all, since a launcher may drop the messages of a process that has left. */
bool launcher_leave(guint limit_seconds, GError **error)
{
    if (!wait_within(limit_seconds, error))
        return false;
    alarm(limit_seconds);
    pmix.finalize(NULL, 0);
    /* An MPI library that is stuck still counts as a user, and the launcher would take us for lost.
     */
    if (pmix.is_in_use())
        pmix.finalize(NULL, 0);
    alarm(0);
    return true;
}

void launcher_abort(void)
{
    alarm(ABORT_LIMIT_SECONDS);
    poll(NULL, 0, LAST_WORDS_MS);
    pmix.abort(status_of_trouble, "mca-params gave up", NULL, 0);
    _Exit(status_of_trouble);
}
