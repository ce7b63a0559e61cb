/* The lines at which the PMIx plug-in would stop this host's daemon. */
#include "ompi/names.h"
#include "setups.h"
#include "sources/launcher_interfaces.h"
#include "sources/launcher_lines.h"
#include "sources/launcher_ports.h"
#include "status.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <sys/stat.h>

static GArray *addresses_among(const struct ifaddrs *entries)
{
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(struct interface_address));
    for (const struct ifaddrs *each = entries; each; each = each->ifa_next) {
        struct interface_address found = {each->ifa_name,
                                          .is_loopback = each->ifa_flags & IFF_LOOPBACK};
        if ((each->ifa_flags & IFF_UP) && ip_address_of_socket(each->ifa_addr, &found.address))
            g_array_append_val(addresses, found);
    }
    return addresses;
}

static char *interfaces_fault(const Outcome *outcome)
{
    /* If the system does not tell, no interface is known to be up. */
    struct ifaddrs *entries = NULL;
    getifaddrs(&entries);
    g_autoptr(GArray) addresses = addresses_among(entries);
    char *fault = launcher_interfaces_fault(outcome, addresses, true);
    freeifaddrs(entries);
    return fault;
}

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
    g_autofree char *fault = interfaces_fault(outcome);
    fault = fault ? fault : launcher_ports_fault(outcome);
    if (fault)
        status_add_problem(status, PROBLEM_BAD_FILE, DAEMONS_STOP_AT "%s", fault);
    check_folder(status, outcome_winner(outcome, "prte_tmpdir_base"));
    check_folder(status, outcome_winner(outcome, "prte_remote_tmpdir_base"));
}
