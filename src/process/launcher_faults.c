#include "launcher_faults.h"

#include "base/text.h"
#include "ompi/device_list.h"
#include "ompi/values.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

static char *describe_fault(const struct setting *line)
{
    g_autofree char *place = place_of_assignment(line->assignment);
    g_autofree char *value = printable(line->value);
    return g_strdup_printf("%s: %s = %s leaves the launcher no interface that it can use", place,
                           line->key, value);
}

/* The parameters by which PRRTE or PMIx narrows a host's addresses. */
static const struct listener {
    const char *include;
    const char *exclude;
    const char *disable_ipv4;
    const char *disable_ipv6;
    bool disables_ipv6_by_default;
} listeners[] = {
    {PRRTE_INCLUDE_LIST, PRRTE_EXCLUDE_LIST, PRRTE_DISABLE_IPV4, PRRTE_DISABLE_IPV6, false},
    {PMIX_INCLUDE_LIST, PMIX_EXCLUDE_LIST, PMIX_DISABLE_IPV4, PMIX_DISABLE_IPV6, true},
};

static bool is_on(const struct setting *line)
{
    return line && launcher_switch_of(line->value) == 1;
}

static Hardware *without_families(const Hardware *hardware, bool lacks_ipv4, bool lacks_ipv6)
{
    Hardware *kept = hardware_new();
    for (guint i = 0; i < hardware->addresses->len; i++) {
        if (!(host_address_at(hardware, i)->ip.is_ipv6 ? lacks_ipv6 : lacks_ipv4))
            g_array_append_vals(kept->addresses, host_address_at(hardware, i), 1);
    }
    return kept;
}

static const struct setting *ini_list(const Outcome *outcome, const char *name)
{
    const struct setting *line = outcome_winner(outcome, name);
    return is_from_ini(line) && *line->value && !line->is_open ? line : NULL;
}

/* The INI line that leaves no address, by itself or with the families that are disabled. NULL if
 * there is none. */
static const struct setting *line_at_fault(const struct listener *listener, const Outcome *outcome,
                                           const Hardware *hardware, bool spans_hosts)
{
    const char *name = ini_list(outcome, listener->include) ? listener->include : listener->exclude;

    const struct setting *line = ini_list(outcome, name);
    struct device_list list;
    device_list_open(&list, name, span_of(line ? line->value : ""));
    if (!device_list_keeps_one(list, hardware, spans_hosts))
        return line;

    const struct setting *ipv4 = outcome_winner(outcome, listener->disable_ipv4);
    const struct setting *ipv6 = outcome_winner(outcome, listener->disable_ipv6);
    g_autoptr(Hardware) enabled = without_families(
        hardware, is_on(ipv4), ipv6 ? is_on(ipv6) : listener->disables_ipv6_by_default);
    if (device_list_keeps_one(list, enabled, spans_hosts))
        return NULL;
    if (is_from_ini(ipv4) && is_on(ipv4))
        return ipv4;
    return is_from_ini(ipv6) && is_on(ipv6) ? ipv6 : line;
}

const struct setting *launcher_line_without_address(const Outcome *outcome,
                                                    const Hardware *hardware, bool spans_hosts)
{
    const struct setting *line = NULL;
    for (size_t i = 0; !line && i < G_N_ELEMENTS(listeners); i++)
        line = line_at_fault(&listeners[i], outcome, hardware, spans_hosts);
    return line;
}

char *launcher_interfaces_fault(const Outcome *outcome, const Hardware *hardware, bool spans_hosts)
{
    const struct setting *line = launcher_line_without_address(outcome, hardware, spans_hosts);
    return line ? describe_fault(line) : NULL;
}

char *launcher_interfaces_warning(const Outcome *outcome)
{
    const struct setting *line = ini_list(outcome, PRRTE_EXCLUDE_LIST);
    if (!line)
        return NULL;
    struct device_list list;
    device_list_open(&list, PRRTE_EXCLUDE_LIST, span_of(line->value));
    for (struct device_item item; device_list_next(&list, &item);) {
        if (item.is_valid)
            continue;
        g_autofree char *place = place_of_assignment(line->assignment);
        return g_strdup_printf("%s: %s: '%s' is no interface name and no network such as "
                               "10.8.0.0/16, so it excludes nothing",
                               place, line->key, EXCERPT(item.text));
    }
    return NULL;
}

static bool holds_a_port(struct span list)
{
    for (struct port_range range; port_list_next(&list, &range);) {
        if (range.first <= range.last)
            return true;
    }
    return false;
}

bool leaves_launcher_no_port(const struct decision *decision)
{
    const struct setting *line = decision->winner;
    return is_from_ini(line) && *line->value && is_list_of_launcher_ports(decision->name) &&
           !holds_a_port(span_of(line->value));
}

char *launcher_ports_fault(const Outcome *outcome)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (leaves_launcher_no_port(decision))
            return describe_line(decision->winner, "leaves the launcher no port");
    }
    return NULL;
}

/* This binds as the launcher is about to, which reuses only a static port. */
static bool is_free(long port, int is_static)
{
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return true;
    setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &is_static, sizeof is_static);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    bool is_bound = bind(probe, (struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return is_bound;
}

/* Of static ports PRRTE tries only the first. */
static bool holds_a_free_port(struct span list, bool is_static)
{
    for (struct port_range range; port_list_next(&list, &range);) {
        for (long port = range.first; port <= range.last; port++) {
            if (is_free(port, is_static))
                return true;
            if (is_static)
                return false;
        }
    }
    return false;
}

static bool pmix_has_a_free_port(const char *value, Release pmix)
{
    if (!release_has(pmix, TRAIT_SERVER_TAKES_LIST_OF_PORTS))
        return is_free((long)read_integer(value).bits, true);
    struct span list = span_of(value);
    for (struct port_range range; port_list_next(&list, &range);) {
        for (long port = range.first; port <= range.last; port++) {
            if (port < 0 || is_free(port, true))
                return true;
        }
    }
    return !*value;
}

char *pmix_port_taken(const Outcome *outcome, Release pmix)
{
    const struct setting *line = outcome_winner(outcome, "ptl_base_ipv4_port");
    if (!is_from_ini(line) || pmix_has_a_free_port(line->value, pmix))
        return NULL;
    return describe_line(line, "leaves the launcher no free port for its ranks");
}

char *launcher_ports_taken(const Outcome *outcome)
{
    const struct setting *fixed = outcome_winner(outcome, "oob_tcp_static_ipv4_ports");
    bool is_static = fixed && *fixed->value;
    const struct setting *line =
        is_static ? fixed : outcome_winner(outcome, "oob_tcp_dynamic_ipv4_ports");
    if (!is_from_ini(line) || !*line->value || holds_a_free_port(span_of(line->value), is_static))
        return NULL;
    return describe_line(line, "leaves the launcher no free port");
}
