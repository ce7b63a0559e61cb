/* Checks lists of interfaces and RDMA devices, and per-interface values, against
 * what a host has. */
#include "base/text.h"
#include "checks.h"
#include "inputs/libraries.h"
#include "ompi/names.h"
#include "process/on_host.h"

#include <unistd.h>

void check_blanks(Lint *lint, const Assignment *assignment, const struct rule *rule)
{
    struct span value = lint_text(lint, at_value(assignment));
    g_autoptr(GString) tight = g_string_new("");
    struct span rest = value;
    for (struct span item; span_split(&rest, ',', &item);) {
        g_string_append_len(tight, item.start, (gssize)span_length(item));
        g_string_append(tight, rest.start ? "," : "");
    }
    if (!param_key_env_name(assignment->key) || tight->len == span_length(value) || !tight->len)
        return;
    struct finding *finding =
        findings_add(&lint->findings, rule, at_value(assignment),
                     "'%s' has a blank, which is part of the name beside it", EXCERPT(value));
    finding_hint(finding, "write '%s'", EXCERPT_STR(tight->str));
    finding->fix = g_strdup(tight->str);
}

static void hint_at_item(struct finding *finding, const struct device_list *list,
                         const struct device_item *item)
{
    struct span text = item->text;
    bool is_several = span_find(text, ' ') || span_find(text, ';') || span_find(text, ',');
    if (is_several && (list->traits & LIST_OF_ONE))
        finding_hint(finding, "%s takes one name here", list->reader);
    else if (is_several)
        finding_hint(finding, "separate the items with commas");
    else if (item->is_network && !(list->traits & LIST_OF_NETWORKS))
        finding_hint(finding, "%s takes no addresses; name the interface, under a network= header",
                     list->reader);
    else if (g_ascii_isdigit(*text.start) || span_find(text, '/'))
        finding_hint(finding, "write four numbers and a prefix length up to 32, as in 10.8.0.0/22");
    else if (list->traits & LIST_TAKES_EQUALS)
        finding_hint(finding, "a name matches all that start with it; '^' and then '=' may only "
                              "lead the whole list");
    else if (list->traits & LIST_TAKES_CARET)
        finding_hint(finding, "%s knows no wildcards, and a '^' may only lead the whole list",
                     list->reader);
    else
        finding_hint(finding, "%s knows no wildcards or '^' here; name each %s", list->reader,
                     (list->traits & LIST_OF_NETWORKS) ? "interface, or a network" : "one in full");
}

const struct rule RULE_INTERFACE_LIST = {
    "interface-list",
    SEVERITY_ERROR,
    0,
    "a bad interface name or CIDR network",
    "The TCP components take interface names and IPv4 networks such as 10.8.0.0/22. They know no "
    "wildcards, and read whatever does not start with a letter as a network.",
};

static void report_item(Lint *lint, const Assignment *assignment, const struct device_list *list,
                        const struct device_item *item)
{
    bool looks_like_network = (list->traits & LIST_OF_NETWORKS) &&
                              (g_ascii_isdigit(*item->text.start) || span_find(item->text, '/'));
    const char *name = (list->traits & LIST_OF_INTERFACES) ? "interface name" : "device name";
    hint_at_item(findings_add(&lint->findings, &RULE_INTERFACE_LIST,
                              lint_at_part(lint, at_value(assignment), item->text), "'%s' is no %s",
                              EXCERPT(item->text),
                              looks_like_network ? "IPv4 network in CIDR notation" : name),
                 list, item);
}

static void check_port(Lint *lint, const Assignment *assignment, const struct device_list *list,
                       const struct device_item *item)
{
    if (!device_item_is_rdma(list, item) || !span_same(item->name, item->text))
        return;
    struct finding *finding = findings_add(
        &lint->findings, &RULE_INTERFACE_LIST, lint_at_part(lint, at_value(assignment), item->text),
        "'%s' has no port, and so is no device to all but the newest UCX", EXCERPT(item->text));
    finding->severity = SEVERITY_WARNING;
    finding_hint(finding, "write '%s:1'", EXCERPT(item->text));
}

