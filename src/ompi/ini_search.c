#include "ini_search.h"

#include <unistd.h>

#define INI_NAME "mca-params.ini"

/* Only $HOME, as in Open MPI: the user database may be on the network. */
static char *user_path(void)
{
    const char *home = g_getenv("HOME");
    return home && *home ? g_build_filename(home, ".openmpi", INI_NAME, NULL) : NULL;
}

char *ini_search_default_list(const char *sysconfdir)
{
    g_autofree char *user = user_path();
    g_autofree char *system = g_build_filename(sysconfdir, INI_NAME, NULL);
    return user ? g_strjoin(",", user, system, NULL) : g_steal_pointer(&system);
}

static void add_defaults(GPtrArray *files, const char *sysconfdir)
{
    g_autofree char *system_path = g_build_filename(sysconfdir, INI_NAME, NULL);
    g_autoptr(TextFile) system = mca_params_file_load(system_path);
    if (!system->missing)
        g_ptr_array_add(files, g_steal_pointer(&system));

    g_autofree char *path = user_path();
    g_autoptr(TextFile) user = path ? mca_params_file_load(path) : NULL;
    /* After su or sudo, $HOME may be someone else's, and closed. That is no file of this user's. */
    if (user && !user->missing && (!user->failure || access(g_getenv("HOME"), X_OK) == 0))
        g_ptr_array_add(files, g_steal_pointer(&user));
}

GPtrArray *ini_search_load(const char *list, const char *sysconfdir)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)mca_params_file_free);
    if (!list) {
        add_defaults(files, sysconfdir);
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
