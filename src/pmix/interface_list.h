/* PMIx's list of this host's network interfaces, from which PRRTE chooses. */
#pragma once

#include "libpmix.h"
#include "sources/launcher_interfaces.h"

/* True if an interface's name is where we expect it. The layout of lists must have been checked. */
bool interface_list_is_understood(const struct libpmix *pmix);

/* An array of struct interface_address, which borrow their names. */
GArray *interface_list_read(const struct libpmix *pmix);

/* Takes out the addresses that are not chosen. The result is for interface_list_restore(). */
GSList *interface_list_hide(const struct libpmix *pmix, const struct interface_choice *choice);
/* Puts them back where they were, and frees the list. */
void interface_list_restore(const struct libpmix *pmix, GSList *hidden);
