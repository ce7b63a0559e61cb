/* Root can read everything, so this goes by the modes. */
#include "setups.h"
#include "status.h"

#include <stdlib.h>
#include <sys/stat.h>

/* Whoever can use this Open MPI at all can pass the folders above it, be it a group or one user. */
static bool leads_to_open_mpi(const char *folder)
{
    const char *program = this_install()->ompi_info;
    g_autofree char *real_program = program ? realpath(program, NULL) : NULL;
    g_autofree char *real_folder = realpath(folder, NULL);
    return real_program && real_folder && g_str_has_prefix(real_program, real_folder) &&
           real_program[strlen(real_folder)] == '/';
}

static void check_mode(struct status *status, const char *path, bool is_on_the_way)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return;
    mode_t needed = (is_on_the_way ? 0 : S_IROTH) | (S_ISDIR(found.st_mode) ? S_IXOTH : 0);
    if ((found.st_mode & needed) != needed && !leads_to_open_mpi(path))
        status_add_problem(status, PROBLEM_UNREADABLE, "other users cannot %s %s (mode %04o)",
                           S_ISDIR(found.st_mode) && !(found.st_mode & S_IXOTH) ? "enter" : "read",
                           path, found.st_mode & ALLPERMS);
}

static void check_way(struct status *status, const char *path)
{
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        g_autofree char *folder = g_strndup(path, (size_t)(slash - path));
        check_mode(status, folder, true);
    }
}

void check_access(struct status *status, const char *path)
{
    g_autofree char *target = realpath(path, NULL);
    check_way(status, path);
    if (target)
        check_way(status, target);
    check_mode(status, path, false);
}
