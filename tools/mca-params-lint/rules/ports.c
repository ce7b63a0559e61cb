#include "ports.h"

#include "inputs/ompi_reading.h"

struct port_range {
    guint64 first;
    guint64 last;
};

static bool read_port(struct span text, guint64 *port)
{
    g_autofree char *digits = span_dup(span_trim(text));
    return g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT16, port, NULL);
}

/* Takes a single port too. */
static bool read_range(struct span item, struct port_range *range)
{
    const char *dash = span_find(item, '-');
    return read_port((struct span){item.start, dash ? dash : item.end}, &range->first) &&
           read_port((struct span){dash ? dash + 1 : item.start, item.end}, &range->last) &&
           range->first <= range->last;
}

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
    for (struct span item; span_split(&rest, ',', &item);) {
        if (!span_is_empty(item) && !read_range(item, &(struct port_range){0}))
            finding_hint(findings_add(&lint->findings, RULE_MISREAD_VALUE,
                                      lint_at_part(lint, at_value(assignment), item),
                                      "'%s' is no port or range of ports", EXCERPT(item)),
                         "write numbers up to 65535, as in '5000,7000-7100'");
    }
}

static guint64 number_of(const struct setting *setting)
{
    return setting ? read_integer(setting->value).bits : 0;
}

/* Of its static ports, the launcher tries only the first. 0 if it has a choice. */
static guint64 only_port_in(const struct setting *list, bool is_static)
{
    struct span rest = span_of(list->value);
    struct span item;
    struct port_range range;
    if (!span_split(&rest, ',', &item) || !read_range(item, &range))
        return 0;
    return is_static || (!rest.start && range.first == range.last) ? range.first : 0;
}

static void check_against_pmix(const struct group_check *check, const struct setting *list,
                               bool is_static)
{
    const struct setting *of_pmix = group_setting(check, "ptl_base_ipv4_port");
    guint64 port = list && of_pmix ? only_port_in(list, is_static) : 0;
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

static bool has_item_around(const struct setting *list, struct port_range inner)
{
    struct span rest = span_of(list->value);
    for (struct span item; span_split(&rest, ',', &item);) {
        struct port_range range;
        if (read_range(item, &range) && range.first <= inner.first && inner.last <= range.last)
            return true;
    }
    return false;
}

/* A daemon takes one of the dynamic ports, but mpirun listens on them all. */
static void check_against_btl(const struct group_check *check, const struct setting *list)
{
    const struct setting *lowest = group_setting(check, "btl_tcp_port_min_v4");
    guint64 first = number_of(lowest);
    guint64 count = number_of(group_setting(check, "btl_tcp_port_range_v4"));
    if (!list || !first || !count ||
        !has_item_around(list, (struct port_range){first, first + count - 1}) ||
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
