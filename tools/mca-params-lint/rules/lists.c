#include "lists.h"

#include "inputs/catalog.h"
#include "model/selection.h"
#include "ompi/names.h"
#include "param_key.h"
#include "printable.h"

static struct finding *report(Lint *lint, const Assignment *assignment, enum rule_id rule,
                              struct span item, const char *verdict)
{
    struct location at = lint_at_part(lint, at_value(assignment), item);
    return findings_add(&lint->findings, rule, at, "'%s' %s", EXCERPT(item), verdict);
}

/* These two return false if they have reported an error. */
static bool check_component(Lint *lint, const Assignment *assignment, const char *framework,
                            struct span item, bool excludes)
{
    g_autofree char *name = span_dup(item);
    if (strchr(name, '^')) {
        finding_hint(report(lint, assignment, RULE_COMPONENT_LIST, item,
                            "has a '^', which may only lead the list"),
                     "list the components to use, or after one '^' those to leave out");
        return false;
    }
    if (!excludes && lint->registry && release_has(lint->registry->release, TRAIT_HAS_ORTE) &&
        strcmp(framework, "btl") == 0 && strcmp(name, "sm") == 0) {
        finding_hint(report(lint, assignment, RULE_COMPONENT_LIST, item,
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
    struct finding *finding = report(lint, assignment, RULE_COMPONENT_LIST, item, verdict);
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
        finding_hint(report(lint, assignment, RULE_COMPONENT_LIST, rest, "starts with a space"),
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
                findings_add(&lint->findings, RULE_COMPONENT_LIST, at_value(assignment),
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
        findings_add(&lint->findings, RULE_COMPONENT_LIST, at_value(assignment),
                     "this leaves no %s component of this build that works by itself", framework);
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
        findings_add(&lint->findings, RULE_COMPONENT_LIST, at_value(assignment),
                     "'%s' is left out, and the launcher cannot work without it", lacking);
    else if (lacking)
        findings_add(&lint->findings, RULE_COMPONENT_LIST, at_value(assignment),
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

static void check_zeros(Lint *lint, const Assignment *assignment, const struct link_key *link)
{
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const struct setting *setting = &assignment->settings[i];
        if (!setting->interface || strcmp(setting->value, "0") != 0)
            continue;
        finding_hint(findings_add(&lint->findings, RULE_ZERO_LINK_VALUE, at_setting(setting),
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
        if (strcmp(name, "coll") == 0)
            check_collectives(lint, assignment);
    } else if (assignment->setting_count && link_key_parse(name, &link)) {
        check_interface_values(lint, assignment, &link);
        if (g_str_has_prefix(name, "btl_tcp_"))
            check_zeros(lint, assignment, &link);
    }
}
