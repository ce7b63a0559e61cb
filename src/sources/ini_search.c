#include "ini_search.h"

#include <unistd.h>

#define INI_NAME "mca-params.ini"

/* Only $HOME, as in Open MPI: the user database may be on the network. */
static char *user_path(const struct ompi_build *build)
{
    const char *home = g_getenv("HOME");
    return build->reads_home && home && *home ? g_build_filename(home, ".openmpi", INI_NAME, NULL)
                                              : NULL;
}

char *ini_search_default_list(const struct ompi_build *build)
{
    g_autofree char *user = user_path(build);
    g_autofree char *system = g_build_filename(build->sysconfdir, INI_NAME, NULL);
    return user ? g_strjoin(",", user, system, NULL) : g_steal_pointer(&system);
}

/* After su or sudo, $HOME or its .openmpi may be someone else's. That holds no file of this user's.
 */
static bool can_enter_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return eaccess(folder, X_OK) == 0;
}

static void add_defaults(GPtrArray *files, const struct ompi_build *build)
{
    g_autofree char *system_path = g_build_filename(build->sysconfdir, INI_NAME, NULL);
    g_autoptr(File) system = mca_params_file_load(system_path);
    if (!system->missing)
        g_ptr_array_add(files, g_steal_pointer(&system));

    g_autofree char *path = user_path(build);
    g_autoptr(File) user = path ? mca_params_file_load(path) : NULL;
    if (user && !user->missing && (!user->failure || can_enter_folder_of(path)))
        g_ptr_array_add(files, g_steal_pointer(&user));
}

GPtrArray *ini_search_load(const char *list, const struct ompi_build *build)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)mca_params_file_free);
    if (!list) {
        add_defaults(files, build);
    } else if (strcmp(list, "none") != 0) {
        struct span rest = span_of(list);
        for (struct span piece; span_split(&rest, ',', &piece);) {
            g_autofree char *path = span_dup(piece);
            if (*path)
                g_ptr_array_insert(files, 0, mca_params_file_load(path));
        }
    }
    return files;
}
