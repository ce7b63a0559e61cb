/*
 * The PMIx plug-in's entry. It poses as a component of several frameworks, to run at the moments
 * when they register, and then declines to be used.
 */
#include "interfaces.h"
#include "job/stop.h"
#include "last_words.h"
#include "lent_values.h"
#include "own_files.h"
#include "readiness.h"
#include "start.h"

/* Empty in a process where there is nothing to do. */
static struct libpmix pmix;

static bool has_registered(const char *framework)
{
    return pmix.call.var_find_by_name && pmix.call.var_get_value &&
           libpmix_storage(&pmix, framework);
}

/* Only pmdl hands values on. prte_info never opens it, and registers the rest in another order. */
static bool may_launch(void)
{
    return has_registered("pmdl");
}

static int at_start(void)
{
    pmix = (struct libpmix){0};
    lent_values_forget();
    launcher_start(&pmix, __builtin_return_address(0));
    return PMIX_ABI_NOT_AVAILABLE;
}

/* PRRTE's runtime starts with its `state` framework. Without it, as in prun, nothing follows. */
static void after_pmix_frameworks(void)
{
    if (has_registered("state"))
        lent_values_take_back_read(&pmix);
    else
        lent_values_take_back_all(&pmix);
}

static void hide_interfaces(G_GNUC_UNUSED void *data)
{
    interfaces_hide(&pmix);
}

static void before_interfaces_are_chosen(void)
{
    if (may_launch()) {
        lent_values_take_back_read(&pmix);
        stop_guard(hide_interfaces, NULL);
    }
}

/* A prte outlives its jobs, so there a fault ends only those that use this host. */
static void end_job_for_unheard_fault(void)
{
    g_autoptr(Prrte) prrte = stop_unheard_message() ? prrte_find() : NULL;
    if (prrte && prrte_serves_one_job(prrte))
        last_words_to_mpirun(stop_unheard_message());
}

static void after_prrte_frameworks(void)
{
    if (may_launch()) {
        interfaces_restore(&pmix);
        lent_values_take_back_all(&pmix);
        end_job_for_unheard_fault();
    }
}

static int run_in_first_copy(const char *symbol, int (*own_register)(void), void (*work)(void))
{
    const struct pmix_abi_component *first = own_files_first_symbol(symbol);
    if (first && first->register_params != own_register)
        return first->register_params();
    work();
    return PMIX_ABI_NOT_AVAILABLE;
}

#define COMPONENT_OF(framework_name, register_function)                                            \
    const struct pmix_abi_component pmix_mca_##framework_name##_ini_component = {                  \
        .mca_version = {2, 1, 0},                                                                  \
        .project = "pmix",                                                                         \
        .framework = #framework_name,                                                              \
        .name = "ini",                                                                             \
        .register_params = (register_function),                                                    \
    }

#define LATER_COMPONENT_OF(framework_name, work)                                                   \
    static int at_##framework_name(void)                                                           \
    {                                                                                              \
        return run_in_first_copy("pmix_mca_" #framework_name "_ini_component",                     \
                                 at_##framework_name, work);                                       \
    }                                                                                              \
    COMPONENT_OF(framework_name, at_##framework_name)

COMPONENT_OF(pif, at_start);
LATER_COMPONENT_OF(state, readiness_stop_if_unready);
/* A framework whose components the user lists does not load us, so these moments have two. */
LATER_COMPONENT_OF(pmdl, after_pmix_frameworks);
LATER_COMPONENT_OF(pnet, after_pmix_frameworks);
LATER_COMPONENT_OF(prtereachable, before_interfaces_are_chosen);
LATER_COMPONENT_OF(oob, before_interfaces_are_chosen);
LATER_COMPONENT_OF(filem, after_prrte_frameworks);
