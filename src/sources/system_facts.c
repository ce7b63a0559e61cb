#include "system_facts.h"

#include <dirent.h>
#include <errno.h>
#include <ifaddrs.h>
#include <sys/stat.h>

#define RDMA_DEVICES "/sys/class/infiniband"

/* A list that is fetched on first use. */
struct names {
    GPtrArray *all;
    bool failed;
};

struct system_facts {
    Facts facts;
    struct names interfaces;
    GArray *addresses; /* struct ip_network; they come with the interfaces */
    struct names devices;
    GHashTable *paths; /* path -> answer */
};

/* /sys/class/net would show the network namespace of whoever mounted it, which may not be ours. */
static void fetch_interfaces(struct system_facts *host)
{
    if (host->interfaces.all)
        return;
    host->interfaces.all = g_ptr_array_new_with_free_func(g_free);
    host->addresses = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    struct ifaddrs *list;
    host->interfaces.failed = getifaddrs(&list) != 0;
    if (host->interfaces.failed)
        return;
    /* Each interface comes once without an IP address. An address may come under an alias. */
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next) {
        struct ip_network address;
        if (ip_address_of_socket(entry->ifa_addr, &address))
            g_array_append_val(host->addresses, address);
        else
            g_ptr_array_add(host->interfaces.all, g_strdup(entry->ifa_name));
    }
    freeifaddrs(list);
}

/* Other errors, such as a lack of memory or a failing disk, tell nothing. */
static bool means_absent(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EACCES || error == ELOOP ||
           error == ENAMETOOLONG;
}

static void fetch_devices(struct names *devices)
{
    if (devices->all)
        return;
    devices->all = g_ptr_array_new_with_free_func(g_free);
    DIR *folder = opendir(RDMA_DEVICES);
    if (!folder) {
        devices->failed = !means_absent(errno);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (*entry->d_name != '.')
            g_ptr_array_add(devices->all, g_strdup(entry->d_name));
    }
    closedir(folder);
}

static enum answer find_name(const struct names *names, const struct condition *condition)
{
    for (guint i = 0; i < names->all->len; i++) {
        if (condition_matches(condition, names->all->pdata[i]))
            return ANSWER_YES;
    }
    return names->failed ? ANSWER_UNKNOWN : ANSWER_NO;
}

static enum answer has_interface(struct system_facts *host, const struct condition *condition)
{
    fetch_interfaces(host);
    enum answer as_interface = find_name(&host->interfaces, condition);
    if (as_interface == ANSWER_YES)
        return ANSWER_YES;
    fetch_devices(&host->devices);
    enum answer as_device = find_name(&host->devices, condition);
    return MAX(as_interface, as_device);
}

static enum answer is_in_network(struct system_facts *host, const struct condition *condition)
{
    fetch_interfaces(host);
    struct ip_network network = condition_network(condition);
    for (guint i = 0; i < host->addresses->len; i++) {
        if (ip_network_contains(&network, &g_array_index(host->addresses, struct ip_network, i)))
            return ANSWER_YES;
    }
    return host->interfaces.failed ? ANSWER_UNKNOWN : ANSWER_NO;
}

static enum answer has_path(struct system_facts *host, const struct condition *condition)
{
    if (!host->paths)
        host->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *path = span_dup(condition->value);
    void *known;
    if (g_hash_table_lookup_extended(host->paths, path, NULL, &known))
        return GPOINTER_TO_UINT(known);
    enum answer answer = ANSWER_YES;
    if (stat(path, &(struct stat){0}) != 0)
        answer = means_absent(errno) ? ANSWER_NO : ANSWER_UNKNOWN;
    g_hash_table_insert(host->paths, g_steal_pointer(&path), GUINT_TO_POINTER(answer));
    return answer;
}

static enum answer ask_system(Facts *facts, const struct condition *condition)
{
    struct system_facts *host = (struct system_facts *)facts;
    if (condition->kind == CONDITION_INTERFACE)
        return has_interface(host, condition);
    if (condition->kind == CONDITION_NETWORK)
        return is_in_network(host, condition);
    return condition->kind == CONDITION_PATH ? has_path(host, condition) : ANSWER_UNKNOWN;
}

static void destroy_system(Facts *facts)
{
    struct system_facts *host = (struct system_facts *)facts;
    g_clear_pointer(&host->interfaces.all, g_ptr_array_unref);
    g_clear_pointer(&host->addresses, g_array_unref);
    g_clear_pointer(&host->devices.all, g_ptr_array_unref);
    g_clear_pointer(&host->paths, g_hash_table_unref);
    g_free(host);
}

Facts *system_facts_new(void)
{
    struct system_facts *host = g_new(struct system_facts, 1);
    *host = (struct system_facts){.facts = {ask_system, destroy_system}};
    return &host->facts;
}
