/* The lines at which the PMIx plug-in would stop this host's daemon. */
#include "model/launcher_keys.h"
#include "setups.h"
#include "sources/launcher_interfaces.h"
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

/* Root can write anywhere, so this goes by the mode. A job makes a missing folder for its user
 * alone. */
static char *folder_fault(const struct setting *line)
{
    g_autofree char *site = g_strconcat(site_setup()->build.sysconfdir, "/", NULL);
    if (!line || *line->value != '/' || !g_str_has_prefix(line->file, site))
        return NULL;
    struct stat folder;
    if (stat(line->value, &folder) == 0 && S_ISDIR(folder.st_mode) &&
        (folder.st_mode & (S_IWGRP | S_IWOTH)))
        return NULL;
    g_autofree char *place = place_of_assignment(line->assignment);
    return g_strdup_printf("%s: %s = %s is no folder that other users can write to", place,
                           line->key, EXCERPT_STR(line->value));
}

void check_daemon(struct status *status, const Outcome *outcome)
{
    char *faults[] = {interfaces_fault(outcome), launcher_ports_fault(outcome),
                      folder_fault(outcome_winner(outcome, "prte_tmpdir_base")),
                      folder_fault(outcome_winner(outcome, "prte_remote_tmpdir_base"))};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        if (faults[i])
            status_add_problem(status, PROBLEM_BAD_FILE, DAEMONS_STOP_AT "%s", faults[i]);
        g_free(faults[i]);
    }
}