static void check_ucx_takes(Lint *lint, const Assignment *assignment, struct span text,
                            enum trait trait)
{
    const char *version = known_variables_ucx_version(lint->known_variables);
    if (release_has(release_of(version), trait))
        return;
    guint32 first = releases_with(trait).first;
    struct finding *finding = findings_add(
        &lint->findings, &RULE_INTERFACE_LIST, lint_at_part(lint, at_value(assignment), text),
        "before %u.%u, UCX takes '%s' for a part of a name, and jobs stop", first / 1000000,
        first / 1000 % 1000, EXCERPT(text));
    finding->severity = version ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding_hint(finding, "%s%s%sname each device, or use 'pick'", version ? "this is UCX " : "",
                 version ? EXCERPT_STR(version) : "", version ? "; " : "");
}

static void check_syntax_of_new_ucx(Lint *lint, const Assignment *assignment)
{
    struct span value = span_trim(lint_text(lint, at_value(assignment)));
    const char *open = span_find(value, '[');
    const char *close = span_find(value, ']');
    if (span_has_prefix_nocase(value, "^"))
        check_ucx_takes(lint, assignment, (struct span){value.start, value.start + 1},
                        TRAIT_TAKES_EXCLUDED_DEVICES);
    if (open && close > open)
        check_ucx_takes(lint, assignment, (struct span){open, close + 1},
                        TRAIT_TAKES_RANGES_OF_DEVICES);
}

void check_device_list(Lint *lint, const Assignment *assignment, const char *name)
{
    struct device_list list;
    if (!device_list_open(&list, name, lint_text(lint, at_value(assignment))))
        return;
    check_blanks(lint, assignment, &RULE_INTERFACE_LIST);
    if (strcmp(name, UCX_DEVICES) == 0)
        check_syntax_of_new_ucx(lint, assignment);
    if (!*assignment->value && strcmp(name, UCX_DEVICES) == 0)
        finding_hint(findings_add(&lint->findings, &RULE_INTERFACE_LIST, at_key(assignment),
                                  "an empty list leaves UCX no network device"),
                     "write 'all', or 'unset'");
    for (struct device_item item; device_list_next(&list, &item);) {
        if (!item.is_valid)
            report_item(lint, assignment, &list, &item);
        else if (strcmp(name, UCX_DEVICES) == 0)
            check_port(lint, assignment, &list, &item);
    }
}

/* False also where the hardware does not tell. A host without any RDMA device ignores a
 * list of those. */
static bool is_missing(const struct class_check *check, const struct device_list *list,
                       const struct device_item *item)
{
    bool is_moot =
        !item->is_network && device_item_is_rdma(list, item) && check->hardware->devices->len == 0;
    return item->is_valid && !is_moot && !class_assumes_interface(check, item->name) &&
           device_item_is_on(list, item, check->hardware) == ANSWER_NO;
}

static bool is_loopback(const struct device_item *item)
{
    const struct ip_network loopback = loopback_address.ip;
    if (!item->is_network)
        return span_equals(item->text, "lo");
    return item->is_valid && item->network.prefix >= loopback.prefix &&
           ip_network_contains(&loopback, &item->network);
}

/* How many of a list's items are of each kind. */
struct item_counts {
    guint missing;
    guint loopback;
    guint others;
    guint unsure; /* those of the others that are bad, or whose interface is only assumed */
};

static struct item_counts count_items(const struct class_check *check, struct device_list list)
{
    struct item_counts counts = {0};
    for (struct device_item item; device_list_next(&list, &item);) {
        if (is_loopback(&item))
            counts.loopback++;
        else if (is_missing(check, &list, &item))
            counts.missing++;
        else
            counts.others++;
        counts.unsure += !item.is_valid || class_assumes_interface(check, item.name);
    }
    return counts;
}

