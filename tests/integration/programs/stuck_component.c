/* A BTL with which MPI_Init goes no further. The variable STUCK says how: "hangs" or "aborts". */
#include "plugins/ompi/abi.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int get_stuck_or_decline(void)
{
    const char *how = getenv("STUCK");
    if (!how)
        return ABI_ERR_NOT_AVAILABLE;
    if (strcmp(how, "aborts") == 0)
        abort();
    for (;;)
        pause();
}

const struct abi_component mca_btl_stuck_component = {
    .mca_version = {2, 1, 0},
    .project = "opal",
    .framework = "btl",
    .name = "stuck",
    .open = get_stuck_or_decline,
};
