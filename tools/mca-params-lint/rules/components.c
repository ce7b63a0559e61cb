/* Checks lists of components, and what they leave a host. */
#include "base/text.h"
#include "checks.h"
#include "inputs/catalog.h"
#include "ompi/values.h"

static struct finding *report(Lint *lint, const Assignment *assignment, const struct rule *rule,
                              struct span item, const char *verdict)
{
    struct location at = lint_at_part(lint, at_value(assignment), item);
    return findings_add(&lint->findings, rule, at, "'%s' %s", EXCERPT(item), verdict);
}

const struct rule RULE_COMPONENT_LIST = {
    "component-list",
    SEVERITY_ERROR,
    NEEDS_REGISTRY,
    "a bad list of components",
    "One leading '^' makes the whole list an exclusion, and may stand nowhere else. A job stops "
    "if it is told to use a component that the build lacks, if coll leaves out basic or libnbc, "
    "if the cm PML has no MTL, or if 5.0's launcher lacks one that it needs, such as hash in gds.",
};

/* These two return false if they have reported an error. */
static bool check_component(Lint *lint, const Assignment *assignment, const char *framework,
                            struct span item, bool excludes)
{
    g_autofree char *name = span_dup(item);
    if (strchr(name, '^')) {
        finding_hint(report(lint, assignment, &RULE_COMPONENT_LIST, item,
                            "has a '^', which may only lead the list"),
                     "list the components to use, or after one '^' those to leave out");
        return false;
    }
    if (!excludes && lint->registry && release_has(lint->registry->release, TRAIT_HAS_ORTE) &&
        strcmp(framework, "btl") == 0 && strcmp(name, "sm") == 0) {
        finding_hint(report(lint, assignment, &RULE_COMPONENT_LIST, item,
                            "is a stub in Open MPI 4.1, and stops the job"),
                     "write 'vader', which 5.0 takes too");
        return false;
    }
    const GPtrArray *built = registry_components(lint->registry, framework);
    bool is_real = catalog_has_component(framework, name);
    if (!built || !*name || registry_has_component(lint->registry, framework, name) ||
        (is_real && excludes))
        return true;

    /* PRRTE and PMIx warn in each job, and go on with the rest of the list. */
    bool is_launchers = is_launcher_key(framework, lint->flat_values->release);
    const char *verdict = is_launchers ? "is no component of this build"
                          : is_real    ? "is not in this build, so jobs would stop"
                                       : "is no component of this framework";
    struct finding *finding = report(lint, assignment, &RULE_COMPONENT_LIST, item, verdict);
    if (strpbrk(name, " \t;")) {
        finding_hint(finding, "separate the names with commas");
        return false;
    }
    /* To exclude what is not there does no harm. */
    if (excludes)
        finding->severity = SEVERITY_NOTE;
    if (!is_real)
        finding_suggest(finding, lint_suggest(lint, item, built));
    return excludes;
}

static bool check_components(Lint *lint, const Assignment *assignment, const char *framework)
{
    struct span rest = span_trim(lint_text(lint, at_value(assignment)));
    bool excludes = false;
    while (span_skip_nocase(&rest, "^"))
        excludes = true;
    if (excludes && !span_is_empty(rest) && is_blank(*rest.start))
        finding_hint(report(lint, assignment, &RULE_COMPONENT_LIST, rest, "starts with a space"),
                     "write the first name right after the '^'");
    bool are_real = true;
    for (struct span item; span_split(&rest, ',', &item);)
        are_real &= check_component(lint, assignment, framework, item, excludes);
    return are_real;
}

/* The others bring only some operations, and every communicator needs them all. */
static void check_collectives(Lint *lint, const Assignment *assignment)
{
    static const char *const needed[] = {"basic", "libnbc"};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        if (!selection_allows(assignment->value, needed[i])) {
            finding_hint(
                findings_add(&lint->findings, &RULE_COMPONENT_LIST, at_value(assignment),
                             "'%s' is left out, so some collectives are missing and jobs stop",
                             needed[i]),
                "keep basic and libnbc, or raise another component's priority instead");
            return;
        }
    }
}

