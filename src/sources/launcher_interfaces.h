/* Which of this machine's interfaces PRRTE's include list or exclude list leaves. */
#pragma once

#include "model/levels.h"

#include <ifaddrs.h>

/* One value of either list, with this machine's addresses. */
struct interface_choice {
    const char *list;
    bool is_include;
    struct ifaddrs *addresses;
};

/* Borrows the list. */
struct interface_choice interface_choice_of(const char *list, bool is_include);
void interface_choice_clear(struct interface_choice *choice);
/* The second argument is the struct interface_choice. */
bool interface_is_chosen(const char *interface, const void *choice);

/*
 * Names the INI line that leaves a launcher or a daemon no interface, or gives NULL. The text is
 * safe to print, and the caller frees it.
 */
char *launcher_interfaces_fault(const Outcome *outcome, bool is_daemon);
