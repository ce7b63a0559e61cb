/* This host's interfaces and routes, as Open MPI's TCP BTL will find them. */
#pragma once

#include "survey.h"

/* Returns each interface (struct interface) but loopback, without port or tokens. Dies on trouble.
 */
GArray *interfaces_of_this_host(void);

/* Why packets from the interface's address to another would not leave through it, if so. */
enum fault interface_route_fault(const struct interface *interface, guint32 destination);