/* Only a list of real components is judged here, since any other has a finding already. */
static void check_one_is_left(Lint *lint, const Assignment *assignment, const char *framework)
{
    static const char *const needed[] = {"pml", "fs", "fbtl", "fcoll", NULL};
    static const char *const wrappers[] = {"monitoring", "v", NULL};
    const GPtrArray *built = registry_components(lint->registry, framework);
    if (!built || !g_strv_contains(needed, framework))
        return;
    bool names_built_one = *assignment->value == '^';
    for (guint i = 0; i < built->len; i++) {
        bool is_allowed = selection_allows(assignment->value, built->pdata[i]);
        if (is_allowed && !g_strv_contains(wrappers, built->pdata[i]))
            return;
        names_built_one = names_built_one || is_allowed;
    }
    if (names_built_one)
        findings_add(&lint->findings, &RULE_COMPONENT_LIST, at_value(assignment),
                     "this leaves no %s component of this build that works by itself", framework);
}

static void check_first_pml_only(Lint *lint, const Assignment *assignment)
{
    guint count = 0;
    for (const char *const *pml = main_pmls; *pml; pml++)
        count += selection_allows(assignment->value, *pml);
    if (count < 2 || *assignment->value == '^' || !*assignment->value)
        return;
    struct finding *finding =
        findings_add(&lint->findings, &RULE_COMPONENT_LIST, at_value(assignment),
                     "only the first PML of a list counts, so there is none to fall back on");
    finding->severity = SEVERITY_WARNING;
    finding_hint(finding,
                 "name one, or let Open MPI choose and leave out the unwanted ones after a '^'");
}

/* Any host may run mpirun or a daemon. */
static void check_launcher_can_work(Lint *lint, const Assignment *assignment, const char *framework)
{
    const GPtrArray *built = registry_components(lint->registry, framework);
    const char *lacking =
        component_lacking_in_process(framework, assignment->value, built, PROCESS_MPIRUN);
    if (!lacking)
        lacking = component_lacking_in_process(framework, assignment->value, built, PROCESS_DAEMON);
    if (lacking && *lacking)
        findings_add(&lint->findings, &RULE_COMPONENT_LIST, at_value(assignment),
                     "'%s' is left out, and the launcher cannot work without it", lacking);
    else if (lacking)
        findings_add(&lint->findings, &RULE_COMPONENT_LIST, at_value(assignment),
                     "this leaves the launcher no %s component of this build", framework);
}

static bool reads_interface_values(const struct link_key *link)
{
    g_autofree char *framework = span_dup(link->framework);
    g_autofree char *component = span_dup(link->component);
    return !catalog_has_component(framework, component) ||
           (strcmp(framework, "btl") == 0 &&
            (strcmp(component, "tcp") == 0 || strcmp(component, "openib") == 0));
}

const struct rule RULE_NO_INTERFACE_VALUES = {
    "no-interface-values",
    SEVERITY_WARNING,
    0,
    "per-interface values that nothing reads",
    "Of Open MPI's own components, only btl_tcp and btl_openib read a bandwidth or latency for "
    "each interface. Components from elsewhere are not judged.",
};

static void check_interface_values(Lint *lint, const Assignment *assignment,
                                   const struct link_key *link)
{
    const struct setting *last = &assignment->settings[assignment->setting_count - 1];
    if (last->interface && !reads_interface_values(link))
        finding_hint(findings_add(&lint->findings, &RULE_NO_INTERFACE_VALUES, at_setting(last),
                                  "%s_%s reads no per-interface values", EXCERPT(link->framework),
                                  EXCERPT(link->component)),
                     "give '%s' a plain number", EXCERPT(link->list));
}