bool class_has_missing_device(const struct class_check *check, const char *key)
{
    const struct setting *setting = class_setting(check, key);
    struct device_list list;
    return setting && device_list_open(&list, key, span_of(setting->value)) &&
           !(list.traits & LIST_EXCLUDES) && count_items(check, list).others == 0;
}

/* Where the reader quietly takes the next item, one list may serve hosts of several kinds. */
static bool is_fallback(const struct class_check *check, const struct device_list *list,
                        const struct device_item *item)
{
    bool is_family = (list->traits & LIST_BY_PREFIX) && !g_ascii_isdigit(item->name.end[-1]);
    return !(list->traits & LIST_WARNS) &&
           (item->is_network || is_family || class_device_is_anywhere(check, list, item));
}

static void say_missing(struct finding *finding, const struct class_check *check,
                        const struct device_list *list, const struct device_item *item)
{
    const Hardware *hardware = check->hardware;
    bool is_device = device_item_is_rdma(list, item);
    struct span name = is_device ? item->name : item->text;
    const struct device *interface = device_named(hardware->interfaces, name);
    if (item->is_network && (list->traits & LIST_EXCLUDES)) {
        finding_say(finding, "the host has no address in %s, and %s warns of that %s",
                    EXCERPT(item->text), list->reader,
                    release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE)
                        ? "in each job"
                        : "when mpirun runs there");
        finding_hint(finding, "put the line under [network=%s], or exclude the interface by name",
                     EXCERPT(item->text));
    } else if (item->is_network) {
        finding_say(finding, "the host has no address in %s", EXCERPT(item->text));
        finding_hint(finding, "put the line under [network=%s], or name a network of this host",
                     EXCERPT(item->text));
    } else if (device_item_find_port(list, item, hardware)) {
        const struct device *port = device_item_find_port(list, item, hardware);
        finding_say(finding, "the port %s is %s on the host", EXCERPT_STR(port->name),
                    EXCERPT_STR(port->state));
        finding_hint(finding, "'pick' passes over ports that are not active");
    } else if (is_device && device_item_names_any(list, item, hardware->devices)) {
        finding_say(finding, "the host's RDMA device '%s' has no such port", EXCERPT(name));
    } else if (interface && interface->state && !device_is_up(interface)) {
        finding_say(finding, "interface '%s' is down or unplugged on the host", EXCERPT(name));
    } else if (device_item_names_any(list, item, hardware->names)) {
        finding_say(finding, "interface '%s' has no %saddress on the host", EXCERPT(name),
                    (list->traits & LIST_OF_NETWORKS) ? "IPv4 " : "");
    } else {
        finding_say(finding, "the host has no %s %s'%s'%s", is_device ? "RDMA device" : "interface",
                    (list->traits & LIST_BY_PREFIX) ? "that starts with " : "", EXCERPT(name),
                    is_device || hardware->all_interfaces ? "" : " among those with an address");
        finding_suggest(finding, lint_suggest(check->lint, name,
                                              is_device ? hardware->devices : hardware->names));
    }
}

const struct rule RULE_MISSING_INTERFACE = {
    "missing-interface",
    SEVERITY_ERROR,
    NEEDS_INTERFACES,
    "an interface that the host does not have",
    "The interface is included, or has a bandwidth or latency, but --interfaces does not list it "
    "for that host, or lists it as down. An excluded network counts too, where a job would warn of "
    "its absence.",
};

static void report_missing(const struct class_check *check, const struct setting *setting,
                           const struct device_list *list, const struct device_item *item,
                           bool stops_job)
{
    Lint *lint = check->lint;
    struct finding *finding =
        findings_add_on(&lint->findings, &RULE_MISSING_INTERFACE,
                        lint_at_part(lint, at_setting(setting), item->text), NULL, check->class);
    if (finding) {
        say_missing(finding, check, list, item);
        finding->severity = SEVERITY_WARNING;
    }
    if (stops_job)
        lint->findings.latest->severity = SEVERITY_ERROR;
}

