#include "own_files.h"

#include "job/stop.h"

#include <dlfcn.h>
#include <unistd.h>

static const char soname[] = "pmix_mca_pif_ini.so";

const void *own_files_first_symbol(const char *name)
{
    void *first = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    if (!first)
        return NULL;
    const void *symbol = dlsym(first, name);
    dlclose(first);
    return symbol;
}

void own_files_require_links(void)
{
    Dl_info self;
    if (!dladdr(soname, &self))
        return;
    g_autofree char *folder = g_path_get_dirname(self.dli_fname);
    g_autofree char *link = g_build_filename(folder, "pmix_mca_pmdl_ini.so", NULL);
    if (access(link, R_OK) != 0)
        stop_for_ini("%s is missing; the PMIx plug-in needs all of its pmix_mca_*_ini.so", link);
}