const struct rule RULE_ZERO_LINK_VALUE = {
    "zero-link-value",
    SEVERITY_NOTE,
    0,
    "a bandwidth or latency of 0",
    "0 tells the TCP BTL to choose the value itself. To turn an interface off, leave it out of "
    "btl_tcp_if_include or put it in btl_tcp_if_exclude.",
};

static void check_zeros(Lint *lint, const Assignment *assignment, const struct link_key *link)
{
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const struct setting *setting = &assignment->settings[i];
        if (!setting->interface || strcmp(setting->value, "0") != 0)
            continue;
        finding_hint(findings_add(&lint->findings, &RULE_ZERO_LINK_VALUE, at_setting(setting),
                                  "0 means %s, and does not turn '%s' off",
                                  link->quantity == MCA_PARAMS_BANDWIDTH ? "auto-detect"
                                                                         : "the default latency",
                                  EXCERPT_STR(setting->interface)),
                     "to do that, leave it out with btl_tcp_if_include or btl_tcp_if_exclude");
    }
}

void check_lists(Lint *lint, const Assignment *assignment)
{
    g_autofree char *name = parameter_name(assignment->key, lint->flat_values->release);
    struct link_key link;
    if (catalog_has_framework(name) || registry_components(lint->registry, name)) {
        bool are_real = check_components(lint, assignment, name);
        if (are_real && release_has(lint->flat_values->release, TRAIT_HAS_PRRTE))
            check_launcher_can_work(lint, assignment, name);
        check_one_is_left(lint, assignment, name);
        if (are_real && strcmp(name, "pml") == 0)
            check_first_pml_only(lint, assignment);
        if (strcmp(name, "coll") == 0)
            check_collectives(lint, assignment);
    } else if (assignment->setting_count && link_key_parse(name, &link)) {
        check_interface_values(lint, assignment, &link);
        if (g_str_has_prefix(name, "btl_tcp_"))
            check_zeros(lint, assignment, &link);
    }
}

const struct rule RULE_NO_COMMON_BTL = {
    "no-common-btl",
    SEVERITY_ERROR,
    0,
    "hosts with no network BTL in common",
    "A job across them stops with 'unable to reach each other'. Hosts whose pml list leaves out "
    "ob1 are not judged.",
};

static const struct reach_words btl_words = {
    &RULE_NO_COMMON_BTL,
    "these hosts have no network BTL in common with others, so a job across both cannot run",
    "this leaves no network BTL, so a job cannot span these hosts",
    "allow one, such as tcp, on all of them",
    .clash = NULL,
};

const struct rule RULE_MISSING_SELF = {
    "missing-self",
    SEVERITY_ERROR,
    0,
    "a BTL list without 'self'",
    "A rank needs the self BTL to send to itself, and many collectives do that.",
};

static void check_self(const struct class_check *check, const struct setting *btl)
{
    if (!is_from_ini(btl) || selection_allows(btl->value, "self"))
        return;
    struct finding *finding = class_report(check, &RULE_MISSING_SELF, btl, NULL);
    if (!finding)
        return;
    finding_say(finding, "'self' is missing, so a rank cannot send to itself");
    if (*btl->value == '^')
        finding_hint(finding, "do not exclude it");
    else
        finding_hint(finding, "write '%s,self'", EXCERPT_STR(btl->value));
}

static bool lacks_ipv6(const Hardware *hardware)
{
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (address->ip.is_ipv6 && !is_link_local_ipv6(&address->ip) && !address->is_loopback)
            return false;
    }
    return hardware->all_addresses;
}

/* The line that leaves the TCP BTL no address on these hosts, or NULL. */
static const struct setting *disabled_tcp(const struct class_check *check)
{
    const struct setting *family = class_setting(check, "btl_tcp_disable_family");
    return family && strcmp(family->value, "4") == 0 && lacks_ipv6(check->hardware) ? family : NULL;
}

