/*
 * Open MPI finds these three in the program before it finds PMIx's own; exported.list names them.
 * Outside the run of `check` they only pass the call on.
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
    watch_wait_for_others();
    __typeof__(PMIx_Fence_nb) *own;
    *(void **)&own = launcher_pmix_function("PMIx_Fence_nb");
    return own(procs, nprocs, info, ninfo, cbfunc, cbdata);
}

/* Refused, Open MPI 5 prints its help itself. Through mpirun it would put a byte into our JSON. */
EXPORTED pmix_status_t PMIx_Log_nb(const pmix_info_t data[], size_t ndata,
                                   const pmix_info_t directives[], size_t ndirs,
                                   pmix_op_cbfunc_t cbfunc, void *cbdata)
{
    if (watch_has_run() && ndata > 0 && strcmp(data[0].key, PMIX_LOG_STDERR) == 0)
        return PMIX_ERR_NOT_SUPPORTED;
    __typeof__(PMIx_Log_nb) *own;
    *(void **)&own = launcher_pmix_function("PMIx_Log_nb");
    return own(data, ndata, directives, ndirs, cbfunc, cbdata);
}
