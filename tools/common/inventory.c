#include "inventory.h"

#include "base/text.h"
#include "cli.h"
#include "facts.h"
#include "indexes.h"

#include <stdlib.h>

enum {
    PREFIX_LENGTHS = 129,
    MANY_HOSTS = -1,
};

/* Networks, filed so that those which hold an address are found with a look-up for each length. */
struct network_set {
    GHashTable *members; /* network -> a number that is not 0 */
    bool has_length[2][PREFIX_LENGTHS];
};

/* Which hosts share each IPv4 network and address. */
struct address_owners {
    struct network_set links; /* each with its one host's index + 1, or MANY_HOSTS */
    GHashTable *of_address;   /* the same for each address */
};

/* The parts of one listing entry that hosts must have in common to share a tag. */
struct feature {
    guint kind_and_flags;
    guint name;
    guint label;
    guint link;
    guint named_network;
    guint position; /* among the host's IPv4 addresses, since 4.1 depends on their order */
};

static GHashTable *network_table_new(void)
{
    return g_hash_table_new_full(ip_network_hash, ip_network_equal, g_free, NULL);
}

static void network_set_put(struct network_set *set, const struct ip_network *network, int value)
{
    struct ip_network *key = g_new(struct ip_network, 1);
    *key = ip_network_of(network, network->prefix);
    set->has_length[key->is_ipv6][key->prefix] = true;
    g_hash_table_insert(set->members, key, GINT_TO_POINTER(value));
}

/* Finds the widest or the narrowest member that holds the address. Returns its number, or 0. */
static int network_set_find(const struct network_set *set, const struct ip_network *address,
                            bool widest, struct ip_network *found)
{
    unsigned longest = address->is_ipv6 ? 128 : 32;
    for (unsigned step = 0; step <= longest && g_hash_table_size(set->members); step++) {
        unsigned length = widest ? step : longest - step;
        if (!set->has_length[address->is_ipv6][length])
            continue;
        *found = ip_network_of(address, length);
        int value = GPOINTER_TO_INT(g_hash_table_lookup(set->members, found));
        if (value)
            return value;
    }
    return 0;
}

static bool is_ipv4_address(const struct listing_entry *entry)
{
    return entry->kind == ENTRY_ADDRESS && !entry->address.is_ipv6;
}

static int with_host(int owner, guint host)
{
    return !owner || owner == (int)host + 1 ? (int)host + 1 : MANY_HOSTS;
}

static void note_owner(struct address_owners *owners, const struct ip_network *address, guint host)
{
    struct ip_network link;
    int owner = network_set_find(&owners->links, address, true, &link);
    if (owner != MANY_HOSTS)
        network_set_put(&owners->links, &link, with_host(owner, host));
    void *key = GUINT_TO_POINTER(ipv4_number(address));
    owner = GPOINTER_TO_INT(g_hash_table_lookup(owners->of_address, key));
    g_hash_table_insert(owners->of_address, key, GINT_TO_POINTER(with_host(owner, host)));
}

static struct address_owners *address_owners_new(const struct listing *listing)
{
    struct address_owners *owners = g_new0(struct address_owners, 1);
    owners->links.members = network_table_new();
    owners->of_address = g_hash_table_new(NULL, NULL);
    /* Every network is filed before any is counted, since a wider one may come last. */
    for (guint host = 0; host < listing->latest->len; host++) {
        for (const struct listing_entry *it = listing_latest(listing, host); it;
             it = listing_follow(listing, it->previous)) {
            struct ip_network link = ip_network_of(&it->address, it->address.prefix);
            if (is_ipv4_address(it) && !g_hash_table_contains(owners->links.members, &link))
                network_set_put(&owners->links, &link, (int)host + 1);
        }
    }
    for (guint host = 0; host < listing->latest->len; host++) {
        for (const struct listing_entry *it = listing_latest(listing, host); it;
             it = listing_follow(listing, it->previous)) {
            if (is_ipv4_address(it))
                note_owner(owners, &it->address, host);
        }
    }
    return owners;
}

static void address_owners_free(struct address_owners *owners)
{
    g_hash_table_unref(owners->links.members);
    g_hash_table_unref(owners->of_address);
    g_free(owners);
}

static struct host_address address_of(const struct inventory *inventory,
                                      const struct listing_entry *entry)
{
    const struct address_owners *owners = inventory->owners;
    struct host_address address = {.interface = inventory->listing->names->pdata[entry->name],
                                   .label = inventory->listing->names->pdata[entry->label],
                                   .ip = entry->address};
    address.is_loopback = strcmp(address.interface, "lo") == 0;
    if (is_ipv4_address(entry)) {
        void *key = GUINT_TO_POINTER(ipv4_number(&address.ip));
        address.is_alone =
            network_set_find(&owners->links, &address.ip, true, &address.link) != MANY_HOSTS;
        address.is_repeated =
            GPOINTER_TO_INT(g_hash_table_lookup(owners->of_address, key)) == MANY_HOSTS;
    }
    return address;
}

