/* The interfaces, RDMA devices and networks that this host's values name, against those it has. */
#include "ompi/device_list.h"
#include "ompi/names.h"
#include "printable.h"
#include "setups.h"
#include "status.h"

static bool is_here(const struct device_list *list, const struct device_item *item,
                    const Hardware *hardware)
{
    return item->is_valid && device_item_is_on(list, item, hardware) != ANSWER_NO;
}

static void report(struct status *status, const struct setting *setting, struct span item,
                   const char *verdict)
{
    status_add_problem(status, PROBLEM_MISSING_INTERFACE, "%s:%u: %s names '%s', %s", setting->file,
                       setting->line, setting->assignment->key, EXCERPT(item), verdict);
}

static const char *why_missing(const struct device_list *list, const struct device_item *item,
                               const Hardware *hardware)
{
    if (item->is_network)
        return item->is_valid ? "where this host has no address" : "which is read as a network";
    return device_item_names_any(list, item, hardware->names) ? "which is down or has no address"
                                                              : "which this host lacks";
}

static bool has_any(struct device_list list, const Hardware *hardware)
{
    for (struct device_item item; device_list_next(&list, &item);) {
        if (is_here(&list, &item, hardware))
            return true;
    }
    return false;
}

static void check_list(struct status *status, const struct setting *setting,
                       struct device_list list, const Hardware *hardware)
{
    bool is_launchers = list.traits & LIST_OF_LAUNCHER;
    bool is_served = has_any(list, hardware) && !(list.traits & LIST_WARNS);
    for (struct device_item item; device_list_next(&list, &item);) {
        /* These items are offered as choices, unless each job would warn. */
        bool is_choice = is_launchers || item.is_network || (list.traits & LIST_BY_PREFIX);
        if (!(is_choice && is_served) && !is_here(&list, &item, hardware))
            report(status, setting, item.text, why_missing(&list, &item, hardware));
    }
}

/* A host that has no network at all is no fault of the list. PRRTE's lists stop its daemons. */
static void check_one_is_left(struct status *status, const struct setting *setting,
                              struct device_list list, const Hardware *hardware)
{
    struct device_list all;
    device_list_open(&all, TCP_EXCLUDE_LIST, span_of(""));
    if (!(list.traits & LIST_OF_NETWORKS) || is_launcher_key(list.name, this_setup()->release) ||
        !*setting->value || !device_list_keeps_one(all, hardware, true) ||
        device_list_keeps_one(list, hardware, true))
        return;
    g_autofree char *fault =
        describe_line(setting, "leaves no interface that reaches another host");
    status_add_problem(status, PROBLEM_MISSING_INTERFACE, "%s", fault);
}

/* The value may be for an alias or a link of the interface, or for a port of the device. */
static void check_own_value(struct status *status, const struct setting *setting,
                            const Hardware *hardware)
{
    g_autofree char *name = g_strndup(setting->interface, strcspn(setting->interface, ":"));
    if (!hardware_has_name(hardware, name))
        report(status, setting, span_of(setting->interface), "which this host lacks");
}

void check_interfaces(struct status *status, const Outcome *outcome)
{
    const Hardware *hardware = hardware_fetch_all(this_host(NULL).hardware);
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct setting *winner = decision->winner;
        struct device_list list;
        if (winner && winner->interface)
            check_own_value(status, winner, hardware);
        if (!winner || !device_list_open(&list, decision->name, span_of(winner->value)))
            continue;
        guint before = status->problems->len;
        if (!(list.traits & LIST_EXCLUDES))
            check_list(status, winner, list, hardware);
        if (status->problems->len == before &&
            ((list.traits & LIST_EXCLUDES) || has_any(list, hardware)))
            check_one_is_left(status, winner, list, hardware);
    }
}
