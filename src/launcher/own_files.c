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
    static const char *const frameworks[] = {"pmdl",          "pnet", "state",
                                             "prtereachable", "oob",  "filem"};
    Dl_info self;
    if (!dladdr(soname, &self))
        return;
    g_autofree char *folder = g_path_get_dirname(self.dli_fname);
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++) {
        g_autofree char *link = g_strconcat(folder, "/pmix_mca_", frameworks[i], "_ini.so", NULL);
        if (access(link, R_OK) != 0)
            stop_for_ini("%s is missing; the PMIx plug-in needs all of its pmix_mca_*_ini.so",
                         link);
    }
}