static struct feature feature_of(const struct inventory *inventory,
                                 const struct listing_entry *entry)
{
    struct feature feature = {entry->kind, entry->name, entry->label, 0, 0, 0};
    if (entry->kind != ENTRY_ADDRESS)
        return feature;
    struct host_address address = address_of(inventory, entry);
    struct ip_network named;
    feature.kind_and_flags |= (guint)address.ip.prefix << 8 | (guint)address.ip.is_ipv6 << 16 |
                              (guint)address.is_alone << 17 | (guint)address.is_repeated << 18;
    feature.link = address.is_alone ? 0 : ipv4_number(&address.link);
    feature.named_network = (guint)network_set_find(inventory->named, &address.ip, false, &named);
    return feature;
}

static int compare_features(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct feature));
}

/* Fills the index list with the host's features, in one order and without repeats. */
static void describe(const struct inventory *inventory, guint host, GArray *key)
{
    const guint width = sizeof(struct feature) / sizeof(guint);
    g_array_set_size(key, 0);
    guint position = 0;
    for (const struct listing_entry *it = listing_latest(inventory->listing, host); it;
         it = listing_follow(inventory->listing, it->previous)) {
        struct feature feature = feature_of(inventory, it);
        feature.position = is_ipv4_address(it) ? position++ : 0;
        g_array_append_vals(key, &feature, width);
    }
    struct feature *features = (void *)key->data;
    qsort(features, key->len / width, sizeof *features, compare_features);
    guint kept = 0;
    for (guint i = 0; i < key->len / width; i++) {
        if (kept == 0 || compare_features(&features[i], &features[kept - 1]) != 0)
            features[kept++] = features[i];
    }
    g_array_set_size(key, kept * width);
}

/* Equal names are one string. */
static void sort_without_repeats(GPtrArray *names)
{
    g_ptr_array_sort(names, compare_strings);
    guint kept = 0;
    for (guint i = 0; i < names->len; i++) {
        if (kept == 0 || names->pdata[i] != names->pdata[kept - 1])
            names->pdata[kept++] = names->pdata[i];
    }
    g_ptr_array_set_size(names, (gint)kept);
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const struct host_address *)left)->label,
                  ((const struct host_address *)right)->label);
}

static bool has_address(const Hardware *hardware, const struct host_address *address)
{
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *known = host_address_at(hardware, i);
        if (known->interface == address->interface && ip_network_equal(&known->ip, &address->ip))
            return true;
    }
    return false;
}

static void hardware_add(Hardware *hardware, const struct inventory *inventory,
                         const struct listing_entry *entry)
{
    if (entry->kind == ENTRY_FACTS) {
        if (!hardware->has_facts)
            facts_fill(hardware, inventory->listing->facts->pdata[entry->name]);
        return;
    }
    hardware->all_interfaces |= entry->kind == ENTRY_INTERFACE;
    hardware->all_devices |= entry->kind == ENTRY_DEVICE || entry->kind == ENTRY_NO_DEVICES;
    hardware->all_addresses |= entry->kind == ENTRY_ADDRESS;
    if (entry->kind == ENTRY_NO_DEVICES)
        return;
    char *name = inventory->listing->names->pdata[entry->name];
    g_ptr_array_add(hardware->names, name);
    if (entry->kind == ENTRY_DEVICE || entry->kind == ENTRY_INTERFACE_OR_DEVICE)
        g_ptr_array_add(hardware->devices, name);
    if (entry->kind == ENTRY_ADDRESS) {
        struct host_address address = address_of(inventory, entry);
        if (!has_address(hardware, &address))
            g_array_prepend_val(hardware->addresses, address);
    }
}

/* Every host has a loopback address, though a listing may leave it out. */
static void add_loopback(Hardware *hardware)
{
    for (guint i = 0; i < hardware->addresses->len; i++) {
        if (ip_network_contains(&loopback_address.ip, &host_address_at(hardware, i)->ip))
            return;
    }
    g_array_append_val(hardware->addresses, loopback_address);
}

/* Facts list the interfaces. `ip -o addr` gives those with an address, in the kernel's order. */
static void match_interfaces_and_addresses(Hardware *hardware)
{
    for (guint i = 0; i < hardware->addresses->len; i++) {
        struct host_address *address = &g_array_index(hardware->addresses, struct host_address, i);
        const struct device *interface =
            device_named(hardware->interfaces, span_of(address->interface));
        if (!interface && !hardware->has_facts)
            hardware_add_device(hardware, address->interface, 0);
        address->is_down = interface && g_strcmp0(interface->state, "down") == 0;
    }
    g_array_sort(hardware->addresses, compare_labels);
    hardware_link_addresses(hardware);
}

static Hardware *hardware_of(const struct inventory *inventory, guint host)
{
    Hardware *hardware = hardware_new();
    for (const struct listing_entry *it = listing_latest(inventory->listing, host); it;
         it = listing_follow(inventory->listing, it->previous))
        hardware_add(hardware, inventory, it);
    /* Without `ls /sys/class/net`, a name that could be either came from the list of devices. */
    hardware->all_devices |=
        hardware->devices->len && hardware->all_addresses && !hardware->all_interfaces;
    if (hardware->all_addresses)
        add_loopback(hardware);
    sort_without_repeats(hardware->names);
    sort_without_repeats(hardware->devices);
    match_interfaces_and_addresses(hardware);
    return hardware;
}

