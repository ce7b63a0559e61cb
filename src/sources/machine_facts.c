#include "machine_facts.h"

#include <dirent.h>
#include <errno.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/stat.h>

#define RDMA_DEVICES "/sys/class/infiniband"

/* A list that is fetched on first use. */
struct names {
    GPtrArray *all;
    bool failed;
};

struct machine {
    Facts facts;
    char *ompi_version;
    bool is_launcher;
    struct names interfaces;
    GArray *addresses; /* struct ip_network; they come with the interfaces */
    struct names devices;
    GHashTable *paths; /* path -> answer */
};

static void add_address(GArray *addresses, const struct sockaddr *socket)
{
    struct ip_network address = {.is_ipv6 = socket->sa_family == AF_INET6};
    if (address.is_ipv6)
        memcpy(address.bytes, &((const struct sockaddr_in6 *)socket)->sin6_addr, 16);
    else
        memcpy(address.bytes, &((const struct sockaddr_in *)socket)->sin_addr, 4);
    g_array_append_val(addresses, address);
}

/* /sys/class/net would show the network namespace of whoever mounted it, which may not be ours. */
static void fetch_interfaces(struct machine *machine)
{
    if (machine->interfaces.all)
        return;
    machine->interfaces.all = g_ptr_array_new_with_free_func(g_free);
    machine->addresses = g_array_new(FALSE, FALSE, sizeof(struct ip_network));
    struct ifaddrs *list;
    machine->interfaces.failed = getifaddrs(&list) != 0;
    if (machine->interfaces.failed)
        return;
    /* Each interface comes once without an IP address. An address may come under an alias. */
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next) {
        int family = entry->ifa_addr ? entry->ifa_addr->sa_family : AF_UNSPEC;
        if (family == AF_INET || family == AF_INET6)
            add_address(machine->addresses, entry->ifa_addr);
        else
            g_ptr_array_add(machine->interfaces.all, g_strdup(entry->ifa_name));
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

static enum answer has_interface(struct machine *machine, const struct condition *condition)
{
    fetch_interfaces(machine);
    enum answer as_interface = find_name(&machine->interfaces, condition);
    if (as_interface == ANSWER_YES)
        return ANSWER_YES;
    fetch_devices(&machine->devices);
    enum answer as_device = find_name(&machine->devices, condition);
    return MAX(as_interface, as_device);
}

static enum answer is_in_network(struct machine *machine, const struct condition *condition)
{
    fetch_interfaces(machine);
    struct ip_network network = condition_network(condition);
    for (guint i = 0; i < machine->addresses->len; i++) {
        if (ip_network_contains(&network, &g_array_index(machine->addresses, struct ip_network, i)))
            return ANSWER_YES;
    }
    return machine->interfaces.failed ? ANSWER_UNKNOWN : ANSWER_NO;
}

static enum answer has_path(struct machine *machine, const struct condition *condition)
{
    if (!machine->paths)
        machine->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *path = span_dup(condition->value);
    void *known;
    if (g_hash_table_lookup_extended(machine->paths, path, NULL, &known))
        return GPOINTER_TO_UINT(known);
    enum answer answer = ANSWER_YES;
    if (stat(path, &(struct stat){0}) != 0)
        answer = means_absent(errno) ? ANSWER_NO : ANSWER_UNKNOWN;
    g_hash_table_insert(machine->paths, g_steal_pointer(&path), GUINT_TO_POINTER(answer));
    return answer;
}

/* Slurm comes last: ranks under mpirun inherit its variable from their batch script or daemon. */
const char *machine_local_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                            "SLURM_LOCALID"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            return value;
    }
    return NULL;
}

static enum answer ask_machine(Facts *facts, const struct condition *condition)
{
    struct machine *machine = (struct machine *)facts;
    if (condition->kind == CONDITION_INTERFACE)
        return has_interface(machine, condition);
    if (condition->kind == CONDITION_NETWORK)
        return is_in_network(machine, condition);
    if (condition->kind == CONDITION_PATH)
        return has_path(machine, condition);
    if (condition->kind == CONDITION_OPENMPI)
        return machine->ompi_version
                   ? answer_of(condition_matches(condition, machine->ompi_version))
                   : ANSWER_UNKNOWN;
    const char *rank = machine->is_launcher ? NULL : machine_local_rank();
    return answer_of(rank && condition_matches(condition, rank));
}

static void destroy_machine(Facts *facts)
{
    struct machine *machine = (struct machine *)facts;
    g_clear_pointer(&machine->interfaces.all, g_ptr_array_unref);
    g_clear_pointer(&machine->addresses, g_array_unref);
    g_clear_pointer(&machine->devices.all, g_ptr_array_unref);
    g_clear_pointer(&machine->paths, g_hash_table_unref);
    g_free(machine->ompi_version);
    g_free(machine);
}

Facts *machine_facts_new(const char *ompi_version, bool is_launcher)
{
    struct machine *machine = g_new(struct machine, 1);
    *machine = (struct machine){.facts = {ask_machine, destroy_machine},
                                .ompi_version = g_strdup(ompi_version),
                                .is_launcher = is_launcher};
    return &machine->facts;
}
