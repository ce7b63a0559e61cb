/* Reads the text of --interfaces into what was seen on each host. */
#pragma once

#include "base/ip_network.h"
#include "host_set.h"

enum listing_entry_kind {
    ENTRY_INTERFACE,
    ENTRY_DEVICE,
    ENTRY_INTERFACE_OR_DEVICE,
    ENTRY_NO_DEVICES,
    ENTRY_ADDRESS,
    ENTRY_FACTS, /* its name is an index into the listing's facts */
};

/* A host's entries are chained, since hosts answer in any order. */
struct listing_entry {
    guint previous; /* index + 1, or 0 */
    guint name;
    guint label;
    guint8 kind;
    struct ip_network address;
};

struct listing {
    HostSet *hosts;
    GArray *latest; /* for each host, its latest entry's index + 1 */
    GArray *entries;
    GPtrArray *names;
    GPtrArray *facts;  /* each different result of facts_reduce() */
    char *passed_over; /* a remark on the lines that are no listing, or NULL */
};

/* Both return NULL and set the error on a fault. */
struct listing *listing_parse(const File *file, GError **error);
/* Reads piece by piece, since the addresses of 100,000 hosts are more than a File holds. */
struct listing *listing_load(const char *path, GError **error);
void listing_free(struct listing *listing);

/* Takes a value of `latest` or `previous`, and returns NULL at the end of the chain. */
static inline const struct listing_entry *listing_follow(const struct listing *listing, guint next)
{
    return next ? &g_array_index(listing->entries, struct listing_entry, next - 1) : NULL;
}

static inline const struct listing_entry *listing_latest(const struct listing *listing, guint host)
{
    return listing_follow(listing, g_array_index(listing->latest, guint, host));
}
