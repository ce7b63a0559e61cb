/* Finds each host's flat file in a folder. */
#pragma once

#include "host_set.h"

/*
 * Adds the hosts, sorted, and returns their paths in the same order. With a choice of hosts, takes
 * only those. Names on standard error what it passes over, and dies on what is ambiguous.
 */
GPtrArray *import_scan(const char *folder, const HostSet *chosen, HostSet *hosts);
