/* Each host's interfaces, from the "host: name" lines of `clush -a ls /sys/class/net`. */
#pragma once

#include "host_set.h"

/* Hosts with the same interfaces share a set. A set is known by a tag; 0 means no data. */
struct interfaces {
    HostSet *hosts;
    GArray *tags;    /* for each of those hosts */
    GPtrArray *sets; /* for each tag, a GPtrArray of names, sorted */
    GStringChunk *names;
};

struct interfaces *interfaces_parse(const File *file, GError **error);
void interfaces_free(struct interfaces *interfaces);

/* A tag for each host. A name with a domain and one without are taken for the same host. */
GArray *interfaces_tags(const struct interfaces *interfaces, const HostSet *hosts);
