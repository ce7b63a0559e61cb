/* Checks the settings of mpirun and its daemons: options, placement, ports, folders
 * and address families. */
#include "base/text.h"
#include "checks.h"
#include "format/evaluator.h"
#include "inputs/catalog.h"
#include "ompi/values.h"
#include "process/launcher_faults.h"

static void check_section(Lint *lint, const struct section *section, bool is_for_ranks)
{
    for (guint i = section->first; i < section->end; i++) {
        const Assignment *line = lint->document->assignments->pdata[i];
        bool has_each = line->prefixes & PREFIX_EACH;
        if ((is_for_ranks || has_each) && only_daemons_read(line->key, lint->flat_values->release))
            finding_hint(
                findings_add(&lint->findings, &RULE_LAUNCHER_ONLY, at_key(line),
                             "only mpirun and its daemons read %s, and they have no local rank",
                             EXCERPT_STR(line->key)),
                has_each ? "write one value, without each"
                         : "move the line to a section without local_rank=");
    }
}

void check_daemon_lines(Lint *lint, guint build)
{
    const Document *document = lint->document;
    static const Host any_launcher = {.is_launcher = true};
    static const Host any_process = {0};
    g_autoptr(Evaluator) daemon = evaluator_new(document->groups, &any_launcher);
    g_autoptr(Evaluator) anyone = evaluator_new(document->groups, &any_process);
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if (lint->section_builds[i] >> build & 1)
            check_section(lint, section,
                          !span_is_empty(section->patterns) &&
                              evaluator_answer(daemon, section->patterns) == ANSWER_NO &&
                              evaluator_answer(anyone, section->patterns) != ANSWER_NO);
    }
}

#define OPTIONS                                                                                    \
    "error-nonzero-status show-progress notifyerrors recoverable autorestart continuous "          \
    "exec-agent default-exec-agent stop-on-exec stop-in-init stop-in-app get-stack-traces "        \
    "report-state-on-timeout aggregate-help output-proctable"

/* mpirun knows these too. After a number it loses its place in the list, and reads past its end. */
static const struct {
    const char *option;
    const char *effect;
    const char *hint;
} harmful_options[] = {
    {"donotlaunch", "no job starts a rank", "give it only to a single mpirun"},
    {"max-restarts", "mpirun can crash", "set state_base_max_restarts"},
    {"timeout", "mpirun can crash", "give mpirun '--timeout'"},
    {"spawn-timeout", "mpirun can crash", "leave it out"},
};

static struct finding *report_option(Lint *lint, const Assignment *assignment, struct span item,
                                     const char *effect)
{
    return findings_add(&lint->findings, &RULE_INVALID_VALUE,
                        lint_at_part(lint, at_value(assignment), item), "with '%s' here, %s",
                        EXCERPT(item), effect);
}

static struct span name_of(struct span item)
{
    const char *equals = span_find(item, '=');
    return (struct span){item.start, equals ? equals : item.end};
}

static bool is_one_of_options(struct span item, const char *options)
{
    return !span_is_empty(item) && prrte_takes_word_for(name_of(item), options);
}

static void check_option(Lint *lint, const Assignment *assignment, struct span item)
{
    if (is_one_of_options(item, OPTIONS)) {
        if (name_of(item).end + 1 == item.end)
            finding_hint(report_option(lint, assignment, item, "jobs stop"),
                         "give a value after the '='");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(harmful_options); i++) {
        if (is_one_of_options(item, harmful_options[i].option)) {
            finding_hint(report_option(lint, assignment, item, harmful_options[i].effect), "%s",
                         harmful_options[i].hint);
            return;
        }
    }
    finding_hint(report_option(lint, assignment, item, "jobs stop"), "it takes: " OPTIONS);
}

void check_runtime_options(Lint *lint, const Assignment *assignment)
{
    struct span rest = lint_text(lint, at_value(assignment));
    struct span notices = span_of("");
    bool outlives_errors = false;
    for (struct span item; span_split(&rest, ',', &item);) {
        if (!span_is_empty(item))
            check_option(lint, assignment, item);
        /* For these three, mpirun asks only whether the option is there. */
        notices = is_one_of_options(item, "notifyerrors") ? item : notices;
        outlives_errors |= is_one_of_options(item, "recoverable continuous");
    }
    if (!span_is_empty(notices) && !outlives_errors)
        finding_hint(report_option(lint, assignment, notices, "jobs stop"),
                     "add 'recoverable' or 'continuous'");
}

