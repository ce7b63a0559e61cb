/* A BTL that Open MPI has never heard of. It registers plain parameters and prints what it got. */
#include "plugins/ompi/abi.h"

#include <stdio.h>
#include <unistd.h>

int mca_base_var_register(const char *project, const char *framework, const char *component,
                          const char *name, const char *description, int type, void *enumerator,
                          int bind, int flags, int level, int scope, void *storage);

static struct {
    const char *name;
    unsigned value;
} parameters[] = {{"rails", 1}, {"bandwidth", 42}, {"bandwidth_fab0", 0}, {"latency_fab0:1", 0}};

enum {
    PARAMETER_COUNT = sizeof parameters / sizeof *parameters
};

static int register_parameters(void)
{
    for (int i = 0; i < PARAMETER_COUNT; i++)
        mca_base_var_register("opal", "btl", "demo", parameters[i].name, NULL,
                              ABI_TYPE_UNSIGNED_INT, NULL, 0, ABI_FLAG_DEREGISTER_WITH_GROUP,
                              ABI_LEVEL_1, ABI_SCOPE_READONLY, &parameters[i].value);
    return 0;
}

static int print_and_decline(void)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    for (int i = 0; i < PARAMETER_COUNT; i++)
        printf("%s %s=%u (demo)\n", host, parameters[i].name, parameters[i].value);
    return ABI_ERR_NOT_AVAILABLE;
}

const struct abi_component mca_btl_demo_component = {
    .mca_version = {2, 1, 0},
    .project = "opal",
    .framework = "btl",
    .name = "demo",
    .open = print_and_decline,
    .register_params = register_parameters,
};
