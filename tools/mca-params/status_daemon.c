/* The lines at which the PMIx plug-in would stop this host's daemon. */
#include "setups.h"
#include "sources/launcher_interfaces.h"
#include "sources/launcher_lines.h"
#include "sources/launcher_ports.h"
#include "status.h"

#include <net/if.h>
#include <sys/stat.h>

/* Root can write anywhere, so this goes by the mode. An install of one user's needs only theirs. */
static bool serves_all_users(const char *path, const char *sysconfdir)
{
    struct stat folder;
    struct stat install;
    if (stat(path, &folder) != 0 || !S_ISDIR(folder.st_mode))
        return false;
    return (folder.st_mode & (S_IWGRP | S_IWOTH)) ||
           (folder.st_uid != 0 && stat(sysconfdir, &install) == 0 &&
            install.st_uid == folder.st_uid);
}

/* The first job makes a missing folder, but for its own user alone. */
static void check_folder(struct status *status, const struct setting *line)
{
    g_autofree char *site = g_strconcat(site_setup()->ini_sysconfdir, "/", NULL);
    if (!is_from_ini(line) || *line->value != '/' || !g_str_has_prefix(line->file, site) ||
        serves_all_users(line->value, site))
        return;
    g_autofree char *fault =
        describe_line(line, "is no folder that all users' daemons can write to");
    status_add_problem(status, PROBLEM_BAD_FILE, "%s", fault);
}

void check_daemon(struct status *status, const Outcome *outcome)
{
    g_autofree char *fault =
        launcher_interfaces_fault(outcome, hardware_fetch_all(this_host(NULL).hardware), true);
    fault = fault ? fault : launcher_ports_fault(outcome);
    if (fault)
        status_add_problem(status, PROBLEM_BAD_FILE, DAEMONS_STOP_AT "%s", fault);
    check_folder(status, outcome_winner(outcome, "prte_tmpdir_base"));
    check_folder(status, outcome_winner(outcome, "prte_remote_tmpdir_base"));
}