static void report_loopback(const struct class_check *check, const struct setting *setting,
                            bool is_alone)
{
    struct finding *finding = class_report(
        check, is_alone ? &RULE_NO_USABLE_NETWORK : &RULE_LOCAL_NETWORK, setting, NULL);
    if (finding && is_alone) {
        finding_say(finding, "with loopback alone, no interface is left that reaches another host");
        finding_hint(finding, "name the interface of the cluster's network");
    } else if (finding) {
        finding_say(finding, "the TCP BTL tries loopback for other hosts too, so such jobs hang");
        finding_hint(finding, "leave it out: ranks on one host reach each other without it");
    }
}

static void check_loopback(const struct class_check *check, const struct setting *setting,
                           const char *name, struct item_counts counts)
{
    bool is_btl = g_str_has_prefix(name, "btl_tcp_");
    /* PMIx joins ranks to their own host's daemon. */
    if (!counts.loopback || !may_span_hosts(check->lint) || g_str_has_prefix(name, "ptl_"))
        return;
    if (is_btl && !class_may_use_tcp_btl(check))
        return;
    if (is_btl || counts.others + counts.missing == 0)
        report_loopback(check, setting, counts.others + counts.missing == 0);
}

static void report_none_left(const struct class_check *check, const struct setting *setting,
                             const struct device_list *list, bool needs_other_host)
{
    struct finding *finding = class_report(check, &RULE_NO_USABLE_NETWORK, setting, NULL);
    if (!finding)
        return;
    finding_say(finding, "this leaves %s no interface that %s", list->reader,
                needs_other_host ? "reaches another host" : "it can use");
    if (list->traits & LIST_EXCLUDES)
        finding_hint(finding, "take %s out of the list",
                     needs_other_host ? "the interface of the cluster's network" : "loopback");
    else
        finding_hint(finding,
                     "name one that has an address; those that start with 'vir' never count");
}

/* The TCP BTL's list has a check of its own. */
static void check_exclusions(const struct class_check *check, const struct setting *setting,
                             const char *name, const struct device_list *list)
{
    if (!check->hardware->all_addresses || !may_span_hosts(check->lint) ||
        (list->traits & LIST_OF_DEVICES) || g_str_has_prefix(name, "btl_"))
        return;
    if (!device_list_keeps_one(*list, check->hardware, true))
        report_none_left(check, setting, list, true);
}

/* Reports a list that leaves nothing, or returns false if its missing items are the cause. */
static bool check_launcher_list(const struct class_check *check, const struct setting *setting,
                                const struct device_list *list, struct item_counts counts)
{
    bool includes = !(list->traits & LIST_EXCLUDES);
    bool spans_hosts = may_span_hosts(check->lint);
    bool needs_other_host = spans_hosts && !(list->traits & LIST_SERVES_OWN_HOST);
    if (!check->hardware->all_addresses || !*setting->value || (includes && counts.unsure))
        return !includes || counts.others || (counts.loopback && !needs_other_host);
    if (device_list_keeps_one(*list, check->hardware, spans_hosts))
        return true;
    if (includes && (counts.missing || !counts.others))
        return false;
    report_none_left(check, setting, list, needs_other_host);
    return true;
}

/* Where the release is not known, the lists of oob may be PRRTE's, which does not warn. */
static bool warns_of(const Lint *lint, const struct device_list *list,
                     const struct device_item *item)
{
    return (list->traits & LIST_WARNS_OF_NETWORKS) && item->is_network &&
           (!g_str_has_prefix(list->name, "oob_") ||
            release_has(lint->flat_values->release, TRAIT_HAS_ORTE));
}

