#include "transport_launchers.h"

#include "ompi/names.h"

struct launcher_choice launcher_choice_of(const struct group_check *check)
{
    static const char *const names[] = {PRRTE_INCLUDE_LIST, PRRTE_EXCLUDE_LIST, ORTE_INCLUDE_LIST,
                                        ORTE_EXCLUDE_LIST};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct launcher_choice choice = {launcher_list_named(names[i]),
                                         group_setting(check, names[i])};
        if (choice.setting && *choice.setting->value &&
            ((choice.list->launcher == TRAIT_HAS_ORTE) ||
             !release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE)))
            return choice;
    }
    return (struct launcher_choice){0};
}

GArray *launcher_addresses(const struct hardware *hardware)
{
    const struct interface_address loopback = {"lo", {{127, 0, 0, 1}, 8, false}, true};
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof loopback);
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *own = host_address_at(hardware, i);
        struct interface_address address = {own->label, own->ip, strcmp(own->interface, "lo") == 0};
        /* PMIx does not listen on ::1 in place of 127.0.0.1. */
        g_array_append_vals(addresses,
                            address.is_loopback && own->ip.is_ipv6 ? &loopback : &address, 1);
    }
    return g_array_append_val(addresses, loopback);
}

/* Asks what the plug-in asks before it stops a job. */
static bool leaves_no_address(const struct group_check *check, const struct setting *line)
{
    if (!check->hardware->all_addresses)
        return false;
    g_autoptr(GArray) addresses = launcher_addresses(check->hardware);
    return line == launcher_line_without_address(check->view->outcome, addresses,
                                                 may_span_hosts(check->lint));
}

static void report_no_address(const struct group_check *check, const struct setting *line)
{
    struct finding *finding = group_report(check, RULE_NO_USABLE_NETWORK, line, NULL);
    if (!finding)
        return;
    finding_say(finding, "without this family, the launcher has no address that it can use");
    finding_hint(finding, "remove the line for these hosts");
}

/* No listing tells whether PMIx sees a host's IPv6 addresses. That of Open MPI 5.0.3 does not. */
static void warn_without_ipv4(const struct group_check *check, const struct setting *line)
{
    struct finding *finding = group_report(check, RULE_INVALID_VALUE, line, NULL);
    if (!finding)
        return;
    finding->severity = SEVERITY_WARNING;
    finding_say(finding, "without IPv4, jobs fail unless the launcher was built with IPv6");
}

void check_address_families(const struct group_check *check)
{
    static const char *const switches[] = {
        "oob_tcp_disable_ipv4_family", "oob_tcp_disable_ipv6_family",
        "ptl_base_disable_ipv4_family", "ptl_base_disable_ipv6_family"};
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        const struct setting *line = group_setting(check, switches[i]);
        if (!is_ini_line(line) || !group_turns_on(check, switches[i]))
            continue;
        if (leaves_no_address(check, line))
            report_no_address(check, line);
        else if (strstr(switches[i], "ipv4"))
            warn_without_ipv4(check, line);
    }
}
