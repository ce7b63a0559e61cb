/* What the linter knows of UCX, NCCL and libfabric. */
#pragma once

#include "registry.h"

/* How UCX reads a list of transports, and libfabric and Open MPI one of providers. */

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

enum choice_list {
    LIST_UCX_TLS,
    LIST_PML_UCX_TLS, /* takes no aliases */
    LIST_FI_PROVIDER,
    LIST_PROVIDER_INCLUDE, /* these two match by prefix */
    LIST_PROVIDER_EXCLUDE,
};

/* Gives the bits that a value lets in. False if it holds a name that we do not know. */
bool choices_read(enum choice_list list, const char *value, guint *allowed);
bool choices_know(enum choice_list list, struct span item);
/* The names that the list takes. They are static, and the caller frees the array. */
GPtrArray *choices_names(enum choice_list list);

/* The names of the variables that UCX, NCCL and libfabric read. */

/*
 * Takes them from a saved registry that has the output of ucx_info and fi_info, or else asks those
 * programs, each at most once. The registry may be NULL.
 */
struct known_variables *known_variables_new(const struct registry *registry);
void known_variables_free(struct known_variables *known);

/*
 * The real name that this one is a typo for, or NULL. These libraries gain names with each release,
 * so a name that is merely unknown is no typo.
 */
const char *known_variables_correct(struct known_variables *known, const char *name);

/* How the library describes the values that the variable takes, or NULL. */
const char *known_variables_syntax(struct known_variables *known, const char *name);
/* NULL if the library does not tell. */
const char *known_variables_default(struct known_variables *known, const char *name);
/* NULL unless it is sure to be the target's. */
const char *known_variables_ucx_version(struct known_variables *known);
/* The programs, such as "ucx_info", that were needed and are not there; or NULL. The caller frees
 * it. */
char *known_variables_missing_programs(const struct known_variables *known);

/* NCCL has no such program. Pairs, up to a NULL: the start of some names, then their ends. */
extern const char *const nccl_names[];
bool nccl_takes_number(const char *name);

/* A regular expression for the values of that syntax, or NULL for any. The caller frees it. */
char *pattern_of_syntax(const char *syntax);
