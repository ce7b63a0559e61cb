/*
 * The PMIx plug-in's entry. It poses as a component of `pif`, which registers before PRRTE reads
 * anything, and then declines to be used.
 */
#include "pmix/abi.h"
#include "start.h"

static int at_start(void)
{
    launcher_start(__builtin_return_address(0));
    return PMIX_ABI_NOT_AVAILABLE;
}

const struct pmix_abi_component pmix_mca_pif_ini_component = {
    .mca_version = {2, 1, 0},
    .project = "pmix",
    .framework = "pif",
    .name = "ini",
    .register_params = at_start,
};
