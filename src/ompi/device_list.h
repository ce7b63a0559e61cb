/* Reads a list of interfaces or RDMA devices as Open MPI, its launchers, UCX, NCCL
 * and libfabric do. */
#pragma once

#include "host/hardware.h"

enum list_trait {
    LIST_OF_INTERFACES = 1 << 0,
    LIST_OF_DEVICES = 1 << 1, /* RDMA devices, which may have a port, as in mlx5_0:1 */
    LIST_OF_NETWORKS = 1 << 2,
    LIST_EXCLUDES = 1 << 3,
    LIST_BY_PREFIX = 1 << 4,
    LIST_OF_ONE = 1 << 5,             /* a comma would be part of the name */
    LIST_TAKES_CARET = 1 << 6,        /* a leading '^' makes it exclude */
    LIST_TAKES_EQUALS = 1 << 7,       /* a '=' after that makes it match whole names */
    LIST_TAKES_ALL = 1 << 8,          /* the value "all" stands for every device */
    LIST_TAKES_RANGES = 1 << 9,       /* as in mlx5_[0-3]:1 */
    LIST_NEEDS_EACH = 1 << 10,        /* one name that is missing stops the job */
    LIST_WARNS = 1 << 11,             /* each job prints a warning for an item that is missing */
    LIST_WARNS_OF_NETWORKS = 1 << 12, /* the same for a network only, even an excluded one */
    LIST_TAKES_ANY_ITEM = 1 << 13,  /* also an IPv6 network, and a name that starts with a digit */
    LIST_IGNORES_ALIASES = 1 << 14, /* eth0:1 is eth0 */
    LIST_JOINS_ALIASES = 1 << 15,   /* an item that covers eth0:1 covers all of eth0 */
    LIST_JOINS_ADDRESSES = 1 << 16, /* a network that holds one address of eth0 covers its others */
    LIST_OF_LAUNCHER = 1 << 17,     /* which passes over libvirt's bridges */
    LIST_SERVES_OWN_HOST = 1 << 18, /* as PMIx does, so that the loopback interface is enough */
    LIST_CAN_PICK = 1 << 19,
    LIST_WITHOUT_PORTS = 1 << 20, /* it names whole RDMA devices */
    LIST_WAS_OF_ONE = 1 << 21,    /* in older releases of its reader */
};

#define UCX_DEVICES "env.UCX_NET_DEVICES"
#define NCCL_DEVICES "env.NCCL_IB_HCA"
#define TCP_INCLUDE_LIST "btl_tcp_if_include"
#define TCP_EXCLUDE_LIST "btl_tcp_if_exclude"

/* Open MPI 4's lists. From 5.0 on these are other names of PRRTE's. */
#define ORTE_INCLUDE_LIST "oob_tcp_if_include"
#define ORTE_EXCLUDE_LIST "oob_tcp_if_exclude"

struct device_list {
    const char *name;   /* of the parameter */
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

/* `name` is a result of parameter_name(), or "env.NAME". Both give false if that is
 * no such list. */
bool is_device_list(const char *name);
bool device_list_open(struct device_list *list, const char *name, struct span value);
/* The traits of the list that a key sets in any release, if `pick` can write it; else 0. */
unsigned pickable_traits(const char *key);
/* The names of those lists, with commas. The caller frees the text. */
char *pickable_keys(void);

/* Passes over empty items, and the blanks around an item. */
bool device_list_next(struct device_list *list, struct device_item *item);

/* Appends each valid network of the list to the array of struct ip_network. */
void device_list_add_networks(struct device_list list, GArray *networks);

/* False for an interface, and for a name that could be either. */
bool device_item_is_rdma(const struct device_list *list, const struct device_item *item);

/* A port that the item names, and an active one if there is such; or NULL. */
const struct device *device_item_find_port(const struct device_list *list,
                                           const struct device_item *item,
                                           const Hardware *hardware);
/* Whether the port is active, and the list lets it in. */
bool device_list_takes_port(struct device_list list, const struct device *port);

/* Whether the host has what a valid item names, in a state in which the list's reader sees it. */
enum answer device_item_is_on(const struct device_list *list, const struct device_item *item,
                              const Hardware *hardware);

/* The interfaces (struct device) without a carrier that the item takes in. They keep their
 * addresses, so the list's reader uses them, and its peers wait for ever. The caller frees it. */
GPtrArray *device_item_list_unplugged(const struct device_list *list,
                                      const struct device_item *item, const Hardware *hardware);

/* Whether a valid item means any of these names. */
bool device_item_names_any(const struct device_list *list, const struct device_item *item,
                           const GPtrArray *names);

/* Whether the list by itself lets in this address, or the interface of that name. */
bool device_list_admits(struct device_list list, const struct host_address *address);

/* Whether the list's reader ends up using that one of the host's addresses. */
bool device_list_keeps(struct device_list list, const Hardware *hardware,
                       const struct host_address *address);

/* Whether any is left that serves a job on this host alone, or one that spans hosts. */
bool device_list_keeps_one(struct device_list list, const Hardware *hardware, bool spans_hosts);

/* An index of a list's names, for many look-ups. */
typedef struct {
    struct device_list list;
    GPtrArray *names;     /* as they are written */
    GHashTable *items;    /* a name, with its port and without -> struct device_item */
    bool has_other_items; /* networks, or faults */
} DeviceIndex;

/* Borrows the list's text. */
DeviceIndex *device_index_new(struct device_list list);
void device_index_free(DeviceIndex *index);

/* An item that means this name, or NULL. */
const struct device_item *device_index_find(const DeviceIndex *index, const char *name);
