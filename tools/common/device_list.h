/* The values that name interfaces or RDMA devices: Open MPI's, UCX's, NCCL's and libfabric's. */
#pragma once

#include "ip_network.h"

enum list_trait {
    LIST_OF_INTERFACES = 1 << 0,
    LIST_OF_DEVICES = 1 << 1, /* RDMA devices, which may have a port, as in mlx5_0:1 */
    LIST_OF_NETWORKS = 1 << 2,
    LIST_EXCLUDES = 1 << 3,
    LIST_BY_PREFIX = 1 << 4,
    LIST_OF_ONE = 1 << 5,       /* a comma would be part of the name */
    LIST_TAKES_CARET = 1 << 6,  /* a leading '^' makes it exclude */
    LIST_TAKES_EQUALS = 1 << 7, /* a '=' after that makes it match whole names */
    LIST_TAKES_ALL = 1 << 8,    /* the value "all" stands for every device */
    LIST_TAKES_RANGES = 1 << 9, /* as in mlx5_[0-3]:1 */
    LIST_NEEDS_EACH = 1 << 10,  /* one name that is missing stops the job */
    LIST_WARNS = 1 << 11,       /* each job prints a warning for an item that is missing */
};

struct device_list {
    const char *reader; /* such as "UCX" */
    unsigned traits;    /* with what the value's leading marks change */
    struct span rest;   /* the items that are still to come */
};

struct device_item {
    struct span text;
    struct span name; /* without the port */
    bool is_network;  /* or meant for one */
    bool is_valid;
    struct ip_network network;
};

/* Takes a parameter's one name, or "env.NAME". False if that is no such list. */
bool is_device_list(const char *name);
bool device_list_open(struct device_list *list, const char *name, struct span value);
/* Passes over empty items, and the blanks around an item. */
bool device_list_next(struct device_list *list, struct device_item *item);

/* Whether an item that is no network means the interface or device of that name. */
bool device_item_names(const struct device_list *list, const struct device_item *item,
                       const char *name);
/* False for an interface, and for a name that could be either. */
bool device_item_is_rdma(const struct device_list *list, const struct device_item *item);
