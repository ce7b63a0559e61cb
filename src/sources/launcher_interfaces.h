/* Which of a host's interfaces the launcher's include list or exclude list leaves. */
#pragma once

#include "ip_network.h"
#include "model/levels.h"

/* One address of an interface that is up. */
struct interface_address {
    const char *interface;
    struct ip_network address;
    bool is_loopback;
};

struct interface_choice {
    const char *list;
    bool is_include;
    bool needs_exact_name; /* else "eth0:1" stands for eth0, though the host has no such alias */
};

bool interface_is_chosen(const struct interface_address *address,
                         const struct interface_choice *choice);

/*
 * Names the INI line that leaves a launcher or a daemon none of these addresses, or gives NULL.
 * The text is safe to print, and the caller frees it.
 */
char *launcher_interfaces_fault(const Outcome *outcome, const GArray *addresses, bool is_daemon);
