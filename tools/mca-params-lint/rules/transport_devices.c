#include "transport_devices.h"

#include "inputs/ompi_reading.h"
#include "interfaces_names.h"
#include "param_key.h"
#include "transport_launchers.h"

struct presence {
    GHashTable *is_anywhere; /* an item's start in its line -> 1 + whether any host has it */
    GHashTable *lowered;     /* the same key -> its finding, while that is no error */
};

void check_blanks(Lint *lint, const Assignment *assignment, enum rule_id rule)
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

static void report_item(Lint *lint, const Assignment *assignment, const struct device_list *list,
                        const struct device_item *item)
{
    bool looks_like_network = (list->traits & LIST_OF_NETWORKS) &&
                              (g_ascii_isdigit(*item->text.start) || span_find(item->text, '/'));
    const char *name = (list->traits & LIST_OF_INTERFACES) ? "interface name" : "device name";
    hint_at_item(findings_add(&lint->findings, RULE_INTERFACE_LIST,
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
        &lint->findings, RULE_INTERFACE_LIST, lint_at_part(lint, at_value(assignment), item->text),
        "'%s' has no port, and so is no device to all but the newest UCX", EXCERPT(item->text));
    finding->severity = SEVERITY_WARNING;
    finding_hint(finding, "write '%s:1'", EXCERPT(item->text));
}

void check_device_list(Lint *lint, const Assignment *assignment, const char *name)
{
    struct device_list list;
    if (!device_list_open(&list, name, lint_text(lint, at_value(assignment))))
        return;
    check_blanks(lint, assignment, RULE_INTERFACE_LIST);
    if (!*assignment->value && strcmp(name, "env.UCX_NET_DEVICES") == 0)
        finding_hint(findings_add(&lint->findings, RULE_INTERFACE_LIST, at_key(assignment),
                                  "an empty list leaves UCX no network device"),
                     "write 'all', or 'unset'");
    for (struct device_item item; device_list_next(&list, &item);) {
        if (!item.is_valid)
            report_item(lint, assignment, &list, &item);
        else if (strcmp(name, "env.UCX_NET_DEVICES") == 0)
            check_port(lint, assignment, &list, &item);
    }
}

struct presence *presence_new(void)
{
    struct presence *presence = g_new(struct presence, 1);
    *presence = (struct presence){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return presence;
}

void presence_free(struct presence *presence)
{
    g_hash_table_unref(presence->is_anywhere);
    g_hash_table_unref(presence->lowered);
    g_free(presence);
}

static bool names_any(const struct device_list *list, const struct device_item *item,
                      const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        if (device_item_names(list, item, names->pdata[i]))
            return true;
    }
    return false;
}

static bool has_address(const struct hardware *hardware, const struct device_list *list,
                        const struct device_item *item)
{
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        /* Every interface that is up has a link-local address, which Open MPI passes over. */
        bool counts = !is_link_local_ipv6(&address->ip) || !(list->traits & LIST_OF_NETWORKS);
        if (counts && device_item_names(list, item, address->label))
            return true;
    }
    return false;
}

/* False also where the hardware does not tell. */
static bool is_missing(const struct group_check *check, const struct device_list *list,
                       const struct device_item *item)
{
    const struct hardware *hardware = check->hardware;
    if (!item->is_valid || group_assumes_interface(check, item->name))
        return false;
    if (item->is_network)
        return hardware->all_addresses && !hardware_is_in(hardware, &item->network);
    if (device_item_is_rdma(list, item))
        return hardware->all_devices && hardware->devices->len &&
               !names_any(list, item, hardware->names);
    bool may_be_device =
        (list->traits & LIST_OF_DEVICES) && name_kind_of(item->name) != NAME_OF_INTERFACE;
    if (may_be_device && (!hardware->all_devices || names_any(list, item, hardware->devices)))
        return false;
    if (hardware->all_addresses)
        return !has_address(hardware, list, item);
    /* `ls` does not show that eth0 has an address labelled eth0:1. */
    struct device_item bare = *item;
    const char *colon = span_find(item->name, ':');
    bare.name.end = colon ? colon : bare.name.end;
    return hardware->all_interfaces && !names_any(list, &bare, hardware->names);
}

