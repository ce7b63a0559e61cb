#include "access.h"

#include "base/file.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_above(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && (length == 1 || !path[length] || path[length] == '/');
}

static bool is_closed(const char *path)
{
    /* Ranks list the folder of drop-ins, and only pass through the others. */
    g_autofree char *name = g_path_get_basename(path);
    mode_t needed = strcmp(name, DROP_IN_FOLDER_NAME) == 0 ? S_IXOTH | S_IROTH : S_IXOTH;
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode) && (found.st_mode & needed) != needed;
}

static void add_closed(GPtrArray *closed, const char *path, const char *install, GHashTable *seen)
{
    g_autofree char *real = is_closed(path) ? realpath(path, NULL) : NULL;
    if (real && !is_above(real, install) && g_hash_table_add(seen, g_strdup(real)))
        g_ptr_array_add(closed, g_steal_pointer(&real));
}

static void walk_up(GPtrArray *closed, const char *path, const char *install, GHashTable *seen)
{
    g_autofree char *step = g_strdup(path);
    for (char *end = step + strlen(step); end && end > step; end = strrchr(step, '/')) {
        *end = '\0';
        add_closed(closed, step, install, seen);
    }
}

GPtrArray *folders_closed_to_others(const char *path, const char *install, GHashTable *seen)
{
    GPtrArray *closed = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *target = realpath(path, NULL);
    walk_up(closed, path, install, seen);
    if (target)
        walk_up(closed, target, install, seen);
    return closed;
}
