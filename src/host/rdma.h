/* What a job needs of a host's RDMA ports. */
#pragma once

#include "format/assignment.h"
#include "hardware.h"

#define UCX_GID_INDEX "env.UCX_IB_GID_INDEX"

/* Real jobs register far more than the 8 MiB that systemd allows by default. */
enum {
    MEMLOCK_MIN = 1 << 30
};
#define MEMLOCK_REMEDY "make it unlimited, in limits.conf and for the batch system's daemon"

/* The active ports that a list lets in. The setting may be NULL. The caller frees the array. */
GPtrArray *ports_in_use(const Hardware *hardware, const char *key, const struct setting *setting);

static inline bool is_roce(const struct device *port)
{
    return strcmp(port->link_layer, "ethernet") == 0;
}

/* The GID in that slot, or NULL. */
const struct gid *gid_at(const struct device *port, guint64 index);

/* Two RoCE ports reach each other only through GIDs of one kind. There are four. */
guint gid_kind(const struct gid *gid);
const char *gid_kind_name(guint kind);

/* The first interface of a port that has an IPv4 address, or NULL. */
const struct device *port_interface(const Hardware *hardware, const struct device *port);
