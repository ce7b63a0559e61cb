/* Reads a list of transports as UCX does, and one of providers as libfabric and Open MPI do. */
#pragma once

#include "base/span.h"

/* Each transport or provider is a bit. */
enum {
    UCX_TCP = 1 << 0,
    UCX_RC_VERBS = 1 << 1,
    UCX_RC_MLX5 = 1 << 2,
    UCX_UD_VERBS = 1 << 3,
    UCX_UD_MLX5 = 1 << 4,
    UCX_DC_MLX5 = 1 << 5,
    UCX_SRD = 1 << 6,
    UCX_GGA = 1 << 7,
    UCX_UGNI = 1 << 8,
    UCX_GPU_IPC = 1 << 9,
    UCX_GPU_COPY = 1 << 10,
    UCX_SHARED_MEMORY = 1 << 11,
    UCX_SELF = 1 << 12,

    UCX_RDMA =
        UCX_RC_VERBS | UCX_RC_MLX5 | UCX_UD_VERBS | UCX_UD_MLX5 | UCX_DC_MLX5 | UCX_SRD | UCX_GGA,
    UCX_NETWORK = UCX_TCP | UCX_RDMA | UCX_UGNI,
    UCX_ALL = (1 << 13) - 1,
};

enum {
    OFI_TCP = 1 << 0,
    OFI_SOCKETS = 1 << 1,
    OFI_NET = 1 << 2,
    OFI_UDP = 1 << 3,
    OFI_SHARED_MEMORY = 1 << 4,

    OFI_OVER_IP = OFI_TCP | OFI_SOCKETS | OFI_NET | OFI_UDP,
    OFI_ALL = (1 << 16) - 1,
    /* No list gives this: it is for telling "tcp;ofi_rxm" from plain tcp. */
    OFI_LAYERED_TCP = 1 << 16,
};

enum transport_list {
    LIST_UCX_TLS,
    LIST_PML_UCX_TLS, /* takes no aliases */
    LIST_FI_PROVIDER,
    LIST_PROVIDER_INCLUDE, /* these two match by prefix */
    LIST_PROVIDER_EXCLUDE,
};

/* Gives the bits that a value lets in. False if it holds a name that we do not know. */
bool transports_read(enum transport_list list, const char *value, guint *allowed);
bool transports_know(enum transport_list list, struct span item);
/* The names that the list takes. They are static, and the caller frees the array. */
GPtrArray *transports_names(enum transport_list list);
