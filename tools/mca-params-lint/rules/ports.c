#include "ports.h"

#include "ompi/values.h"
#include "printable.h"

/* The launcher takes any text, and listens on a port that the firewall does not expect. */
void check_port_list(Lint *lint, const Assignment *assignment)
{
    /* This means any port. */
    if (strcmp(assignment->value, "-1") == 0)
        return;
    bool has_an_item = assignment->value[strspn(assignment->value, ", ")] != '\0';
    if (*assignment->value && !has_an_item)
        findings_add(&lint->findings, RULE_INVALID_VALUE, at_value(assignment),
                     "the list holds no port");
    struct span rest = lint_text(lint, at_value(assignment));
    for (struct port_range range; port_list_next(&rest, &range);) {
        if (!range.is_well_formed)
            finding_hint(findings_add(&lint->findings, RULE_MISREAD_VALUE,
                                      lint_at_part(lint, at_value(assignment), range.text),
                                      "'%s' is no port or range of ports", EXCERPT(range.text)),
                         "write numbers up to 65535, as in '5000,7000-7100'");
    }
}

static long number_of(const struct setting *setting)
{
    return setting ? (guint32)read_integer(setting->value).bits : 0;
}

/* Of its static ports, the launcher tries only the first. 0 if it has a choice. */
static long only_port_in(const struct setting *list, bool is_static)
{
    struct span rest = span_of(list->value);
    struct port_range range;
    if (!port_list_next(&rest, &range) || !range.is_well_formed)
        return 0;
    return is_static || (!rest.start && range.first == range.last) ? range.first : 0;
}

static void check_against_pmix(const struct group_check *check, const struct setting *list,
                               bool is_static)
{
    const struct setting *of_pmix = group_setting(check, "ptl_base_ipv4_port");
    long port = list && of_pmix ? only_port_in(list, is_static) : 0;
    if (!port || port != number_of(of_pmix) ||
        !release_has(check->lint->flat_values->release, TRAIT_HAS_PRRTE))
        return;
    struct finding *finding = group_report_pair(check, RULE_PORT_CONFLICT, list, of_pmix);
    if (!finding)
        return;
    finding_say(finding,
                "PMIx takes the launcher's port %u, so no daemon can call an mpirun on these hosts",
                (unsigned)port);
    finding_hint(finding, "give each a port of its own");
}

static bool has_item_around(const struct setting *list, long first, long last)
{
    struct span rest = span_of(list->value);
    for (struct port_range range; port_list_next(&rest, &range);) {
        if (range.is_well_formed && range.first <= first && last <= range.last)
            return true;
    }
    return false;
}

/* A daemon takes one of the dynamic ports, but mpirun listens on them all. */
static void check_against_btl(const struct group_check *check, const struct setting *list)
{
    const struct setting *lowest = group_setting(check, "btl_tcp_port_min_v4");
    long first = number_of(lowest);
    long count = number_of(group_setting(check, "btl_tcp_port_range_v4"));
    if (!list || !first || !count || !has_item_around(list, first, first + count - 1) ||
        !group_may_use_tcp_btl(check))
        return;
    struct finding *finding = group_report_pair(check, RULE_PORT_CONFLICT, list, lowest);
    if (!finding)
        return;
    finding->severity = SEVERITY_WARNING;
    finding_say(finding, "mpirun listens on all of its dynamic ports, which leaves none for the "
                         "TCP BTL of ranks on its host");
    finding_hint(finding, "give each a range of its own");
}

void check_port_conflicts(const struct group_check *check)
{
    if (!may_span_hosts(check->lint))
        return;
    const struct setting *dynamic = group_setting(check, "oob_tcp_dynamic_ipv4_ports");
    check_against_pmix(check, group_setting(check, "oob_tcp_static_ipv4_ports"), true);
    check_against_pmix(check, dynamic, false);
    check_against_btl(check, dynamic);
}
