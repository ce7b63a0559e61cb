#include "ini_search.h"

#include "file.h"
#include "folder.h"

#include <unistd.h>

/* Only $HOME, as in Open MPI: the user database may be on the network. */
static char *user_folder(const struct ompi_build *build)
{
    const char *home = g_getenv("HOME");
    return build->reads_home && home && *home ? g_build_filename(home, ".openmpi", NULL) : NULL;
}

char *ini_search_default_list(const Setup *setup)
{
    g_autofree char *folder = user_folder(&setup->build);
    g_autofree char *system = g_build_filename(setup->ini_sysconfdir, INI_NAME, NULL);
    return folder ? g_strconcat(folder, "/" INI_NAME ",", system, NULL) : g_steal_pointer(&system);
}

static void add_defaults(GPtrArray *files, const Setup *setup)
{
    file_list_add_default(files, setup->ini_sysconfdir);
    g_autofree char *folder = user_folder(&setup->build);
    if (!folder)
        return;
    guint system_count = files->len;
    file_list_add_default(files, folder);
    /* After su or sudo, $HOME or its .openmpi may be someone else's, and closed to this user. */
    if (files->len > system_count && ((File *)files->pdata[system_count])->failure &&
        eaccess(folder, X_OK) != 0)
        g_ptr_array_set_size(files, (int)system_count);
}

/* The leftmost entry wins, so it comes last. */
static void add_listed(GPtrArray *files, const char *list)
{
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    for (guint i = g_strv_length(entries); i-- > 0;) {
        g_autofree char *path = span_dup(span_trim(span_of(entries[i])));
        if (*path)
            file_list_add_path(files, path);
    }
}

GPtrArray *ini_search_load(const Setup *setup)
{
    const char *list = setup->ini_files;
    GPtrArray *files = file_list_new();
    if (!list)
        add_defaults(files, setup);
    else if (strcmp(list, "none") != 0)
        add_listed(files, list);
    return files;
}
