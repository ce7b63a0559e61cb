/*
 * Open MPI finds these three in the program before it finds PMIx's own; exported.list names them.
 * In the rank of `status`, the first two only pass the call on.
 */
#include "check.h"
#include "job/job.h"

#include <pmix.h>

#define EXPORTED __attribute__((visibility("default")))

/* The launcher would end the job before anyone has said why. */
EXPORTED pmix_status_t PMIx_Abort(int status, const char msg[], pmix_proc_t procs[], size_t nprocs)
{
    watch_end_run();
    __typeof__(PMIx_Abort) *own;
    *(void **)&own = launcher_pmix_function("PMIx_Abort");
    return own(status, msg, procs, nprocs);
}

/* A fence that some rank never reaches would swallow the one in which the ranks compare notes. */
EXPORTED pmix_status_t PMIx_Fence_nb(const pmix_proc_t procs[], size_t nprocs,
                                     const pmix_info_t info[], size_t ninfo,
                                     pmix_op_cbfunc_t cbfunc, void *cbdata)
{
    /* Open MPI 4 unloads the calling component while one of its events may still be queued. We keep
     * PMIx open, so PMIx_Finalize returns at once and leaves that event no time. */
    keep_library_loaded(*(void **)&cbfunc);
    watch_wait_for_others();
    __typeof__(PMIx_Fence_nb) *own;
    *(void **)&own = launcher_pmix_function("PMIx_Fence_nb");
    return own(procs, nprocs, info, ninfo, cbfunc, cbdata);
}

/* Open MPI 4 packs a help text's file and topic in front of it, and ends it with a NUL. */
static void print_packed_help(pmix_byte_object_t packed)
{
    const char *end = packed.bytes + packed.size - 1;
    const char *start = end;
    while (start > packed.bytes && start[-1] != '\0')
        start--;
    /* The last two bytes of its length may stand before it. */
    const char *rule = g_strstr_len(start, MIN(end - start, 8), "-----");
    fputs(rule ? rule : start, stderr);
}

/*
 * Open MPI's help stays in this process. A busy mpirun can end before it has printed one, and that
 * of 5.0 puts a byte into our JSON. Once refused, Open MPI 5 prints the text itself.
 */
EXPORTED pmix_status_t PMIx_Log_nb(const pmix_info_t data[], size_t ndata,
                                   const pmix_info_t directives[], size_t ndirs,
                                   pmix_op_cbfunc_t cbfunc, void *cbdata)
{
    if (ndata > 0 && strcmp(data[0].key, PMIX_LOG_STDERR) == 0)
        return PMIX_ERR_NOT_SUPPORTED;
    pmix_byte_object_t packed = ndata > 0 && data[0].value.type == PMIX_BYTE_OBJECT
                                    ? data[0].value.data.bo
                                    : (pmix_byte_object_t){0};
    if (packed.size > 0 && packed.bytes[packed.size - 1] == '\0' && cbfunc) {
        print_packed_help(packed);
        cbfunc(PMIX_SUCCESS, cbdata);
        return PMIX_SUCCESS;
    }
    __typeof__(PMIx_Log_nb) *own;
    *(void **)&own = launcher_pmix_function("PMIx_Log_nb");
    return own(data, ndata, directives, ndirs, cbfunc, cbdata);
}
