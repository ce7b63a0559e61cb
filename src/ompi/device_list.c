#include "device_list.h"

#include "names.h"
#include "param_value.h"

#include <unistd.h>

enum {
    TCP_LIST = LIST_OF_INTERFACES | LIST_OF_NETWORKS,
    BTL_LIST = TCP_LIST | LIST_JOINS_ADDRESSES,
    ORTE_LIST = TCP_LIST | LIST_OF_LAUNCHER | LIST_JOINS_ALIASES | LIST_WARNS_OF_NETWORKS,
    /* The PMIx plug-in applies these in PRRTE's stead. */
    PRRTE_LIST = TCP_LIST | LIST_OF_LAUNCHER | LIST_IGNORES_ALIASES | LIST_TAKES_ANY_ITEM,
    PMIX_LIST = TCP_LIST | LIST_OF_LAUNCHER | LIST_SERVES_OWN_HOST | LIST_WARNS_OF_NETWORKS,
    NCCL_LIST = LIST_CAN_PICK | LIST_BY_PREFIX | LIST_TAKES_CARET | LIST_TAKES_EQUALS,
    ONE_INTERFACE = LIST_CAN_PICK | LIST_OF_INTERFACES | LIST_OF_ONE,
};

static const struct syntax {
    const char *name;
    const char *reader;
    unsigned traits;
} syntaxes[] = {
    {TCP_INCLUDE_LIST, "Open MPI", LIST_CAN_PICK | BTL_LIST | LIST_NEEDS_EACH | LIST_WARNS},
    {TCP_EXCLUDE_LIST, "Open MPI", BTL_LIST | LIST_EXCLUDES | LIST_BY_PREFIX},
    {"btl_openib_if_include", "Open MPI", LIST_OF_DEVICES | LIST_WARNS},
    {"btl_openib_if_exclude", "Open MPI", LIST_OF_DEVICES | LIST_EXCLUDES},
    {ORTE_INCLUDE_LIST, "Open MPI", LIST_CAN_PICK | ORTE_LIST},
    {ORTE_EXCLUDE_LIST, "Open MPI", ORTE_LIST | LIST_EXCLUDES},
    {PRRTE_INCLUDE_LIST, "PRRTE", LIST_CAN_PICK | PRRTE_LIST},
    {PRRTE_EXCLUDE_LIST, "PRRTE", PRRTE_LIST | LIST_EXCLUDES},
    {PMIX_INCLUDE_LIST, "PMIx", LIST_CAN_PICK | PMIX_LIST},
    {PMIX_EXCLUDE_LIST, "PMIx", PMIX_LIST | LIST_EXCLUDES | LIST_IGNORES_ALIASES},
    {UCX_DEVICES, "UCX",
     LIST_OF_INTERFACES | LIST_OF_DEVICES | LIST_TAKES_CARET | LIST_TAKES_ALL | LIST_TAKES_RANGES |
         LIST_WARNS | LIST_CAN_PICK},
    {"env.NCCL_SOCKET_IFNAME", "NCCL", LIST_OF_INTERFACES | NCCL_LIST},
    {NCCL_DEVICES, "NCCL", LIST_OF_DEVICES | NCCL_LIST},
    {"env.FI_TCP_IFACE", "libfabric", ONE_INTERFACE},
    {"env.FI_NET_IFACE", "libfabric", ONE_INTERFACE},
    {"env.FI_UDP_IFACE", "libfabric", ONE_INTERFACE},
    {"env.FI_SOCKETS_IFACE", "libfabric", ONE_INTERFACE},
    {"env.FI_VERBS_IFACE", "libfabric",
     LIST_CAN_PICK | LIST_OF_INTERFACES | LIST_WAS_OF_ONE | LIST_BY_PREFIX},
    {"env.FI_VERBS_DEVICE_NAME", "libfabric", LIST_OF_DEVICES | LIST_OF_ONE | LIST_BY_PREFIX},
    {"env.FI_EFA_IFACE", "libfabric",
     LIST_CAN_PICK | LIST_OF_DEVICES | LIST_WITHOUT_PORTS | LIST_TAKES_ALL},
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

unsigned pickable_traits(const char *key)
{
    /* ORTE's list is the stricter one of the two that its name stands for. */
    g_autofree char *old_name = parameter_name(key, releases_with(TRAIT_HAS_ORTE));
    const struct syntax *syntax = find_syntax(old_name);
    syntax = syntax ? syntax : find_syntax(launcher_parameter_name(key));
    return syntax && (syntax->traits & LIST_CAN_PICK) ? syntax->traits : 0;
}

char *pickable_keys(void)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++) {
        if (syntaxes[i].traits & LIST_CAN_PICK)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", syntaxes[i].name);
    }
    return g_string_free(names, FALSE);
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
    *list = (struct device_list){syntax->name, syntax->reader, traits, value};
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
    bool ends_at_colon = traits & (LIST_OF_DEVICES | LIST_TAKES_EQUALS | LIST_IGNORES_ALIASES);
    item->name = (struct span){text.start, colon && ends_at_colon ? colon : text.end};
    /* Open MPI reads whatever does not start with a letter as a network. */
    bool needs_letter = (traits & LIST_OF_NETWORKS) && !(traits & LIST_TAKES_ANY_ITEM);
    bool is_all_numbers = span_is_made_of(text, "0123456789.*");
    item->is_network = span_find(text, '/') || ip_address_parse(text, &item->network) ||
                       (needs_letter ? !g_ascii_isalpha(*text.start)
                                     : (traits & LIST_OF_NETWORKS) && is_all_numbers);
    if (item->is_network)
        item->is_valid = (traits & LIST_OF_NETWORKS) && ip_network_parse(text, &item->network) &&
                         (!item->network.is_ipv6 || (traits & LIST_TAKES_ANY_ITEM));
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

