/* The interfaces, RDMA devices and networks that this host's values name, against those it has. */
#include "device_list.h"
#include "ompi/names.h"
#include "setups.h"
#include "status.h"

#include <ifaddrs.h>

/* With aliases such as eth0:1, which Open MPI takes for interfaces. */
static GPtrArray *own_names(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    struct ifaddrs *interfaces = NULL;
    getifaddrs(&interfaces);
    for (const struct ifaddrs *entry = interfaces; entry; entry = entry->ifa_next)
        g_ptr_array_add(names, g_strdup(entry->ifa_name));
    freeifaddrs(interfaces);

    g_autoptr(GDir) devices = g_dir_open("/sys/class/infiniband", 0, NULL);
    for (const char *name; devices && (name = g_dir_read_name(devices));)
        g_ptr_array_add(names, g_strdup(name));
    return names;
}

static bool is_here(const struct device_list *list, const struct device_item *item,
                    const GPtrArray *names)
{
    if (item->is_network) {
        g_autoptr(Facts) machine = this_machine(NULL);
        struct condition condition = {CONDITION_NETWORK, item->text};
        return item->is_valid && facts_ask(machine, &condition) != ANSWER_NO;
    }
    for (guint i = 0; i < names->len; i++) {
        if (device_item_names(list, item, names->pdata[i]))
            return true;
    }
    return false;
}

static void report(struct status *status, const struct setting *setting,
                   const struct device_item *item)
{
    status_add_problem(status, PROBLEM_MISSING_INTERFACE, "%s:%u: %s names '%s', %s", setting->file,
                       setting->line, setting->assignment->key, EXCERPT(item->text),
                       item->is_network ? "where this host has no address"
                                        : "which this host lacks");
}

static bool has_any(struct device_list list, const GPtrArray *names)
{
    for (struct device_item item; device_list_next(&list, &item);) {
        if (is_here(&list, &item, names))
            return true;
    }
    return false;
}

static void check_list(struct status *status, const struct setting *setting,
                       struct device_list list, const GPtrArray *names)
{
    bool is_launchers = launcher_project_of(setting->key);
    bool is_served = has_any(list, names) && !(list.traits & LIST_WARNS);
    for (struct device_item item; device_list_next(&list, &item);) {
        /* These items are offered as choices, unless each job would warn. */
        bool is_choice = is_launchers || item.is_network || (list.traits & LIST_BY_PREFIX);
        if (!(is_choice && is_served) && !is_here(&list, &item, names))
            report(status, setting, &item);
    }
}

static void check_own_value(struct status *status, const struct setting *setting,
                            const GPtrArray *names)
{
    /* Those of the openib BTL are for a device, or for one of its ports. */
    bool has_ports = strstr(setting->key, "btl_openib_");
    g_autofree char *name =
        g_strndup(setting->interface, strcspn(setting->interface, has_ports ? ":" : ""));
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, NULL))
        report(status, setting, &(struct device_item){.text = span_of(setting->interface)});
}

void check_interfaces(struct status *status, const Outcome *outcome)
{
    g_autoptr(GPtrArray) names = own_names();
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct setting *winner = decision->winner;
        struct device_list list;
        if (winner && winner->interface)
            check_own_value(status, winner, names);
        else if (winner && device_list_open(&list, decision->name, span_of(winner->value)) &&
                 !(list.traits & LIST_EXCLUDES))
            check_list(status, winner, list, names);
    }
}