static bool is_loopback(const struct device_item *item)
{
    const struct ip_network loopback = {{127}, 8, false};
    if (!item->is_network)
        return span_equals(item->text, "lo");
    return item->is_valid && item->network.prefix >= loopback.prefix &&
           ip_network_contains(&loopback, &item->network);
}

/* How many of a list's items fall in each class. */
struct item_counts {
    guint missing;
    guint loopback;
    guint others;
    guint unsure; /* those of the others that are bad, or whose interface is only assumed */
};

static struct item_counts count_items(const struct group_check *check, struct device_list list)
{
    struct item_counts counts = {0};
    for (struct device_item item; device_list_next(&list, &item);) {
        if (is_loopback(&item))
            counts.loopback++;
        else if (is_missing(check, &list, &item))
            counts.missing++;
        else
            counts.others++;
        counts.unsure += !item.is_valid || group_assumes_interface(check, item.name);
    }
    return counts;
}

static bool is_on_some_host(struct presence *presence, const Lint *lint,
                            const struct device_list *list, const struct device_item *item)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(presence->is_anywhere, item->text.start));
    if (!known) {
        known = 1 + names_any(list, item, interfaces_all_names(lint->target->interfaces));
        g_hash_table_insert(presence->is_anywhere, (void *)item->text.start,
                            GUINT_TO_POINTER(known));
    }
    return known > 1;
}

/* Where the reader quietly takes the next item, one list may serve hosts of several kinds. */
static bool is_fallback(struct presence *presence, const Lint *lint, const struct device_list *list,
                        const struct device_item *item)
{
    bool is_family = (list->traits & LIST_BY_PREFIX) && !g_ascii_isdigit(item->name.end[-1]);
    return !(list->traits & LIST_WARNS) &&
           (item->is_network || is_family || is_on_some_host(presence, lint, list, item));
}

