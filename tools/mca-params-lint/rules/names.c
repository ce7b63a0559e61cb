#include "names.h"

#include "frameworks.h"
#include "inputs/catalog.h"
#include "model/names.h"
#include "param_key.h"
#include "variables.h"

static struct finding *report(Lint *lint, const Assignment *assignment, enum rule_id rule,
                              const char *verdict)
{
    return findings_add(&lint->findings, rule, at_key(assignment), "'%s' %s",
                        EXCERPT(lint_text(lint, at_key(assignment))), verdict);
}

static void report_too_early(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;
    struct finding *finding = report(lint, assignment, RULE_NOT_PER_HOST,
                                     "is read before this file, so it cannot be set here");
    if (g_str_has_prefix(key, "mca_base_env_list"))
        finding_hint(finding, "write env.NAME = value for each variable");
    else if (strstr(key, "_file"))
        finding_hint(finding, "set " MCA_ENV_PREFIX "%s in the environment", key);
    else
        finding_hint(finding,
                     "set it in openmpi-mca-params.conf, or start ranks with 'mca-params exec'");
}

/* ompi_info's parsable output does not mark the parameters that only report a fact. */
static bool is_informational(const struct parameter *parameter)
{
    static const char *const marks[] = {
        "_built_with_",   "_have_",           "_algorithm_count", "_major_version",
        "_minor_version", "_release_version", "_library_version", "op_avx_capabilities"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (strstr(parameter->name, marks[i]))
            return true;
    }
    return strcmp(parameter->type, "version_string") == 0;
}

static bool check_known(Lint *lint, const Assignment *assignment, const struct parameter *parameter)
{
    if (is_informational(parameter)) {
        report(lint, assignment, RULE_NOT_PER_HOST, "only reports a fact, and cannot be set");
        return false;
    }
    if (parameter->deprecated) {
        struct finding *finding =
            report(lint, assignment, RULE_DEPRECATED_PARAMETER, "is deprecated");
        if (parameter->synonym_of)
            finding_hint(finding, "write '%s'", EXCERPT_STR(parameter->synonym_of));
    }
    return true;
}

static void report_moved(Lint *lint, const Assignment *assignment, enum destination destination,
                         const char *successor)
{
    if (destination == MOVED_WITHIN_OMPI) {
        finding_hint(report(lint, assignment, RULE_REPLACED_PARAMETER, "is gone from Open MPI 5.0"),
                     "use %s", successor);
        return;
    }
    bool prrte = destination == MOVED_TO_PRRTE;
    struct finding *finding =
        report(lint, assignment, RULE_MOVED_PARAMETER,
               prrte ? "belongs to PRRTE, the launcher of Open MPI 5.0, and has no effect here"
                     : "belongs to PMIx, and has no effect here");
    finding_hint(finding, "set %s in %s-mca-params.conf", EXCERPT_STR(successor ? successor : "it"),
                 prrte ? "prte" : "pmix");
}

static bool check_moved(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;
    const char *successor;
    enum destination destination = catalog_destination(key, &successor);
    bool is_pasted = g_str_has_prefix(key, "prte_mca_") || g_str_has_prefix(key, "pmix_mca_");
    if (is_pasted)
        successor = key + strlen("prte_mca_");
    bool has_moved = lint->registry && lint->registry->series != OMPI_4;
    if (destination == MOVED_NOWHERE || !(has_moved || is_pasted || g_str_has_prefix(key, "prte_")))
        return false;
    report_moved(lint, assignment, destination, successor);
    return true;
}

static bool check_absent(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;
    size_t framework_length = strcspn(key, "_");
    size_t prefix = catalog_component_prefix(key);
    g_autofree char *framework = g_strndup(key, framework_length);
    g_autofree char *component =
        prefix ? g_strndup(key + framework_length + 1, prefix - framework_length - 1) : NULL;

    bool lacks_framework =
        catalog_has_framework(framework) && !registry_components(lint->registry, framework);
    if (!lacks_framework &&
        (!component || registry_has_component(lint->registry, framework, component)))
        return false;
    findings_add(&lint->findings, RULE_ABSENT_COMPONENT, at_key(assignment),
                 "the %s '%s' is not in this build of Open MPI %s",
                 lacks_framework ? "framework" : "component",
                 lacks_framework ? framework : component, lint->registry->version);
    return true;
}

/* Code that several components share, and that a build has only with its library. */
static bool check_absent_support(Lint *lint, const Assignment *assignment)
{
    static const struct {
        const char *mark;
        const char *name;
        const char *witness; /* a parameter that comes with it */
    } supports[] = {
        {"_cuda_", "CUDA", "mpi_common_cuda_verbose"},
        {"_common_ofi_", "libfabric", "opal_common_ofi_provider_include"},
        {"_common_ucx_", "UCX", "opal_common_ucx_verbose"},
        {"_common_verbs_", "verbs", "opal_common_verbs_want_fork_support"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(supports); i++) {
        if (strstr(assignment->key, supports[i].mark) &&
            !registry_find(lint->registry, supports[i].witness)) {
            findings_add(
                &lint->findings, RULE_ABSENT_COMPONENT, at_key(assignment),
                "this parameter needs %s support that this build of Open MPI %s does not list",
                supports[i].name, lint->registry->version);
            return true;
        }
    }
    return false;
}

static void report_unknown(Lint *lint, const Assignment *assignment, const struct link_key *link)
{
    const char *key = assignment->key;
    struct span name = link ? link->list : span_of(key);
    const char *meant = lint_suggest(lint, name, lint->registry->names);
    if (!meant &&
        (check_bare_variable(lint, assignment, true) || check_absent_support(lint, assignment)))
        return;
    struct finding *finding = findings_add(&lint->findings, RULE_UNKNOWN_PARAMETER,
                                           at_key(assignment), "Open MPI %s has no parameter '%s'",
                                           lint->registry->version, EXCERPT_STR(key));
    g_autofree char *whole = meant ? g_strconcat(meant, name.end, NULL) : NULL;
    finding_suggest(finding, whole);
}

/* ompi_info never lists these, so the key that they stem from stands in for them. */
static bool is_per_interface(const Lint *lint, const Assignment *assignment,
                             const struct link_key *link)
{
    g_autofree char *list = span_dup(link->list);
    g_autofree char *framework = span_dup(link->framework);
    g_autofree char *component = span_dup(link->component);
    if (link->interface && registry_find(lint->registry, list))
        return true;
    bool names_interface = link->interface || (assignment->value && strchr(assignment->value, '='));
    return names_interface && !catalog_has_component(framework, component) &&
           registry_has_component(lint->registry, framework, component);
}

bool check_name(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;
    const struct parameter *parameter = registry_find(lint->registry, key);
    if (is_too_early(key, lint->registry ? lint->registry->series : OMPI_ANY)) {
        report_too_early(lint, assignment);
        return false;
    }
    if (parameter)
        return check_known(lint, assignment, parameter);
    if (check_moved(lint, assignment) || check_bare_variable(lint, assignment, false))
        return false;

    /* Only oshmem_info lists the parameters of OpenSHMEM. */
    g_autofree char *framework = g_strndup(key, strcspn(key, "_"));
    struct link_key link;
    bool is_link = link_key_parse(key, &link);
    if (!lint->registry || catalog_is_unlisted(key) ||
        strcmp(project_of(framework), "oshmem") == 0 ||
        (is_link && is_per_interface(lint, assignment, &link)))
        return true;
    if (!check_absent(lint, assignment))
        report_unknown(lint, assignment, is_link ? &link : NULL);
    return false;
}