void check_error_notices(const struct class_check *check)
{
    const struct setting *notices = class_setting(check, "state_base_notify_errors");
    if (!is_from_ini(notices) || !class_turns_on(check, "state_base_notify_errors") ||
        class_turns_on(check, "state_base_recoverable") ||
        class_turns_on(check, "state_base_continuous"))
        return;
    struct finding *finding = class_report(check, &RULE_INVALID_VALUE, notices, NULL);
    if (!finding)
        return;
    finding_say(finding, "only a job that outlives an error can be notified of it, so jobs stop");
    finding_hint(finding, "turn state_base_recoverable or state_base_continuous on too");
}

/* One host's mapping. */
struct mapping {
    const struct class_check *check;
    const struct setting *line; /* or NULL */
    struct placement placement;
};

const struct rule RULE_PLACEMENT_CONFLICT = {
    "placement-conflict",
    SEVERITY_ERROR,
    NEEDS_REGISTRY,
    "a mapping that does not go with the binding or ranking",
    "The mpirun of 5.0 binds a rank only within the object that it mapped the rank to, which is a "
    "core unless a line says otherwise. It ranks by fill or span only over such objects. With "
    "pe=N it binds only to cores or hardware threads, and the object must hold several. A job "
    "that brings no flags of its own then stops. Each host is judged as if it ran mpirun. Of "
    "prte-mca-params.conf, a saved registry shows the mapping but not the binding, and only if it "
    "holds the output of prte_info.",
};

static struct finding *report_placement(const struct mapping *mapping, const struct setting *other)
{
    return class_report_pair(mapping->check, &RULE_PLACEMENT_CONFLICT, mapping->line, other);
}

static void check_binding(const struct mapping *mapping, const struct setting *binding)
{
    struct span target = placement_of("bindto", value_of(binding)).object;
    struct finding *finding = object_is_larger(target, mapping->placement.object)
                                  ? report_placement(mapping, binding)
                                  : NULL;
    if (!finding)
        return;
    finding_say(finding, "a rank that is mapped to a %s cannot be bound to a %s, so jobs stop",
                EXCERPT(mapping->placement.object), EXCERPT(target));
    finding_hint(finding, "map by %s too", EXCERPT(target));
}

static bool object_has_one_cpu(const struct mapping *mapping)
{
    bool counts_hwthreads = mapping_has_modifier(mapping->line->value, "hwtcpus") ||
                            class_turns_on(mapping->check, "hwloc_base_use_hwthreads_as_cpus");
    return span_equals(mapping->placement.policy, "hwthread") ||
           (span_equals(mapping->placement.policy, "core") && !counts_hwthreads);
}

static void check_room_for_cpus(const struct mapping *mapping)
{
    struct finding *finding = object_has_one_cpu(mapping) ? report_placement(mapping, NULL) : NULL;
    if (!finding)
        return;
    finding_say(finding, "a %s has no room for a rank with several CPUs, so jobs stop",
                EXCERPT(mapping->placement.policy));
    finding_hint(finding, "map by slot, numa or package");
}

static void check_binding_to_cpus(const struct mapping *mapping, const struct setting *binding)
{
    struct span target = placement_of("bindto", value_of(binding)).policy;
    bool is_served =
        span_is_empty(target) || span_equals(target, "core") || span_equals(target, "hwthread");
    struct finding *finding = is_served ? NULL : report_placement(mapping, binding);
    if (!finding)
        return;
    finding_say(finding, "a rank with several CPUs must be bound to them, so jobs stop");
    finding_hint(finding, "bind to core or hwthread");
}

