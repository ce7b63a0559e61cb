/* The text of --interfaces, read into what was seen on each host. */
#pragma once

#include "host_set.h"
#include "ip_network.h"

enum sighting_kind {
    SAW_INTERFACE,
    SAW_DEVICE,
    SAW_INTERFACE_OR_DEVICE,
    SAW_NO_DEVICES,
    SAW_ADDRESS,
};

/* A host's sightings are chained, since hosts answer in any order. */
struct sighting {
    guint previous; /* index + 1, or 0 */
    guint name;
    guint label;
    guint8 kind;
    struct ip_network address;
};

struct listing {
    HostSet *hosts;
    GArray *latest; /* for each host, its latest sighting's index + 1 */
    GArray *sightings;
    GPtrArray *names;
    char *passed_over; /* a remark on the lines that are no listing, or NULL */
};

/* Both return NULL and set the error on a fault. */
struct listing *listing_parse(const File *file, GError **error);
/* Reads piece by piece, since the addresses of 100,000 hosts are more than a File holds. */
struct listing *listing_load(const char *path, GError **error);
void listing_free(struct listing *listing);

/* Takes a value of `latest` or `previous`, and returns NULL at the end of the chain. */
static inline const struct sighting *listing_follow(const struct listing *listing, guint next)
{
    return next ? &g_array_index(listing->sightings, struct sighting, next - 1) : NULL;
}

static inline const struct sighting *listing_latest(const struct listing *listing, guint host)
{
    return listing_follow(listing, g_array_index(listing->latest, guint, host));
}
