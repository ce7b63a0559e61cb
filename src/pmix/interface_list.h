/* PMIx's list of this host's network interfaces, from which PRRTE chooses. */
#pragma once

#include "ip_network.h"
#include "libpmix.h"

/* True if an interface's name is where we expect it. The layout of lists must have been checked. */
bool interface_list_is_understood(const struct libpmix *pmix);

typedef bool InterfaceFilter(const char *name, const struct ip_network *address, const void *data);

/* Takes out the addresses that are not wanted. The result is for interface_list_restore(). */
GSList *interface_list_hide(const struct libpmix *pmix, InterfaceFilter *is_wanted,
                            const void *data);
/* Puts them back where they were, and frees the list. */
void interface_list_restore(const struct libpmix *pmix, GSList *hidden);
