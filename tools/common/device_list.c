#include "device_list.h"

#include "interfaces_names.h"
#include "param_value.h"

enum {
    TCP_LIST = LIST_OF_INTERFACES | LIST_OF_NETWORKS,
    NCCL_LIST = LIST_BY_PREFIX | LIST_TAKES_CARET | LIST_TAKES_EQUALS,
    ONE_INTERFACE = LIST_OF_INTERFACES | LIST_OF_ONE,
};

static const struct syntax {
    const char *name;
    const char *reader;
    unsigned traits;
} syntaxes[] = {
    {"btl_tcp_if_include", "Open MPI", TCP_LIST | LIST_NEEDS_EACH | LIST_WARNS},
    {"btl_tcp_if_exclude", "Open MPI", TCP_LIST | LIST_EXCLUDES | LIST_BY_PREFIX},
    {"btl_openib_if_include", "Open MPI", LIST_OF_DEVICES | LIST_WARNS},
    {"btl_openib_if_exclude", "Open MPI", LIST_OF_DEVICES | LIST_EXCLUDES},
    {"oob_tcp_if_include", "Open MPI", TCP_LIST},
    {"oob_tcp_if_exclude", "Open MPI", TCP_LIST | LIST_EXCLUDES},
    {"prte_if_include", "PRRTE", TCP_LIST},
    {"prte_if_exclude", "PRRTE", TCP_LIST | LIST_EXCLUDES},
    {"ptl_base_if_include", "PMIx", TCP_LIST},
    {"ptl_base_if_exclude", "PMIx", TCP_LIST | LIST_EXCLUDES},
    {"env.UCX_NET_DEVICES", "UCX",
     LIST_OF_INTERFACES | LIST_OF_DEVICES | LIST_TAKES_CARET | LIST_TAKES_ALL | LIST_TAKES_RANGES |
         LIST_WARNS},
    {"env.NCCL_SOCKET_IFNAME", "NCCL", LIST_OF_INTERFACES | NCCL_LIST},
    {"env.NCCL_IB_HCA", "NCCL", LIST_OF_DEVICES | NCCL_LIST},
    {"env.FI_TCP_IFACE", "libfabric", ONE_INTERFACE},
    {"env.FI_NET_IFACE", "libfabric", ONE_INTERFACE},
    {"env.FI_UDP_IFACE", "libfabric", ONE_INTERFACE},
    {"env.FI_SOCKETS_IFACE", "libfabric", ONE_INTERFACE},
    {"env.FI_VERBS_IFACE", "libfabric", ONE_INTERFACE | LIST_BY_PREFIX},
    {"env.FI_VERBS_DEVICE_NAME", "libfabric", LIST_OF_DEVICES | LIST_OF_ONE | LIST_BY_PREFIX},
    {"env.FI_EFA_IFACE", "libfabric", LIST_OF_DEVICES | LIST_TAKES_ALL},
};

static const struct syntax *find_syntax(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++) {
        if (strcmp(name, syntaxes[i].name) == 0)
            return &syntaxes[i];
    }
    return NULL;
}

bool is_device_list(const char *name)
{
    return find_syntax(name) != NULL;
}

bool device_list_open(struct device_list *list, const char *name, struct span value)
{
    const struct syntax *syntax = find_syntax(name);
    if (!syntax)
        return false;
    unsigned traits = syntax->traits;
    value = span_trim(value);
    /* To take all devices is to exclude none. */
    if ((traits & LIST_TAKES_ALL) && span_equals(value, "all")) {
        traits |= LIST_EXCLUDES;
        value.start = value.end;
    }
    if ((traits & LIST_TAKES_CARET) && span_skip_nocase(&value, "^"))
        traits |= LIST_EXCLUDES;
    if ((traits & LIST_TAKES_EQUALS) && span_skip_nocase(&value, "="))
        traits &= ~(unsigned)LIST_BY_PREFIX;
    *list = (struct device_list){syntax->reader, traits, value};
    return true;
}

static bool is_name_with_range(struct span name)
{
    const char *open = span_find(name, '[');
    const char *close = span_find(name, ']');
    return open && close > open && is_interface_name((struct span){name.start, open});
}

static void read_item(unsigned traits, struct device_item *item)
{
    struct span text = item->text;
    const char *colon = span_find(text, ':');
    bool has_ports = traits & (LIST_OF_DEVICES | LIST_TAKES_EQUALS);
    item->name = (struct span){text.start, colon && has_ports ? colon : text.end};
    /* Open MPI reads whatever does not start with a letter as a network. */
    item->is_network = span_find(text, '/') ||
                       ((traits & LIST_OF_NETWORKS) ? !g_ascii_isalpha(*text.start)
                                                    : ip_address_parse(text, &item->network));
    if (item->is_network)
        item->is_valid = (traits & LIST_OF_NETWORKS) && ip_network_parse(text, &item->network) &&
                         !item->network.is_ipv6;
    else
        item->is_valid =
            is_interface_name(text) || ((traits & LIST_TAKES_RANGES) && is_name_with_range(text));
}

bool device_list_next(struct device_list *list, struct device_item *item)
{
    *item = (struct device_item){0};
    char separator = (list->traits & LIST_OF_ONE) ? '\0' : ',';
    while (span_split(&list->rest, separator, &item->text)) {
        if (!span_is_empty(item->text)) {
            read_item(list->traits, item);
            return true;
        }
    }
    return false;
}

bool device_item_names(const struct device_list *list, const struct device_item *item,
                       const char *name)
{
    const char *range = span_find(item->name, '[');
    /* Only an RDMA device has ports: to UCX, eth0:1 is not eth0. */
    bool is_whole = (list->traits & LIST_OF_INTERFACES) && (list->traits & LIST_OF_DEVICES) &&
                    is_usual_interface(item->name);
    struct span wanted = is_whole ? item->text : item->name;
    wanted.end = range ? range : wanted.end;
    return strncmp(name, wanted.start, span_length(wanted)) == 0 &&
           (range || (list->traits & LIST_BY_PREFIX) || !name[span_length(wanted)]);
}

bool device_item_is_rdma(const struct device_list *list, const struct device_item *item)
{
    if (!(list->traits & LIST_OF_INTERFACES) || !(list->traits & LIST_OF_DEVICES))
        return list->traits & LIST_OF_DEVICES;
    return name_kind_of(item->name) == NAME_OF_DEVICE ||
           (item->name.end != item->text.end && !is_usual_interface(item->name));
}