static void say_missing(struct finding *finding, const struct group_check *check,
                        const struct device_list *list, const struct device_item *item)
{
    const struct hardware *hardware = check->hardware;
    bool is_device = device_item_is_rdma(list, item);
    struct span name = is_device ? item->name : item->text;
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
    } else if (names_any(list, item, hardware->names)) {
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

static void report_missing(struct presence *presence, const struct group_check *check,
                           const struct setting *setting, const struct device_list *list,
                           const struct device_item *item, bool stops_job)
{
    Lint *lint = check->lint;
    struct finding *finding =
        findings_add_on(&lint->findings, RULE_MISSING_INTERFACE,
                        lint_at_part(lint, at_setting(setting), item->text), NULL, check->group);
    if (finding)
        say_missing(finding, check, list, item);
    if (finding && !stops_job) {
        finding->severity = SEVERITY_WARNING;
        g_hash_table_insert(presence->lowered, (void *)item->text.start, finding);
    }
    finding = stops_job ? g_hash_table_lookup(presence->lowered, item->text.start) : NULL;
    if (finding)
        finding->severity = SEVERITY_ERROR;
}

static void report_loopback(const struct group_check *check, const struct setting *setting,
                            bool is_alone)
{
    struct finding *finding =
        group_report(check, is_alone ? RULE_NO_USABLE_NETWORK : RULE_LOCAL_NETWORK, setting, NULL);
    if (finding && is_alone) {
        finding_say(finding, "with loopback alone, no interface is left that reaches another host");
        finding_hint(finding, "name the interface of the cluster's network");
    } else if (finding) {
        finding_say(finding, "the TCP BTL tries loopback for other hosts too, so such jobs hang");
        finding_hint(finding, "leave it out: ranks on one host reach each other without it");
    }
}

static void check_loopback(const struct group_check *check, const struct setting *setting,
                           const char *name, struct item_counts counts)
{
    bool is_btl = g_str_has_prefix(name, "btl_tcp_");
    /* PMIx joins ranks to their own host's daemon. */
    if (!counts.loopback || !may_span_hosts(check->lint) || g_str_has_prefix(name, "ptl_"))
        return;
    if (is_btl && !group_may_use_tcp_btl(check))
        return;
    if (is_btl || counts.others + counts.missing == 0)
        report_loopback(check, setting, counts.others + counts.missing == 0);
}

static bool lists_address(struct device_list list, const struct host_address *address)
{
    for (struct device_item item; device_list_next(&list, &item);) {
        if (item.is_network ? item.is_valid && ip_network_contains(&item.network, &address->ip)
                            : device_item_names(&list, &item, address->label))
            return true;
    }
    return false;
}

static void report_none_left(const struct group_check *check, const struct setting *setting,
                             const struct device_list *list, bool needs_other_host)
{
    struct finding *finding = group_report(check, RULE_NO_USABLE_NETWORK, setting, NULL);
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
static void check_exclusions(const struct group_check *check, const struct setting *setting,
                             const char *name, const struct device_list *list)
{
    const GArray *addresses = check->hardware->addresses;
    if (!check->hardware->all_addresses || !may_span_hosts(check->lint) ||
        (list->traits & LIST_OF_DEVICES) || g_str_has_prefix(name, "btl_"))
        return;
    for (guint i = 0; i < addresses->len; i++) {
        const struct host_address *address = &g_array_index(addresses, struct host_address, i);
        if (strcmp(address->interface, "lo") != 0 && !is_link_local_ipv6(&address->ip) &&
            !lists_address(*list, address))
            return;
    }
    report_none_left(check, setting, list, true);
}

/* Reports a list that leaves nothing, or returns false if its missing items are the cause. */
static bool check_launcher_list(const struct group_check *check, const struct setting *setting,
                                const struct launcher_list *launcher,
                                const struct device_list *list, struct item_counts counts)
{
    bool spans_hosts = may_span_hosts(check->lint);
    bool needs_other_host = spans_hosts && !launcher->serves_own_host;
    if (!check->hardware->all_addresses || !*setting->value ||
        (launcher->is_include && counts.unsure))
        return !launcher->is_include || counts.others || (counts.loopback && !needs_other_host);
    g_autoptr(GArray) addresses = launcher_addresses(check->hardware);
    if (launcher_list_leaves_one(launcher, setting->value, addresses, spans_hosts))
        return true;
    if (launcher->is_include && (counts.missing || !counts.others))
        return false;
    report_none_left(check, setting, list, needs_other_host);
    return true;
}

/* Where the series is not known, the lists of oob may be PRRTE's, which is quiet. */
static bool warns_of(const Lint *lint, const struct launcher_list *launcher,
                     const struct device_item *item)
{
    return launcher && launcher->warns_of_absent_network && item->is_network &&
           (!(launcher->launcher == TRAIT_HAS_ORTE) ||
            release_has(lint->flat_values->release, TRAIT_HAS_ORTE));
}

void presence_check(struct presence *presence, const struct group_check *check,
                    const struct setting *setting, const char *name)
{
    struct device_list list;
    if (!device_list_open(&list, name, lint_text(check->lint, at_value(setting->assignment))))
        return;
    const struct launcher_list *launcher = launcher_list_named(name);
    bool includes = !(list.traits & LIST_EXCLUDES);
    if (!includes && !launcher) {
        check_exclusions(check, setting, name, &list);
        return;
    }
    struct item_counts counts = count_items(check, list);
    if (includes)
        check_loopback(check, setting, name, counts);
    bool is_served =
        launcher ? check_launcher_list(check, setting, launcher, &list, counts) : counts.others > 0;
    for (struct device_item item; counts.missing && device_list_next(&list, &item);) {
        if (is_loopback(&item) || !is_missing(check, &list, &item))
            continue;
        bool stops_job = !is_served || ((list.traits & LIST_NEEDS_EACH) && !item.is_network);
        if (stops_job || warns_of(check->lint, launcher, &item) ||
            (includes && !is_fallback(presence, check->lint, &list, &item)))
            report_missing(presence, check, setting, &list, &item, stops_job);
    }
}
