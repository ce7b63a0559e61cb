/* Usage: other_loader PLUGIN. Loads the plug-in as Open MPI would, but has no variable system. */
#include "plugins/ompi/abi.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    const struct abi_component *component = plugin ? dlsym(plugin, "mca_if_ini_component") : NULL;
    return component && component->register_params() == ABI_ERR_NOT_AVAILABLE ? 0 : 2;
}