void check_pick(const struct class_check *check, const struct setting *setting, const char *name)
{
    bool is_read = !(pickable_traits(name) & LIST_OF_LAUNCHER) ||
                   only_daemons_read(name, check->lint->flat_values->release) ||
                   !check->lint->registry;
    if (setting->is_open && !check->hardware->has_facts &&
        (setting->assignment->prefixes & PREFIX_PICK))
        class_skip(check, SKIPPED_PICK);
    struct finding *finding = pick_failure(setting) && is_read
                                  ? class_report(check, &RULE_NOTHING_FITS, setting, NULL)
                                  : NULL;
    if (!finding)
        return;
    finding_say(finding, "no live device fits, so jobs stop (%s)", pick_failure(setting));
    finding_hint(finding,
                 "put the line under a header such as [rdma=infiniband] or [network=CIDR]");
}

/* NCCL takes mlx5_1 for the start of mlx5_10 too. */
static void check_whole_names(const struct class_check *check, const struct setting *setting,
                              struct device_list list)
{
    const GPtrArray *names =
        list.traits & LIST_OF_DEVICES ? check->hardware->devices : check->hardware->names;
    struct device_list exact = list;
    exact.traits &= ~(unsigned)(LIST_BY_PREFIX | LIST_EXCLUDES);
    for (struct device_item item; device_list_next(&list, &item);) {
        for (guint i = 0; device_item_names_any(&exact, &item, names) && i < names->len; i++) {
            struct host_address other = {.label = names->pdata[i]};
            bool goes_on = strncmp(other.label, item.name.start, span_length(item.name)) == 0 &&
                           g_ascii_isdigit(other.label[span_length(item.name)]);
            struct finding *finding = goes_on && !device_list_admits(exact, &other)
                                          ? class_report(check, &RULE_INTERFACE_LIST, setting, NULL)
                                          : NULL;
            if (!finding)
                continue;
            finding->severity = SEVERITY_WARNING;
            finding_say(finding, "to NCCL, '%s' means %s too", EXCERPT(item.name),
                        EXCERPT_STR(other.label));
            finding_hint(finding, "write '%s=%s'", list.traits & LIST_EXCLUDES ? "^" : "",
                         EXCERPT(exact.rest));
        }
    }
}

static void check_carriers(const struct class_check *check, const struct setting *setting,
                           struct device_list list)
{
    for (struct device_item item; device_list_next(&list, &item);) {
        g_autoptr(GPtrArray) unplugged = device_item_list_unplugged(&list, &item, check->hardware);
        const struct device *interface = unplugged->len ? unplugged->pdata[0] : NULL;
        struct finding *finding =
            interface ? findings_add_on(&check->lint->findings, &RULE_MISSING_INTERFACE,
                                        lint_at_part(check->lint, at_setting(setting), item.text),
                                        NULL, check->class)
                      : NULL;
        if (!finding)
            continue;
        finding->severity = SEVERITY_WARNING;
        finding_say(finding, "interface '%s' has no carrier on the host",
                    EXCERPT_STR(interface->name));
        finding_hint(finding, "'pick' passes over links that are not live");
    }
}

void check_listed_devices(const struct class_check *check, const struct setting *setting,
                          const char *name)
{
    struct device_list list;
    if (!device_list_open(&list, name, lint_text(check->lint, at_value(setting->assignment))))
        return;
    bool is_launchers = list.traits & LIST_OF_LAUNCHER;
    bool includes = !(list.traits & LIST_EXCLUDES);
    if ((list.traits & LIST_TAKES_EQUALS) && (list.traits & LIST_BY_PREFIX))
        check_whole_names(check, setting, list);
    if (includes && check->hardware->has_facts)
        check_carriers(check, setting, list);
    if (!includes && !is_launchers) {
        check_exclusions(check, setting, name, &list);
        return;
    }
    struct item_counts counts = count_items(check, list);
    if (includes)
        check_loopback(check, setting, name, counts);
    bool is_served =
        is_launchers ? check_launcher_list(check, setting, &list, counts) : counts.others > 0;
    for (struct device_item item; counts.missing && device_list_next(&list, &item);) {
        if (is_loopback(&item) || !is_missing(check, &list, &item))
            continue;
        bool stops_job = !is_served || ((list.traits & LIST_NEEDS_EACH) && !item.is_network);
        if (stops_job || warns_of(check->lint, &list, &item) ||
            (includes && !is_fallback(check, &list, &item)))
            report_missing(check, setting, &list, &item, stops_job);
    }
}

