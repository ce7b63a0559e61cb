#include "process_role.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <string.h>

static int is_libmpi(struct dl_phdr_info *library, G_GNUC_UNUSED size_t size,
                     G_GNUC_UNUSED void *data)
{
    const char *slash = strrchr(library->dlpi_name, '/');
    const char *name = slash ? slash + 1 : library->dlpi_name;
    /* From 6.0 on, ompi_info links only the second. */
    return g_str_has_prefix(name, "libmpi") || g_str_has_prefix(name, "libopen_mpi");
}

enum process_role process_role(void)
{
    /* RTLD_LOCAL hides the symbol, and a vendor may rename the library. */
    if (dl_iterate_phdr(is_libmpi, NULL) || dlsym(RTLD_DEFAULT, "PMPI_Init"))
        return ROLE_RANK;
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    return program && g_str_has_suffix(program, "/opal_wrapper") ? ROLE_COMPILER : ROLE_LAUNCHER;
}
