/* Which of this machine's interfaces the launcher's include list or exclude list leaves. */
#pragma once

#include "ip_network.h"
#include "model/levels.h"

struct interface_choice {
    const char *list;
    bool is_include;
};

/* Judges one address of an interface. The last argument is the struct interface_choice. */
bool interface_is_chosen(const char *interface, const struct ip_network *address,
                         const void *choice);

/*
 * Names the INI line that leaves a launcher or a daemon no interface, or gives NULL. The text is
 * safe to print, and the caller frees it.
 */
char *launcher_interfaces_fault(const Outcome *outcome, bool is_daemon);