static void give_tags(struct inventory *inventory)
{
    g_autoptr(GHashTable) tags = index_list_table_new(NULL);
    g_autoptr(GArray) key = index_list_new();
    g_ptr_array_set_size(inventory->hardware, 1);
    for (guint host = 0; host < inventory->hosts->names->len; host++) {
        describe(inventory, host, key);
        guint tag = GPOINTER_TO_UINT(g_hash_table_lookup(tags, key));
        if (!tag) {
            tag = inventory->hardware->len;
            g_ptr_array_add(inventory->hardware, hardware_of(inventory, host));
            g_ptr_array_add(inventory->all_hardware, inventory->hardware->pdata[tag]);
            g_hash_table_insert(tags, index_list_extend(index_list_new(), key),
                                GUINT_TO_POINTER(tag));
        }
        g_array_append_val(inventory->tags, tag);
    }
}

static struct inventory *inventory_new(struct listing *listing)
{
    struct inventory *inventory = g_new(struct inventory, 1);
    *inventory = (struct inventory){
        .hosts = listing->hosts,
        .listing = listing,
        .owners = address_owners_new(listing),
        .named = g_new0(struct network_set, 1),
        .tags = index_list_new(),
        .hardware = g_ptr_array_new(),
        .all_hardware = g_ptr_array_new_with_free_func((GDestroyNotify)hardware_free),
    };
    inventory->named->members = network_table_new();
    g_ptr_array_add(inventory->hardware, inventory_hardware(NULL, 0));
    return inventory;
}

struct inventory *inventory_parse(const File *file, GError **error)
{
    struct listing *listing = listing_parse(file, error);
    return listing ? inventory_new(listing) : NULL;
}

struct inventory *inventory_load(const char *path)
{
    GError *error = NULL;
    struct listing *listing = listing_load(path, &error);
    if (!listing)
        die("%s", error->message);
    if (listing->passed_over)
        complain("%s", listing->passed_over);
    return inventory_new(listing);
}

void inventory_free(struct inventory *inventory)
{
    if (!inventory)
        return;
    g_array_unref(inventory->tags);
    g_ptr_array_unref(inventory->hardware);
    g_ptr_array_unref(inventory->all_hardware);
    listing_free(inventory->listing);
    address_owners_free(inventory->owners);
    g_hash_table_unref(inventory->named->members);
    g_free(inventory->named);
    short_names_free(inventory->short_names);
    g_free(inventory);
}

void inventory_tell_apart(struct inventory *inventory, const GArray *ip_networks)
{
    GHashTable *members = inventory->named->members;
    guint before = g_hash_table_size(members);
    for (guint i = 0; i < ip_networks->len; i++) {
        const struct ip_network *given = &g_array_index(ip_networks, struct ip_network, i);
        struct ip_network network = ip_network_of(given, given->prefix);
        if (!g_hash_table_contains(members, &network))
            network_set_put(inventory->named, &network, (int)g_hash_table_size(members) + 1);
    }
    if (g_hash_table_size(members) > before)
        g_array_set_size(inventory->tags, 0);
}

/* A name with a domain and one without are taken for the same host. */
static bool find_host(struct inventory *inventory, const char *name, guint *host)
{
    if (host_set_find(inventory->hosts, name, host))
        return true;
    if (strchr(name, '.')) {
        g_autofree char *short_name = g_strndup(name, strcspn(name, "."));
        return host_set_find(inventory->hosts, short_name, host);
    }
    if (!inventory->short_names)
        inventory->short_names = short_names_new(inventory->hosts);
    return short_names_find(inventory->short_names, name, host);
}

GArray *inventory_tags(struct inventory *inventory, const HostSet *hosts)
{
    if (inventory->tags->len == 0)
        give_tags(inventory);
    if (hosts == inventory->hosts)
        return index_list_extend(index_list_new(), inventory->tags);
    GArray *tags = index_list_new();
    for (guint i = 0; i < hosts->names->len; i++) {
        guint host;
        guint tag = find_host(inventory, hosts->names->pdata[i], &host)
                        ? index_at(inventory->tags, host)
                        : 0;
        g_array_append_val(tags, tag);
    }
    return tags;
}

Hardware *inventory_of_host(struct inventory *inventory, const char *name)
{
    guint host;
    return inventory && find_host(inventory, name, &host) ? hardware_of(inventory, host) : NULL;
}

const GPtrArray *inventory_all_names(const struct inventory *inventory)
{
    return inventory->listing->names;
}

Hardware *inventory_hardware(const struct inventory *inventory, guint tag)
{
    static Hardware *unknown;
    if (!unknown)
        unknown = hardware_new();
    return inventory ? inventory->hardware->pdata[tag] : unknown;
}
