/* Items of the TCP components' interface lists. */
#pragma once

#include "span.h"

/* Open MPI reads whatever does not start with a letter as a network. */
static inline bool is_network(struct span item)
{
    return !span_is_empty(item) && !g_ascii_isalpha(*item.start);
}

/* Reads "10.8.0.0/22". The address is in host order. */
bool network_parse(struct span text, guint32 *address, unsigned *prefix);