void device_list_add_networks(struct device_list list, GArray *networks)
{
    for (struct device_item item; device_list_next(&list, &item);) {
        if (item.is_network && item.is_valid)
            g_array_append_val(networks, item.network);
    }
}

/* Whether an item that is no network means the interface or device of that name. */
static bool device_item_names(const struct device_list *list, const struct device_item *item,
                              const char *name)
{
    const char *range = span_find(item->name, '[');
    /* Only an RDMA device has ports: to UCX, eth0:1 is not eth0. */
    bool is_whole = (list->traits & LIST_OF_INTERFACES) && (list->traits & LIST_OF_DEVICES) &&
                    is_usual_interface(item->name);
    bool is_port = !(list->traits & LIST_OF_INTERFACES) && strchr(name, ':');
    struct span wanted = is_whole || is_port ? item->text : item->name;
    wanted.end = range ? range : wanted.end;
    if (strncmp(name, wanted.start, span_length(wanted)) != 0)
        return false;
    char next = name[span_length(wanted)];
    return !next || range || (list->traits & LIST_BY_PREFIX) ||
           (next == ':' && (is_port || (list->traits & LIST_IGNORES_ALIASES)));
}

bool device_item_is_rdma(const struct device_list *list, const struct device_item *item)
{
    if (!(list->traits & LIST_OF_INTERFACES) || !(list->traits & LIST_OF_DEVICES))
        return list->traits & LIST_OF_DEVICES;
    return name_kind_of(item->name) == NAME_OF_DEVICE ||
           (item->name.end != item->text.end && !is_usual_interface(item->name));
}

/* Whether the item takes in this address, by its network or by its interface's name. */
static bool device_item_covers(const struct device_list *list, const struct device_item *item,
                               const struct host_address *address)
{
    if (item->is_network)
        return item->is_valid && ip_network_contains(&item->network, &address->ip);
    return device_item_names(list, item, address->label);
}

bool device_item_names_any(const struct device_list *list, const struct device_item *item,
                           const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        if (device_item_names(list, item, names->pdata[i]))
            return true;
    }
    return false;
}

/* Every interface that is up has a link-local address, which Open MPI and its
 * launchers pass over. */
static bool reader_sees(const struct device_list *list, const struct host_address *address)
{
    return !address->is_down &&
           !((list->traits & LIST_OF_NETWORKS) && is_link_local_ipv6(&address->ip));
}

static bool covers_an_address(const struct device_list *list, const struct device_item *item,
                              const Hardware *hardware)
{
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (reader_sees(list, address) && device_item_covers(list, item, address))
            return true;
    }
    return false;
}

GPtrArray *device_item_list_unplugged(const struct device_list *list,
                                      const struct device_item *item, const Hardware *hardware)
{
    GPtrArray *unplugged = g_ptr_array_new();
    for (guint i = 0; (list->traits & LIST_OF_INTERFACES) && i < hardware->interfaces->len; i++) {
        struct device *interface = hardware->interfaces->pdata[i];
        const struct host_address *address = device_ipv4_address(interface);
        if (address && g_strcmp0(interface->state, "no-carrier") == 0 &&
            device_item_covers(list, item, address))
            g_ptr_array_add(unplugged, interface);
    }
    return unplugged;
}

static bool device_item_names_port(const struct device_list *list, const struct device_item *item,
                                   const struct device *port)
{
    /* NCCL's items may go on after the port. */
    struct span after_name = {MIN(item->name.end + 1, item->text.end), item->text.end};
    struct span number = span_take_digits(&after_name);
    struct device_item bare = {.text = item->name, .name = item->name};
    return !item->is_network && device_item_names(list, &bare, port->card) &&
           (span_is_empty(number) || span_to_number(number) == port->port);
}

bool device_list_takes_port(struct device_list list, const struct device *port)
{
    bool is_named = false;
    for (struct device_item item; !is_named && device_list_next(&list, &item);)
        is_named = device_item_names_port(&list, &item, port);
    return device_is_up(port) && is_named == !(list.traits & LIST_EXCLUDES);
}

