#include "interfaces.h"

#include "cli.h"
#include "index_list.h"
#include "string_order.h"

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

/* How the hosts' IPv4 addresses lie to each other. */
struct survey {
    struct network_set links; /* each with its one host's index + 1, or MANY_HOSTS */
    GHashTable *owners;       /* the same for each address */
};

/* What hosts must have in common, of one sighting, to share their hardware. */
struct trait {
    guint kind_and_flags;
    guint name;
    guint label;
    guint link;
    guint named_network;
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

static guint ipv4_number(const struct ip_network *address)
{
    const guint8 *b = address->bytes;
    return (guint)b[0] << 24 | (guint)b[1] << 16 | (guint)b[2] << 8 | b[3];
}

static bool is_ipv4_address(const struct sighting *sighting)
{
    return sighting->kind == SAW_ADDRESS && !sighting->address.is_ipv6;
}

static int with_host(int owner, guint host)
{
    return !owner || owner == (int)host + 1 ? (int)host + 1 : MANY_HOSTS;
}

static void survey_address(struct survey *survey, const struct ip_network *address, guint host)
{
    struct ip_network link;
    int owner = network_set_find(&survey->links, address, true, &link);
    if (owner != MANY_HOSTS)
        network_set_put(&survey->links, &link, with_host(owner, host));
    void *key = GUINT_TO_POINTER(ipv4_number(address));
    owner = GPOINTER_TO_INT(g_hash_table_lookup(survey->owners, key));
    g_hash_table_insert(survey->owners, key, GINT_TO_POINTER(with_host(owner, host)));
}

static struct survey *survey_new(const struct listing *listing)
{
    struct survey *survey = g_new0(struct survey, 1);
    survey->links.members = network_table_new();
    survey->owners = g_hash_table_new(NULL, NULL);
    /* Every network is filed before any is counted, since a wider one may come last. */
    for (guint host = 0; host < listing->latest->len; host++) {
        for (const struct sighting *it = listing_latest(listing, host); it;
             it = listing_follow(listing, it->previous)) {
            struct ip_network link = ip_network_of(&it->address, it->address.prefix);
            if (is_ipv4_address(it) && !g_hash_table_contains(survey->links.members, &link))
                network_set_put(&survey->links, &link, (int)host + 1);
        }
    }
    for (guint host = 0; host < listing->latest->len; host++) {
        for (const struct sighting *it = listing_latest(listing, host); it;
             it = listing_follow(listing, it->previous)) {
            if (is_ipv4_address(it))
                survey_address(survey, &it->address, host);
        }
    }
    return survey;
}

static void survey_free(struct survey *survey)
{
    g_hash_table_unref(survey->links.members);
    g_hash_table_unref(survey->owners);
    g_free(survey);
}

static struct host_address address_of(const struct interfaces *interfaces,
                                      const struct sighting *sighting)
{
    const struct survey *survey = interfaces->survey;
    struct host_address address = {.interface = interfaces->listing->names->pdata[sighting->name],
                                   .label = interfaces->listing->names->pdata[sighting->label],
                                   .ip = sighting->address};
    address.is_loopback = strcmp(address.interface, "lo") == 0;
    if (is_ipv4_address(sighting)) {
        void *key = GUINT_TO_POINTER(ipv4_number(&address.ip));
        address.is_alone =
            network_set_find(&survey->links, &address.ip, true, &address.link) != MANY_HOSTS;
        address.is_repeated =
            GPOINTER_TO_INT(g_hash_table_lookup(survey->owners, key)) == MANY_HOSTS;
    }
    return address;
}

static struct trait trait_of(const struct interfaces *interfaces, const struct sighting *sighting)
{
    struct trait trait = {sighting->kind, sighting->name, sighting->label, 0, 0};
    if (sighting->kind != SAW_ADDRESS)
        return trait;
    struct host_address address = address_of(interfaces, sighting);
    struct ip_network named;
    trait.kind_and_flags |= (guint)address.ip.prefix << 8 | (guint)address.ip.is_ipv6 << 16 |
                            (guint)address.is_alone << 17 | (guint)address.is_repeated << 18;
    trait.link = address.is_alone ? 0 : ipv4_number(&address.link);
    trait.named_network = (guint)network_set_find(interfaces->named, &address.ip, false, &named);
    return trait;
}

static int compare_traits(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct trait));
}

