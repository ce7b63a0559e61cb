/* PMIx's list of this host's network interfaces, from which PRRTE chooses. */
#pragma once

#include "libpmix.h"
#include "ompi/device_list.h"

/* True if an interface's name is where we expect it. The layout of lists must have been checked. */
bool interface_list_is_understood(const struct libpmix *pmix);

/* The addresses, in PMIx's order. They borrow their names, and the caller frees the rest. */
Hardware *interface_list_read(const struct libpmix *pmix);

/* Takes out the addresses that are not chosen. The result is for interface_list_restore(). */
GSList *interface_list_hide(const struct libpmix *pmix, struct device_list choice);
/* Puts them back where they were, and frees the list. */
void interface_list_restore(const struct libpmix *pmix, GSList *hidden);