const struct device *device_item_find_port(const struct device_list *list,
                                           const struct device_item *item, const Hardware *hardware)
{
    const struct device *found = NULL;
    for (guint i = 0; (list->traits & LIST_OF_DEVICES) && i < hardware->ports->len; i++) {
        const struct device *port = hardware->ports->pdata[i];
        if (device_item_names_port(list, item, port) && (!found || device_is_up(port)))
            found = port;
    }
    return found;
}

enum answer device_item_is_on(const struct device_list *list, const struct device_item *item,
                              const Hardware *hardware)
{
    const struct device *port = device_item_find_port(list, item, hardware);
    if (port || (hardware->has_facts && !item->is_network && device_item_is_rdma(list, item)))
        return answer_of(port && device_is_up(port));
    if (!item->is_network && device_item_is_rdma(list, item))
        return hardware->all_devices ? answer_of(device_item_names_any(list, item, hardware->names))
                                     : ANSWER_UNKNOWN;
    bool may_be_device = !item->is_network && (list->traits & LIST_OF_DEVICES) &&
                         name_kind_of(item->name) != NAME_OF_INTERFACE;
    if (may_be_device && device_item_names_any(list, item, hardware->devices))
        return ANSWER_YES;
    if (may_be_device && !hardware->all_devices)
        return ANSWER_UNKNOWN;
    if (hardware->all_addresses)
        return answer_of(covers_an_address(list, item, hardware));
    if (item->is_network || !hardware->all_interfaces)
        return ANSWER_UNKNOWN;

    /* `ls` does not show that eth0 has an address labelled eth0:1. */
    struct device_item bare = *item;
    const char *colon = span_find(item->name, ':');
    bare.name.end = colon ? colon : bare.name.end;
    return device_item_names_any(list, &bare, hardware->names) ? ANSWER_UNKNOWN : ANSWER_NO;
}

static bool any_item_covers(struct device_list list, const struct host_address *address)
{
    for (struct device_item item; device_list_next(&list, &item);) {
        if (device_item_covers(&list, &item, address))
            return true;
    }
    return false;
}

bool device_list_admits(struct device_list list, const struct host_address *address)
{
    return any_item_covers(list, address) == !(list.traits & LIST_EXCLUDES);
}

static bool share_their_fate(const struct device_list *list, const struct host_address *a,
                             const struct host_address *b)
{
    return a == b ||
           ((list->traits & LIST_JOINS_ALIASES) && strcmp(a->interface, b->interface) == 0) ||
           ((list->traits & LIST_JOINS_ADDRESSES) && strcmp(a->label, b->label) == 0);
}

bool device_list_keeps(struct device_list list, const Hardware *hardware,
                       const struct host_address *address)
{
    /* Nobody listens on ::1 in place of 127.0.0.1. */
    if (address->is_down || is_link_local_ipv6(&address->ip) ||
        (address->is_loopback && address->ip.is_ipv6) ||
        ((list.traits & LIST_OF_LAUNCHER) && g_str_has_prefix(address->label, "vir")))
        return false;
    bool is_covered = false;
    for (guint i = 0; !is_covered && i < hardware->addresses->len; i++) {
        const struct host_address *other = host_address_at(hardware, i);
        is_covered = share_their_fate(&list, address, other) && any_item_covers(list, other);
    }
    return is_covered == !(list.traits & LIST_EXCLUDES);
}

bool device_list_keeps_one(struct device_list list, const Hardware *hardware, bool spans_hosts)
{
    bool takes_loopback = (list.traits & LIST_SERVES_OWN_HOST) || !spans_hosts;
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if ((takes_loopback || !address->is_loopback) && device_list_keeps(list, hardware, address))
            return true;
    }
    return false;
}

static void index_item(DeviceIndex *index, struct span key, const struct device_item *item)
{
    struct device_item *copy = g_new(struct device_item, 1);
    *copy = *item;
    g_hash_table_insert(index->items, span_dup(key), copy);
}

DeviceIndex *device_index_new(struct device_list list)
{
    DeviceIndex *index = g_new(DeviceIndex, 1);
    *index = (DeviceIndex){list, g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), false};
    for (struct device_item item; device_list_next(&list, &item);) {
        index->has_other_items |= item.is_network || !item.is_valid;
        if (item.is_network || !item.is_valid)
            continue;
        g_ptr_array_add(index->names, span_dup(item.text));
        index_item(index, item.name, &item);
        index_item(index, item.text, &item);
    }
    return index;
}

void device_index_free(DeviceIndex *index)
{
    g_hash_table_unref(index->items);
    g_ptr_array_unref(index->names);
    g_free(index);
}

/* An item can mean a name only if it is the start of that name. */
const struct device_item *device_index_find(const DeviceIndex *index, const char *name)
{
    enum {
        LONGEST_NAME = 64
    };
    g_autofree char *start = g_strndup(name, LONGEST_NAME);
    for (size_t length = strlen(start); length > 0; start[--length] = '\0') {
        const struct device_item *item = g_hash_table_lookup(index->items, start);
        if (item && device_item_names(&index->list, item, name))
            return item;
    }
    return NULL;
}