/* "eth0:1" may be link 1 of eth0. */
static char *without_link(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? g_strndup(name, (gsize)(colon - name)) : g_strdup(name);
}

static void check_present(const struct class_check *check, const struct setting *setting)
{
    const Hardware *hardware = check->hardware;
    g_autofree char *device = without_link(setting->interface);
    if (!(hardware->all_interfaces || hardware->all_addresses) ||
        hardware_has_name(hardware, device) || class_assumes_interface(check, span_of(device)))
        return;
    struct finding *finding = class_report(check, &RULE_MISSING_INTERFACE, setting, NULL);
    if (finding) {
        finding_say(finding, "the host has no interface '%s'%s", EXCERPT_STR(setting->interface),
                    hardware->all_interfaces ? "" : " among those with an address");
        finding_suggest(finding,
                        lint_suggest(check->lint, span_of(setting->interface), hardware->names));
    }
}

const struct rule RULE_UNKNOWN_INTERFACE = {
    "unknown-interface",
    SEVERITY_WARNING,
    0,
    "a bandwidth or latency for an interface that is not used",
    "The interface is not in the host's include list, or is in its exclude list.",
};

static void report_unused(const struct class_check *check, const struct setting *setting,
                          const struct setting *list, const DeviceIndex *include)
{
    struct finding *finding = class_report(check, &RULE_UNKNOWN_INTERFACE, setting, list);
    if (!finding)
        return;
    finding_say(finding, "interface '%s' is %s %s", EXCERPT_STR(setting->interface),
                include ? "not in" : "left out by", EXCERPT_STR(list->key));
    if (include)
        finding_suggest(finding,
                        lint_suggest(check->lint, span_of(setting->interface), include->names));
}

/* A bad item has its own finding, and like a network might mean any interface. */
static bool names_each_interface(const DeviceIndex *include)
{
    return include && include->names->len > 0 && !include->has_other_items;
}

/* To exclude one port of a device leaves its others. */
static bool is_excluded(const DeviceIndex *exclude, const char *name)
{
    const struct device_item *item = device_index_find(exclude, name);
    return item && (strchr(name, ':') || span_same(item->name, item->text));
}

/* Only these two components read a value for each interface. */
void check_link_value(const struct class_check *check, const struct setting *setting,
                      const char *name)
{
    bool is_tcp = g_str_has_prefix(name, "btl_tcp_");
    if (!is_tcp && !g_str_has_prefix(name, "btl_openib_"))
        return;
    const char *include_key = is_tcp ? TCP_INCLUDE_LIST : "btl_openib_if_include";
    const char *exclude_key = is_tcp ? TCP_EXCLUDE_LIST : "btl_openib_if_exclude";
    const struct setting *include = class_setting(check, include_key);
    const struct setting *exclude = include ? NULL : class_setting(check, exclude_key);
    if (is_open(include) || is_open(exclude))
        return;
    const DeviceIndex *included = include ? class_device_index(check, include_key, include) : NULL;
    g_autofree char *device = is_tcp ? without_link(setting->interface) : NULL;

    /* One line by network serves hosts that use only some of those networks. */
    if (setting->assignment->on_host && span_find(lint_text(check->lint, at_setting(setting)), '/'))
        return;
    if (names_each_interface(included) && !device_index_find(included, setting->interface) &&
        !(device && device_index_find(included, device)))
        report_unused(check, setting, include, included);
    else if (exclude &&
             is_excluded(class_device_index(check, exclude_key, exclude), setting->interface))
        report_unused(check, setting, exclude, NULL);
    /* An included name is looked for once, at the include list. */
    else if (is_tcp && !(is_from_ini(include) && names_each_interface(included)))
        check_present(check, setting);
}
