#include "later_steps.h"

#include "interfaces.h"
#include "job/stop.h"
#include "last_words.h"
#include "pmix/framework.h"
#include "pmix/value_lists.h"
#include "readiness.h"

enum moment {
    RUNTIME_STARTS,
    PMIX_HAS_REGISTERED,
    INTERFACES_ARE_CHOSEN,
    PRRTE_HAS_REGISTERED,
    MOMENT_COUNT
};

static struct framework_hook hooks[MOMENT_COUNT];
static const struct libpmix *pmix;
static bool has_runtime;

static int when_runtime_starts(int flags)
{
    has_runtime = true;
    readiness_stop_if_unready();
    return framework_hook_pass_on(&hooks[RUNTIME_STARTS], flags);
}

/* In a program without PRRTE's runtime, such as prun, no other moment follows. */
static int when_pmix_has_registered(int flags)
{
    if (!has_runtime)
        value_lists_take_back(pmix);
    return framework_hook_pass_on(&hooks[PMIX_HAS_REGISTERED], flags);
}

static int before_interfaces_are_chosen(int flags)
{
    interfaces_hide(pmix);
    return framework_hook_pass_on(&hooks[INTERFACES_ARE_CHOSEN], flags);
}

/* A prte outlives its jobs, so there a fault ends only those that use this host. */
static void end_job_for_unheard_fault(void)
{
    g_autoptr(Prrte) prrte = stop_unheard_message() ? prrte_find() : NULL;
    if (prrte && prrte_serves_one_job(prrte))
        last_words_to_mpirun(stop_unheard_message());
}

static int when_prrte_has_registered(int flags)
{
    interfaces_restore(pmix);
    value_lists_take_back(pmix);
    end_job_for_unheard_fault();
    return framework_hook_pass_on(&hooks[PRRTE_HAS_REGISTERED], flags);
}

static struct framework_hook hooks[MOMENT_COUNT] = {
    [RUNTIME_STARTS] = {.symbol = "prte_state_base_framework", .stand_in = when_runtime_starts},
    [PMIX_HAS_REGISTERED] = {.symbol = "pmix_pmdl_base_framework",
                             .stand_in = when_pmix_has_registered},
    [INTERFACES_ARE_CHOSEN] = {.symbol = "prte_prtereachable_base_framework",
                               .stand_in = before_interfaces_are_chosen},
    [PRRTE_HAS_REGISTERED] = {.symbol = "prte_filem_base_framework",
                              .stand_in = when_prrte_has_registered},
};

const char *later_steps_arrange(const struct libpmix *library)
{
    pmix = library;
    for (size_t i = 0; i < MOMENT_COUNT; i++) {
        if (!framework_hook_set(&hooks[i], pmix))
            return hooks[i].symbol;
    }
    return NULL;
}
