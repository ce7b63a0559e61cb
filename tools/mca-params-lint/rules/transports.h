/* The checks of interfaces, networks, UCX, NCCL and libfabric, as the linter calls them. */
#pragma once

#include "context.h"

/*
 * Call this before taking the hosts' tags: it keeps hosts apart that a network in an interface
 * list tells apart.
 */
struct transports *transports_new(Lint *lint);
/* For every line. False if the value is a leftover, which other checks should pass over. */
bool transports_check_line(struct transports *transports, const Assignment *assignment);
/* For every group, in order. */
void transports_see(struct transports *transports, const GroupView *view, guint group);
/* Reports what holds across groups, and frees them. */
void transports_finish(struct transports *transports);