static void check_ranking(const struct mapping *mapping, const struct setting *ranking)
{
    struct span order = placement_of("rankby", value_of(ranking)).policy;
    bool needs_objects = span_equals(order, "fill") || span_equals(order, "span");
    /* A file of hosts or of ranks gives the order itself. */
    bool is_served = !span_is_empty(mapping->placement.object) ||
                     span_equals(mapping->placement.policy, "seq") ||
                     span_equals(mapping->placement.policy, "rankfile");
    struct finding *finding =
        needs_objects && !is_served ? report_placement(mapping, ranking) : NULL;
    if (!finding)
        return;
    finding_say(finding, "ranking by %s needs a mapping by an object, so jobs stop",
                EXCERPT(order));
    finding_hint(finding, "rank by slot or node, or map by core, numa or package");
}

static void check_mapper(const struct mapping *mapping, const struct setting *mappers)
{
    const char *needed = mapper_for(mapping->placement.policy);
    struct finding *finding =
        selection_allows(value_of(mappers), needed) ? NULL : report_placement(mapping, mappers);
    if (!finding)
        return;
    finding_say(finding, "mapping by %s needs the component %s of rmaps, so jobs stop",
                EXCERPT(mapping->placement.policy), needed);
    finding_hint(finding, "remove the line for rmaps, since the mapping chooses its component");
}

void check_placement(const struct class_check *check)
{
    const struct registry *registry = check->lint->registry;
    if (!registry || !release_has(registry->release, TRAIT_HAS_TESTED_PRRTE_POLICIES))
        return;
    const struct setting *line = class_setting(check, "mapby");
    const struct setting *binding = class_setting(check, "bindto");
    const struct setting *ranking = class_setting(check, "rankby");
    const struct setting *mappers = class_setting(check, "rmaps");
    if (!line && !binding && !ranking && !mappers)
        return;
    struct mapping mapping = {check, line, placement_of("mapby", value_of(line))};
    /* A refused policy has a finding of its own, and modifiers alone go with any binding. */
    if (span_is_empty(mapping.placement.policy))
        return;
    if (line && cpus_per_rank(registry, line->value) > 1) {
        check_room_for_cpus(&mapping);
        check_binding_to_cpus(&mapping, binding);
    } else {
        check_binding(&mapping, binding);
    }
    check_ranking(&mapping, ranking);
    check_mapper(&mapping, mappers);
}

