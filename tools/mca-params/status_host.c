/* Checks the files against this host's permissions, folders and interfaces. */
#include "access.h"
#include "base/text.h"
#include "handoff/pmix_lines.h"
#include "host/probe.h"
#include "ompi/device_list.h"
#include "process/launcher_faults.h"
#include "setups.h"
#include "status.h"

#include <net/if.h>
#include <stdlib.h>
#include <sys/stat.h>

void check_access(struct status *status, const char *path)
{
    g_autofree char *program =
        this_install()->ompi_info ? realpath(this_install()->ompi_info, NULL) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) closed = folders_closed_to_others(path, program ? program : "/", seen);
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISDIR(found.st_mode) && !(found.st_mode & S_IROTH))
        g_ptr_array_add(closed, g_strdup(path));
    for (guint i = 0; i < closed->len && stat(closed->pdata[i], &found) == 0; i++)
        status_add_problem(status, PROBLEM_UNREADABLE, "other users cannot %s %s (mode %04o)",
                           S_ISDIR(found.st_mode) && !(found.st_mode & S_IXOTH) ? "enter" : "read",
                           (const char *)closed->pdata[i], found.st_mode & ALLPERMS);
}

/* --- The lines at which the PMIx plug-in would stop this host's daemon --- */

/* Root can write anywhere, so this goes by the mode. An install of one user's needs only theirs. */
static bool serves_all_users(const char *path, const char *sysconfdir)
{
    struct stat folder;
    struct stat install;
    if (stat(path, &folder) != 0 || !S_ISDIR(folder.st_mode))
        return false;
    return (folder.st_mode & (S_IWGRP | S_IWOTH)) ||
           (folder.st_uid != 0 && stat(sysconfdir, &install) == 0 &&
            install.st_uid == folder.st_uid);
}

/* The first job makes a missing folder, but for its own user alone. */
static void check_folder(struct status *status, const struct setting *line)
{
    g_autofree char *site = g_strconcat(site_setup()->ini_sysconfdir, "/", NULL);
    if (!is_from_ini(line) || *line->value != '/' || !g_str_has_prefix(line->file, site) ||
        serves_all_users(line->value, site))
        return;
    g_autofree char *fault =
        describe_line(line, "is no folder that all users' daemons can write to");
    status_add_problem(status, PROBLEM_BAD_FILE, "%s", fault);
}

void check_daemon(struct status *status, const Outcome *outcome)
{
    g_autofree char *fault = launcher_interfaces_fault(
        outcome, hardware_fetch(this_host(NULL).hardware, FETCH_DEVICES), true);
    fault = fault ? fault : launcher_ports_fault(outcome);
    if (fault)
        status_add_problem(status, PROBLEM_BAD_FILE, DAEMONS_STOP_AT "%s", fault);
    check_folder(status, outcome_winner(outcome, "prte_tmpdir_base"));
    check_folder(status, outcome_winner(outcome, "prte_remote_tmpdir_base"));
}

/* --- The interfaces, RDMA devices and networks that this host's values name --- */

static bool is_here(const struct device_list *list, const struct device_item *item,
                    const Hardware *hardware)
{
    return item->is_valid && device_item_is_on(list, item, hardware) != ANSWER_NO;
}

static void report(struct status *status, enum problem_kind kind, const struct setting *setting,
                   struct span item, const char *verdict)
{
    g_autofree char *place = place_of_assignment(setting->assignment);
    status_add_problem(status, kind, "%s: %s names '%s', %s", place, setting->assignment->key,
                       EXCERPT(item), verdict);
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
        if ((is_choice && is_served) || is_here(&list, &item, hardware))
            continue;
        const struct device *port = device_item_find_port(&list, &item, hardware);
        g_autofree char *state = port ? g_strconcat("whose state is ", port->state, NULL) : NULL;
        report(status, port ? PROBLEM_DEAD_DEVICE : PROBLEM_MISSING_INTERFACE, setting, item.text,
               port ? state : why_missing(&list, &item, hardware));
    }
}

static void check_carriers(struct status *status, const struct setting *setting,
                           struct device_list list, const Hardware *hardware)
{
    for (struct device_item item; device_list_next(&list, &item);) {
        g_autoptr(GPtrArray) unplugged = device_item_list_unplugged(&list, &item, hardware);
        for (guint i = 0; i < unplugged->len; i++) {
            const struct device *interface = unplugged->pdata[i];
            g_autofree char *effect =
                g_strdup_printf("includes %s, which has no carrier", EXCERPT_STR(interface->name));
            g_autofree char *fault = describe_line(setting, effect);
            status_add_problem(status, PROBLEM_DEAD_DEVICE, "%s", fault);
        }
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
        report(status, PROBLEM_MISSING_INTERFACE, setting, span_of(setting->interface),
               "which this host lacks");
}

void check_interfaces(struct status *status, const Outcome *outcome)
{
    const Hardware *hardware = hardware_fetch(this_host(NULL).hardware, FETCH_DEVICES);
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct setting *winner = decision->winner;
        struct device_list list;
        if (is_open(winner))
            continue;
        if (winner && winner->interface)
            check_own_value(status, winner, hardware);
        if (!winner || !device_list_open(&list, decision->name, span_of(winner->value)))
            continue;
        guint before = status->problems->len;
        if (!(list.traits & LIST_EXCLUDES)) {
            check_list(status, winner, list, hardware);
            check_carriers(status, winner, list, hardware);
        }
        if (status->problems->len == before &&
            ((list.traits & LIST_EXCLUDES) || has_any(list, hardware)))
            check_one_is_left(status, winner, list, hardware);
    }
}
