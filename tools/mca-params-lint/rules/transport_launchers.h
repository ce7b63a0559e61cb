/* What the settings of mpirun, its daemons and PMIx leave of a group's addresses. */
#pragma once

#include "sources/launcher_interfaces.h"
#include "transport_group.h"

/* The list by which the launchers of different hosts find each other. */
struct launcher_choice {
    const struct launcher_list *list; /* NULL if none is set, and so is the setting */
    const struct setting *setting;
};

struct launcher_choice launcher_choice_of(const struct group_check *check);

/*
 * A struct interface_address for each of the hardware's addresses, in their order, and then one for
 * loopback, which a listing may leave out. It borrows the names, and the caller frees it.
 */
GArray *launcher_addresses(const struct hardware *hardware);

/* Reports a line that disables a family of addresses which the launcher or PMIx needs. */
void check_address_families(const struct group_check *check);
