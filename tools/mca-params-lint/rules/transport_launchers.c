#include "transport_launchers.h"

#include "sources/launcher_interfaces.h"

/* Asks what the plug-in asks before it stops a job. */
static bool leaves_no_address(const struct group_check *check, const struct setting *line)
{
    if (!check->hardware->all_addresses)
        return false;

    return line == launcher_line_without_address(check->view->outcome, check->hardware,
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
        if (!is_from_ini(line) || !group_turns_on(check, switches[i]))
            continue;
        if (leaves_no_address(check, line))
            report_no_address(check, line);
        else if (strstr(switches[i], "ipv4"))
            warn_without_ipv4(check, line);
    }
}
