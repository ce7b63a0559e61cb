/*
 * The PMIx plug-in's entry. It poses as a component of several frameworks, to run at the moments
 * when they register, and then declines to be used.
 */
#include "delivery.h"
#include "interfaces.h"
#include "job/stop.h"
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
    delivery_forget();
    launcher_start(&pmix, __builtin_return_address(0));
    return PMIX_ABI_NOT_AVAILABLE;
}

static int before_runtime_starts(void)
{
    interfaces_check();
    return PMIX_ABI_NOT_AVAILABLE;
}

/* PRRTE's runtime starts with its `state` framework. Without it, as in prun, nothing follows. */
static int after_pmix_frameworks(void)
{
    if (has_registered("state"))
        delivery_take_back_read(&pmix);
    else
        delivery_take_back_all(&pmix);
    return PMIX_ABI_NOT_AVAILABLE;
}

static void hide_interfaces(G_GNUC_UNUSED void *data)
{
    interfaces_hide(&pmix);
}

static int before_interfaces_are_chosen(void)
{
    if (may_launch()) {
        delivery_take_back_read(&pmix);
        stop_guard(hide_interfaces, NULL);
    }
    return PMIX_ABI_NOT_AVAILABLE;
}

static int after_prrte_frameworks(void)
{
    if (may_launch()) {
        interfaces_restore(&pmix);
        delivery_take_back_all(&pmix);
    }
    return PMIX_ABI_NOT_AVAILABLE;
}

#define COMPONENT_OF(framework_name, hook)                                                         \
    const struct pmix_abi_component pmix_mca_##framework_name##_ini_component = {                  \
        .mca_version = {2, 1, 0},                                                                  \
        .project = "pmix",                                                                         \
        .framework = #framework_name,                                                              \
        .name = "ini",                                                                             \
        .register_params = (hook),                                                                 \
    }

COMPONENT_OF(pif, at_start);
COMPONENT_OF(state, before_runtime_starts);
/* A framework whose components the user lists does not load us, so these moments have two. */
COMPONENT_OF(pmdl, after_pmix_frameworks);
COMPONENT_OF(pnet, after_pmix_frameworks);
COMPONENT_OF(prtereachable, before_interfaces_are_chosen);
COMPONENT_OF(oob, before_interfaces_are_chosen);
COMPONENT_OF(filem, after_prrte_frameworks);
