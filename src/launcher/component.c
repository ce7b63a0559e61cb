/*
 * The PMIx plug-in's entry. It poses as a component of `pif`, which registers before PRRTE reads
 * anything, and then declines to be used.
 */
#include "pmix/framework.h"
#include "sources/launcher_lines.h"
#include "start.h"

static struct libpmix pmix;
static struct framework_hook pif_hook;
static Prrte *waiting_prrte;

static void start_waiting_prrte(const char *missing)
{
    g_autoptr(Prrte) prrte = g_steal_pointer(&waiting_prrte);
    start_in_prrte(&pmix, missing, prrte);
}

/* PMIx lists the interfaces as pif opens, and PRRTE has still read nothing after that. */
static int when_pif_opens(int flags)
{
    int result = framework_hook_pass_on(&pif_hook, flags);
    start_waiting_prrte(NULL);
    return result;
}

static void wait_for_pif(void)
{
    pif_hook =
        (struct framework_hook){.symbol = "pmix_pif_base_framework", .stand_in = when_pif_opens};
    const char *missing = libpmix_attach_linked(&pmix);
    if (missing || !framework_hook_set(&pif_hook, &pmix))
        start_waiting_prrte(missing ? missing : "the layout of PMIx's frameworks");
}

static int at_start(void)
{
    waiting_prrte = prrte_find();
    g_autoptr(GPtrArray) lines = waiting_prrte ? NULL : launcher_lines_take();
    if (waiting_prrte)
        wait_for_pif();
    else if (lines)
        start_in_rank(&pmix, libpmix_attach(&pmix, __builtin_return_address(0)), lines);
    return PMIX_ABI_NOT_AVAILABLE;
}

const struct pmix_abi_component pmix_mca_pif_ini_component = {
    .mca_version = {2, 1, 0},
    .project = "pmix",
    .framework = "pif",
    .name = "ini",
    .register_params = at_start,
};