static bool has_hardware_for(const struct class_check *check, const char *btl)
{
    if (strcmp(btl, "tcp") == 0)
        return !disabled_tcp(check);
    /* Without this parameter the ofi BTL does one-sided transfers only. */
    return !class_has_only_ethernet(check) ||
           (strcmp(btl, "ofi") == 0 && class_setting(check, "btl_ofi_mode"));
}

/* A bit for each BTL that reaches other hosts. */
static guint network_btls(const struct class_check *check, const char *selection)
{
    static const char *const local[] = {"self", "sm", "smcuda", "vader", NULL};
    static const char *const usual[] = {"tcp", "ofi", "openib", "portals4", "uct", "ugni", "usnic"};
    const GPtrArray *built = registry_components(check->lint->registry, "btl");
    guint bits = 0;
    for (guint i = 0; i < (built ? MIN(built->len, 32) : G_N_ELEMENTS(usual)); i++) {
        const char *name = built ? built->pdata[i] : usual[i];
        bits |= (guint)(selection_allows(selection, name) && !g_strv_contains(local, name) &&
                        has_hardware_for(check, name))
                << i;
    }
    return bits;
}

static bool excludes_loopback(const char *value)
{
    struct device_list list;
    device_list_open(&list, TCP_EXCLUDE_LIST, span_of(value));
    return !device_list_admits(list, &loopback_address);
}

const struct rule RULE_LOOPBACK_NOT_EXCLUDED = {
    "loopback-not-excluded",
    SEVERITY_WARNING,
    0,
    "an exclude list that lets loopback in",
    "btl_tcp_if_exclude replaces its default, which holds the loopback network. Add 'lo'.",
};

static void check_loopback(const struct class_check *check)
{
    const struct setting *exclude = class_setting(check, "btl_tcp_if_exclude");
    if (!is_from_ini(exclude) || excludes_loopback(exclude->value) ||
        class_setting(check, "btl_tcp_if_include"))
        return;
    struct finding *finding = class_report(check, &RULE_LOOPBACK_NOT_EXCLUDED, exclude, NULL);
    if (finding) {
        const char *list = exclude->value;
        finding_say(finding, "this list replaces the default, so loopback is no longer excluded");
        finding_hint(finding, "write 'lo%s%s'", *list ? "," : "", EXCERPT_STR(list));
    }
}

static void check_mtls(const struct class_check *check)
{
    const struct setting *pml = class_setting(check, "pml");
    const struct setting *mtl = class_setting(check, "mtl");
    const GPtrArray *built = registry_components(check->lint->registry, "mtl");
    if (!built || !selects_only(check->lint, "pml", class_pml(check), "cm"))
        return;
    /* A list of components to use has its own finding for each that the build lacks. */
    bool has_one = mtl && *mtl->value != '^';
    for (guint i = 0; i < built->len; i++)
        has_one = has_one || selection_allows(value_of(mtl), built->pdata[i]);
    struct finding *finding =
        has_one ? NULL : class_report_pair(check, &RULE_COMPONENT_LIST, pml, mtl);
    if (finding) {
        finding_say(finding, "the cm PML has no MTL left in this build, so jobs stop");
        finding_hint(finding, "allow an MTL, or write 'pml = ob1'");
    }
}

void check_btls(const struct class_check *check)
{
    check_loopback(check);
    check_mtls(check);
    if (!selection_allows(class_pml(check), "ob1"))
        return;
    const struct setting *btl = class_setting(check, "btl");
    check_self(check, btl);
    guint bits = network_btls(check, value_of(btl));
    if (is_from_ini(btl) && !selection_allows(btl->value, "tcp") && !check->hardware->all_devices &&
        may_span_hosts(check->lint))
        class_skip(check, SKIPPED_RDMA);
    if (selection_allows(value_of(btl), "tcp") && disabled_tcp(check))
        btl = disabled_tcp(check);
    /* What a flat file alone does is not this file's fault. */
    if (bits || is_from_ini(btl))
        mutual_reach_record_bits(check, &btl_words, bits, btl, SEVERITY_ERROR);
}