/* The launcher takes any text, and listens on a port that the firewall does not expect. */
void check_port_list(Lint *lint, const Assignment *assignment)
{
    /* This means any port. */
    if (strcmp(assignment->value, "-1") == 0)
        return;
    bool has_an_item = assignment->value[strspn(assignment->value, ", ")] != '\0';
    if (*assignment->value && !has_an_item)
        findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                     "the list holds no port");
    struct span rest = lint_text(lint, at_value(assignment));
    for (struct port_range range; port_list_next(&rest, &range);) {
        if (!range.is_well_formed)
            finding_hint(findings_add(&lint->findings, &RULE_MISREAD_VALUE,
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

const struct rule RULE_PORT_CONFLICT = {
    "port-conflict",
    SEVERITY_ERROR,
    0,
    "ports that two listeners of a host share",
    "PMIx opens its port before the launcher of 5.0 does, which tries only the first of its "
    "static ports. Without that port no daemon can call it. mpirun also listens on every one of "
    "its dynamic ports, so ranks on its host find none there for the TCP BTL; that is a warning. "
    "Each host is judged as if it ran mpirun.",
};

static void check_against_pmix(const struct class_check *check, const struct setting *list,
                               bool is_static)
{
    const struct setting *of_pmix = class_setting(check, "ptl_base_ipv4_port");
    long port = list && of_pmix ? only_port_in(list, is_static) : 0;
    if (!port || port != only_port_in(of_pmix, false) ||
        !release_has(check->lint->flat_values->release, TRAIT_HAS_PRRTE))
        return;
    struct finding *finding = class_report_pair(check, &RULE_PORT_CONFLICT, list, of_pmix);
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
static void check_against_btl(const struct class_check *check, const struct setting *list)
{
    const struct setting *lowest = class_setting(check, "btl_tcp_port_min_v4");
    long first = number_of(lowest);
    long count = number_of(class_setting(check, "btl_tcp_port_range_v4"));
    if (!list || !first || !count || !has_item_around(list, first, first + count - 1) ||
        !class_may_use_tcp_btl(check))
        return;
    struct finding *finding = class_report_pair(check, &RULE_PORT_CONFLICT, list, lowest);
    if (!finding)
        return;
    finding->severity = SEVERITY_WARNING;
    finding_say(finding, "mpirun listens on all of its dynamic ports, which leaves none for the "
                         "TCP BTL of ranks on its host");
    finding_hint(finding, "give each a range of its own");
}

void check_port_conflicts(const struct class_check *check)
{
    if (!may_span_hosts(check->lint))
        return;
    const struct setting *dynamic = class_setting(check, "oob_tcp_dynamic_ipv4_ports");
    check_against_pmix(check, class_setting(check, "oob_tcp_static_ipv4_ports"), true);
    check_against_pmix(check, dynamic, false);
    check_against_btl(check, dynamic);
}

struct session_keys {
    const char *forbidden;
    const char *for_all;
    const char *for_mpirun;
    const char *for_daemons;
};

/* The daemons of 4.1 ignore orte_remote_tmpdir_base. */
static const struct session_keys orte_keys = {"orte_no_session_dirs", "orte_tmpdir_base",
                                              "orte_local_tmpdir_base", ""};
static const struct session_keys prrte_keys = {PRRTE_FORBIDDEN_FOLDERS, "prte_tmpdir_base",
                                               "prte_local_tmpdir_base", "prte_remote_tmpdir_base"};

static void check_folder(const struct class_check *check, const struct setting *forbidden,
                         const struct setting *chosen)
{
    const char *folder = chosen ? chosen->value : "/tmp";
    struct finding *finding = session_folder_is_forbidden(folder, forbidden->value)
                                  ? class_report_pair(check, &RULE_INVALID_VALUE, forbidden, chosen)
                                  : NULL;
    if (!finding)
        return;
    finding_say(finding, "%s forbids the session folder %s, so jobs stop%s", forbidden->key,
                EXCERPT_STR(folder), chosen ? "" : " unless TMPDIR names another");
    finding_hint(finding, "it forbids each path that starts with one of its items");
    if (!chosen)
        finding->severity = SEVERITY_WARNING;
}

void check_session_folders(const struct class_check *check)
{
    const struct session_keys *keys =
        release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE) ? &orte_keys : &prrte_keys;
    const struct setting *forbidden = class_setting(check, keys->forbidden);
    if (!forbidden)
        return;
    const struct setting *for_all = class_setting(check, keys->for_all);
    check_folder(check, forbidden, for_all ? for_all : class_setting(check, keys->for_mpirun));
    if (!for_all && may_span_hosts(check->lint))
        check_folder(check, forbidden, class_setting(check, keys->for_daemons));
}

/* Asks what the plug-in asks before it stops a job. */
static bool leaves_no_address(const struct class_check *check, const struct setting *line)
{
    if (!check->hardware->all_addresses)
        return false;

    return line == launcher_line_without_address(check->view->outcome, check->hardware,
                                                 may_span_hosts(check->lint));
}

static void report_no_address(const struct class_check *check, const struct setting *line)
{
    struct finding *finding = class_report(check, &RULE_NO_USABLE_NETWORK, line, NULL);
    if (!finding)
        return;
    finding_say(finding, "without this family, the launcher has no address that it can use");
    finding_hint(finding, "remove the line for these hosts");
}

/* No listing tells whether PMIx sees a host's IPv6 addresses. That of Open MPI 5.0.3 does not. */
static void warn_without_ipv4(const struct class_check *check, const struct setting *line)
{
    struct finding *finding = class_report(check, &RULE_INVALID_VALUE, line, NULL);
    if (!finding)
        return;
    finding->severity = SEVERITY_WARNING;
    finding_say(finding, "without IPv4, jobs fail unless the launcher was built with IPv6");
}

void check_address_families(const struct class_check *check)
{
    static const char *const switches[] = {PRRTE_DISABLE_IPV4, PRRTE_DISABLE_IPV6,
                                           PMIX_DISABLE_IPV4, PMIX_DISABLE_IPV6};
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        const struct setting *line = class_setting(check, switches[i]);
        if (!is_from_ini(line) || !class_turns_on(check, switches[i]))
            continue;
        if (leaves_no_address(check, line))
            report_no_address(check, line);
        else if (strstr(switches[i], "ipv4"))
            warn_without_ipv4(check, line);
    }
}
