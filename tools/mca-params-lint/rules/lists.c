#include "lists.h"

#include "inputs/catalog.h"
#include "inputs/network.h"
#include "param_key.h"
#include "param_value.h"

static struct finding *report(Lint *lint, const Assignment *assignment, enum rule_id rule,
                              struct span item, const char *verdict)
{
    struct location at = at_span(assignment->line, lint_line(lint, assignment->line).start, item);
    return findings_add(&lint->findings, rule, at, "'%s' %s", EXCERPT(item), verdict);
}

/* In quotes, the space beside a comma is part of the name. */
static bool check_quoted_spaces(Lint *lint, const Assignment *assignment, enum rule_id rule,
                                struct span list)
{
    if (!assignment->quoted || !strpbrk(assignment->value, " \t"))
        return true;
    finding_hint(
        report(lint, assignment, rule, list, "has spaces, which the quotes make part of its names"),
        "drop the quotes or the spaces");
    return false;
}

static void check_component(Lint *lint, const Assignment *assignment, struct span item,
                            bool excludes)
{
    const char *framework = assignment->key;
    g_autofree char *name = span_dup(item);
    if (strchr(name, '^')) {
        finding_hint(report(lint, assignment, RULE_COMPONENT_LIST, item,
                            "has a '^', which may only lead the list"),
                     "list the components to use, or after one '^' those to leave out");
        return;
    }
    if (!excludes && lint->registry && lint->registry->series == OMPI_4 &&
        strcmp(framework, "btl") == 0 && strcmp(name, "sm") == 0) {
        finding_hint(report(lint, assignment, RULE_COMPONENT_LIST, item,
                            "is a stub in Open MPI 4.1, and stops the job"),
                     "write 'vader', which 5.0 takes too");
        return;
    }
    const GPtrArray *built = registry_components(lint->registry, framework);
    bool is_real = catalog_has_component(framework, name);
    if (!built || !*name || registry_has_component(lint->registry, framework, name) ||
        (is_real && excludes))
        return;

    struct finding *finding = report(lint, assignment, RULE_COMPONENT_LIST, item,
                                     is_real ? "is not in this build, so jobs would stop"
                                             : "is no component of this framework");
    if (strpbrk(name, " \t;"))
        finding_hint(finding, "separate the names with commas");
    else if (!is_real)
        finding_suggest(finding, lint_suggest(lint, item, built));
}

static void check_components(Lint *lint, const Assignment *assignment)
{
    struct span rest = lint_text(lint, at_value(assignment));
    if (!check_quoted_spaces(lint, assignment, RULE_COMPONENT_LIST, rest))
        return;
    bool excludes = false;
    while (span_skip_nocase(&rest, "^"))
        excludes = true;
    if (excludes && !span_is_empty(rest) && is_blank(*rest.start))
        finding_hint(report(lint, assignment, RULE_COMPONENT_LIST, rest, "starts with a space"),
                     "write the first name right after the '^'");
    for (struct span item; span_split(&rest, ',', &item);)
        check_component(lint, assignment, item, excludes);
}

static void check_interface(Lint *lint, const Assignment *assignment, struct span item)
{
    guint32 address;
    unsigned prefix;
    if (span_is_empty(item) ||
        (is_network(item) ? network_parse(item, &address, &prefix) : is_interface_name(item)))
        return;
    bool looks_like_network = g_ascii_isdigit(*item.start) || span_find(item, '/');
    struct finding *finding =
        report(lint, assignment, RULE_INTERFACE_LIST, item,
               looks_like_network ? "is no IPv4 network in CIDR notation" : "is no interface name");
    if (span_find(item, ' ') || span_find(item, ';'))
        finding_hint(finding, "separate the items with commas");
    else if (looks_like_network)
        finding_hint(finding, "write four numbers and a prefix length up to 32, as in 10.8.0.0/22");
    else
        finding_hint(finding,
                     "Open MPI knows no wildcards or '^' here; name each interface, or a network");
}

static void check_interface_list(Lint *lint, const Assignment *assignment)
{
    struct span rest = lint_text(lint, at_value(assignment));
    if (!check_quoted_spaces(lint, assignment, RULE_INTERFACE_LIST, rest))
        return;
    for (struct span item; span_split(&rest, ',', &item);)
        check_interface(lint, assignment, item);
}

bool reads_interface_values(const struct link_key *link)
{
    g_autofree char *framework = span_dup(link->framework);
    g_autofree char *component = span_dup(link->component);
    return !catalog_has_component(framework, component) ||
           (strcmp(framework, "btl") == 0 &&
            (strcmp(component, "tcp") == 0 || strcmp(component, "openib") == 0));
}

static void check_interface_values(Lint *lint, const Assignment *assignment,
                                   const struct link_key *link)
{
    const struct setting *last = &assignment->settings[assignment->setting_count - 1];
    if (last->interface && !reads_interface_values(link))
        finding_hint(findings_add(&lint->findings, RULE_NO_INTERFACE_VALUES, at_setting(last),
                                  "%s_%s reads no per-interface values", EXCERPT(link->framework),
                                  EXCERPT(link->component)),
                     "give '%s' a plain number", EXCERPT(link->list));
}

void check_lists(Lint *lint, const Assignment *assignment)
{
    static const char *const interface_lists[] = {"btl_tcp_if_include", "btl_tcp_if_exclude",
                                                  "oob_tcp_if_include", "oob_tcp_if_exclude", NULL};
    const char *key = assignment->key;
    struct link_key link;
    if (catalog_has_framework(key) || registry_components(lint->registry, key))
        check_components(lint, assignment);
    else if (g_strv_contains(interface_lists, key))
        check_interface_list(lint, assignment);
    else if (assignment->setting_count && link_key_parse(key, &link))
        check_interface_values(lint, assignment, &link);
}