/* Fills the index list with the host's traits, in one order and without repeats. */
static void describe(const struct interfaces *interfaces, guint host, GArray *key)
{
    const guint width = sizeof(struct trait) / sizeof(guint);
    g_array_set_size(key, 0);
    for (const struct sighting *it = listing_latest(interfaces->listing, host); it;
         it = listing_follow(interfaces->listing, it->previous)) {
        struct trait trait = trait_of(interfaces, it);
        g_array_append_vals(key, &trait, width);
    }
    struct trait *traits = (void *)key->data;
    qsort(traits, key->len / width, sizeof *traits, compare_traits);
    guint kept = 0;
    for (guint i = 0; i < key->len / width; i++) {
        if (kept == 0 || compare_traits(&traits[i], &traits[kept - 1]) != 0)
            traits[kept++] = traits[i];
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

static int compare_addresses(const void *left, const void *right)
{
    const struct host_address *a = left;
    const struct host_address *b = right;
    int order = strcmp(a->label, b->label);
    return order ? order : memcmp(a->ip.bytes, b->ip.bytes, sizeof a->ip.bytes);
}

static void hardware_add(struct hardware *hardware, const struct interfaces *interfaces,
                         const struct sighting *sighting)
{
    hardware->all_interfaces |= sighting->kind == SAW_INTERFACE;
    hardware->all_devices |= sighting->kind == SAW_DEVICE || sighting->kind == SAW_NO_DEVICES;
    hardware->all_addresses |= sighting->kind == SAW_ADDRESS;
    if (sighting->kind == SAW_NO_DEVICES)
        return;
    char *name = interfaces->listing->names->pdata[sighting->name];
    g_ptr_array_add(hardware->names, name);
    if (sighting->kind == SAW_DEVICE || sighting->kind == SAW_INTERFACE_OR_DEVICE)
        g_ptr_array_add(hardware->devices, name);
    if (sighting->kind == SAW_ADDRESS) {
        struct host_address address = address_of(interfaces, sighting);
        g_array_append_val(hardware->addresses, address);
    }
}

/* Every host has it, though a listing may leave it out. */
static void add_loopback(struct hardware *hardware)
{

    for (guint i = 0; i < hardware->addresses->len; i++) {
        if (ip_network_contains(&loopback_address.ip, &host_address_at(hardware, i)->ip))
            return;
    }
    g_array_append_val(hardware->addresses, loopback_address);
}

static struct hardware *hardware_of(const struct interfaces *interfaces, guint host)
{
    struct hardware *hardware = hardware_new();
    for (const struct sighting *it = listing_latest(interfaces->listing, host); it;
         it = listing_follow(interfaces->listing, it->previous))
        hardware_add(hardware, interfaces, it);
    /* Without `ls /sys/class/net`, a name that could be either came from the list of devices. */
    hardware->all_devices |=
        hardware->devices->len && hardware->all_addresses && !hardware->all_interfaces;
    if (hardware->all_addresses)
        add_loopback(hardware);
    sort_without_repeats(hardware->names);
    sort_without_repeats(hardware->devices);
    g_array_sort(hardware->addresses, compare_addresses);
    return hardware;
}

static void give_tags(struct interfaces *interfaces)
{
    g_autoptr(GHashTable) tags = index_list_table_new(NULL);
    g_autoptr(GArray) key = index_list_new();
    g_ptr_array_set_size(interfaces->hardware, 1);
    for (guint host = 0; host < interfaces->hosts->names->len; host++) {
        describe(interfaces, host, key);
        guint tag = GPOINTER_TO_UINT(g_hash_table_lookup(tags, key));
        if (!tag) {
            tag = interfaces->hardware->len;
            g_ptr_array_add(interfaces->hardware, hardware_of(interfaces, host));
            g_hash_table_insert(tags, index_list_extend(index_list_new(), key),
                                GUINT_TO_POINTER(tag));
        }
        g_array_append_val(interfaces->tags, tag);
    }
}

static struct interfaces *interfaces_new(struct listing *listing)
{
    struct interfaces *interfaces = g_new(struct interfaces, 1);
    *interfaces = (struct interfaces){
        .hosts = listing->hosts,
        .listing = listing,
        .survey = survey_new(listing),
        .named = g_new0(struct network_set, 1),
        .tags = index_list_new(),
        .hardware = g_ptr_array_new_with_free_func((GDestroyNotify)hardware_free),
        .long_names = index_list_new(),
    };
    interfaces->named->members = network_table_new();
    g_ptr_array_add(interfaces->hardware, hardware_new());
    return interfaces;
}

struct interfaces *interfaces_parse(const File *file, GError **error)
{
    struct listing *listing = listing_parse(file, error);
    return listing ? interfaces_new(listing) : NULL;
}

struct interfaces *interfaces_load(const char *path)
{
    GError *error = NULL;
    struct listing *listing = listing_load(path, &error);
    if (!listing)
        die("%s", error->message);
    if (listing->passed_over)
        complain("%s", listing->passed_over);
    return interfaces_new(listing);
}

void interfaces_free(struct interfaces *interfaces)
{
    if (!interfaces)
        return;
    g_array_unref(interfaces->tags);
    g_ptr_array_unref(interfaces->hardware);
    listing_free(interfaces->listing);
    survey_free(interfaces->survey);
    g_hash_table_unref(interfaces->named->members);
    g_free(interfaces->named);
    host_set_free(interfaces->short_names);
    g_array_unref(interfaces->long_names);
    g_free(interfaces);
}

void interfaces_tell_apart(struct interfaces *interfaces, const GArray *ip_networks)
{
    GHashTable *members = interfaces->named->members;
    guint before = g_hash_table_size(members);
    for (guint i = 0; i < ip_networks->len; i++) {
        const struct ip_network *given = &g_array_index(ip_networks, struct ip_network, i);
        struct ip_network network = ip_network_of(given, given->prefix);
        if (!g_hash_table_contains(members, &network))
            network_set_put(interfaces->named, &network, (int)g_hash_table_size(members) + 1);
    }
    if (g_hash_table_size(members) > before)
        g_array_set_size(interfaces->tags, 0);
}

static void file_short_names(struct interfaces *interfaces)
{
    interfaces->short_names = host_set_new();
    for (guint i = 0; i < interfaces->hosts->names->len; i++) {
        const char *name = interfaces->hosts->names->pdata[i];
        g_autofree char *short_name =
            strchr(name, '.') ? g_strndup(name, strcspn(name, ".")) : NULL;
        if (short_name &&
            host_set_add(interfaces->short_names, short_name) == interfaces->long_names->len)
            g_array_append_val(interfaces->long_names, i);
    }
}

/* A name with a domain and one without are taken for the same host. */
static bool find_host(struct interfaces *interfaces, const char *name, guint *host)
{
    if (host_set_find(interfaces->hosts, name, host))
        return true;
    if (strchr(name, '.')) {
        g_autofree char *short_name = g_strndup(name, strcspn(name, "."));
        return host_set_find(interfaces->hosts, short_name, host);
    }
    if (!interfaces->short_names)
        file_short_names(interfaces);
    guint index;
    if (!host_set_find(interfaces->short_names, name, &index))
        return false;
    *host = index_at(interfaces->long_names, index);
    return true;
}

GArray *interfaces_tags(struct interfaces *interfaces, const HostSet *hosts)
{
    if (interfaces->tags->len == 0)
        give_tags(interfaces);
    if (hosts == interfaces->hosts)
        return index_list_extend(index_list_new(), interfaces->tags);
    GArray *tags = index_list_new();
    for (guint i = 0; i < hosts->names->len; i++) {
        guint host;
        guint tag = find_host(interfaces, hosts->names->pdata[i], &host)
                        ? index_at(interfaces->tags, host)
                        : 0;
        g_array_append_val(tags, tag);
    }
    return tags;
}

struct hardware *interfaces_of_host(struct interfaces *interfaces, const char *name)
{
    guint host;
    return interfaces && find_host(interfaces, name, &host) ? hardware_of(interfaces, host) : NULL;
}

const GPtrArray *interfaces_all_names(const struct interfaces *interfaces)
{
    return interfaces->listing->names;
}

struct hardware *interfaces_hardware(const struct interfaces *interfaces, guint tag)
{
    static GPtrArray no_names;
    static GArray no_addresses;
    static struct hardware unknown = {&no_names, &no_names, .addresses = &no_addresses};
    return interfaces ? interfaces->hardware->pdata[tag] : &unknown;
}
