/* Goes once lint.c calls transports.h. */
#pragma once

#include "transports.h"

struct reachability;

static inline struct reachability *reachability_new(Lint *lint)
{
    struct target without_interfaces = *lint->target;
    const struct target *target = lint->target;
    without_interfaces.interfaces = NULL;
    lint->target = &without_interfaces;
    struct transports *transports = transports_new(lint);
    lint->target = target;
    for (guint i = 0; i < lint->document->assignments->len; i++)
        transports_check_line(transports, lint->document->assignments->pdata[i]);
    return (struct reachability *)transports;
}

#define check_interfaces(lint, view, group) ((void)0)
#define check_merged(lint, view, group) ((void)0)
#define reachability_see(it, lint, view, group) transports_see((void *)(it), view, group)
#define reachability_finish(it, lint) transports_finish((void *)(it))
