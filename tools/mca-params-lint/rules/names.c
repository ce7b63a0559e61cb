/* Checks that each key is a parameter, and that this file can set it. */
#include "ompi/names.h"
#include "base/text.h"
#include "checks.h"
#include "inputs/catalog.h"

static char *without_launcher_project(const Lint *lint, struct span typo)
{
    g_autofree char *key = span_dup(typo);
    return g_strdup(
        release_has(lint->registry->release, TRAIT_HAS_ORTE) ? key : launcher_parameter_name(key));
}

static bool is_worth_setting(const Lint *lint, const char *name)
{
    return !registry_find(lint->registry, name)->is_informational &&
           !catalog_is_never_read(name, lint->registry->release);
}

static bool is_same_word(const char *typed, const char *word)
{
    size_t limit = edits_allowed(strlen(typed));
    return g_str_has_prefix(word, typed) || g_str_has_prefix(typed, word) ||
           edit_distance(typed, word, limit) <= limit;
}

/* In a long name, a few edits also turn "enable" into "disable", or "oob" into "btl". */
static bool has_same_words(const char *typo, const char *name)
{
    g_auto(GStrv) typed = g_strsplit(typo, "_", -1);
    g_auto(GStrv) words = g_strsplit(name, "_", -1);
    if (g_strv_length(typed) != g_strv_length(words))
        return edit_distance(typo, name, 2) <= 2;
    for (guint i = 0; words[i]; i++) {
        if (!is_same_word(typed[i], words[i]))
            return edit_distance(typo, name, 1) <= 1;
    }
    return true;
}

const char *misspelt_parameter(Lint *lint, struct span typo)
{
    g_autofree char *text = without_launcher_project(lint, typo);
    const char *name = suggest(text, lint->registry->names, &lint->suggestion_budget);
    return name && has_same_words(text, name) && is_worth_setting(lint, name) ? name : NULL;
}

static bool lacks_a_word(const char *typo, const char *name)
{
    return has_one_more_word(name, typo) ||
           (g_str_has_prefix(name, typo) && strrchr(name, '_') == name + strlen(typo));
}

/* Without its first word, a name would be of another framework. */
static bool has_a_spare_word(const char *typo, const char *name)
{
    return strncmp(typo, name, strcspn(typo, "_") + 1) == 0 && has_one_more_word(typo, name);
}

/* Few know which part of PRRTE has what, as with rmaps_default_binding_policy. */
static bool has_wrong_framework(const char *typo, const char *name)
{
    const char *rest = strchr(typo, '_');
    /* Many frameworks have a verbosity, and a single word says too little. */
    return rest && g_strcmp0(rest, strchr(name, '_')) == 0 && strchr(rest + 1, '_') &&
           strcmp(rest, "_base_verbose") != 0 && launcher_project_of(typo) == PROJECT_PRRTE &&
           launcher_project_of(name) == PROJECT_PRRTE;
}

/* The name lacks a word, has one too many, or starts with the wrong one. */
static const char *misworded_parameter(Lint *lint, struct span typo)
{
    g_autofree char *text = without_launcher_project(lint, typo);
    const GPtrArray *names = lint->registry->names;
    const char *best = NULL;
    for (guint i = 0; i < names->len && lint->suggestion_budget > 0; i++) {
        const char *name = names->pdata[i];
        lint->suggestion_budget--;
        bool fits = lacks_a_word(text, name) || has_a_spare_word(text, name) ||
                    has_wrong_framework(text, name);
        if (fits && is_worth_setting(lint, name) && (!best || strlen(name) < strlen(best)))
            best = name;
    }
    return best;
}

static struct finding *report(Lint *lint, const Assignment *assignment, const struct rule *rule,
                              const char *verdict)
{
    return findings_add(&lint->findings, rule, at_key(assignment), "'%s' %s",
                        EXCERPT(lint_text(lint, at_key(assignment))), verdict);
}

static void hint_at_replacement(const Lint *lint, struct finding *finding,
                                const Assignment *assignment)
{
    finding->hint = successor_advice(lint->registry, assignment->key, assignment->value);
    if (!finding->hint)
        finding_hint(finding, "remove the line");
}

const struct rule RULE_NOT_PER_HOST = {
    "not-per-host",
    SEVERITY_ERROR,
    NEEDS_REGISTRY,
    "a parameter that this file cannot set",
    "Some parameters only report a fact. Others are acted on before any plug-in loads; the "
    "plug-in leaves them alone, and they need the environment, a flat file or 'mca-params exec'.",
};

static void report_too_early(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;
    struct finding *finding = report(lint, assignment, &RULE_NOT_PER_HOST,
                                     "is read before this file, so it cannot be set here");
    if (catalog_is_never_read(key, registry_release(lint->registry)))
        hint_at_replacement(lint, finding, assignment);
    else if (launcher_project_of(key))
        finding_hint(finding, "set it in %s-mca-params.conf",
                     launcher_project_of(key) == PROJECT_PMIX ? "pmix" : "prte");
    else if (g_str_has_prefix(key, "mca_base_env_list"))
        finding_hint(finding, "write env.NAME = value for each variable");
    else if (strstr(key, "_file"))
        finding_hint(finding, "set " MCA_ENV_PREFIX "%s in the environment", key);
    else
        finding_hint(finding,
                     "set it in openmpi-mca-params.conf, or start ranks with 'mca-params exec'");
}

/* Where Open MPI lacks its plug-in too, one note about the whole file says enough. */
static void check_launcher_plugin(Lint *lint, const Assignment *assignment)
{
    const struct registry *registry = lint->registry;
    if (registry->bindir && registry->has_prte_info && !registry->pmix_plugin_version &&
        registry_find(registry, "mca_base_ini_files"))
        finding_hint(report(lint, assignment, &RULE_PLUGIN_MISSING,
                            "needs the plug-in for PMIx, which this launcher does not load"),
                     "install it, or the line does nothing");
}

const struct rule RULE_DEPRECATED_PARAMETER = {
    "deprecated-parameter",
    SEVERITY_WARNING,
    NEEDS_REGISTRY,
    "a deprecated name",
    "Open MPI may warn about it in every job. --fix writes the current name.",
};

const struct rule RULE_UNREAD_PARAMETER = {
    "unread-parameter",
    SEVERITY_WARNING,
    NEEDS_REGISTRY,
    "a launcher parameter that nothing reads",
    "PRRTE lists a few parameters, such as prte_default_dash_host, whose values it never looks "
    "at. They do nothing in any file, nor on the command line.",
};

static bool check_known(Lint *lint, const Assignment *assignment, const struct parameter *parameter)
{
    if (parameter->is_informational) {
        report(lint, assignment, &RULE_NOT_PER_HOST, "only reports a fact, and cannot be set");
        return false;
    }
    if (catalog_is_never_read(parameter->name, lint->registry->release)) {
        hint_at_replacement(lint,
                            report(lint, assignment, &RULE_UNREAD_PARAMETER,
                                   "is listed by prte_info, but has no effect"),
                            assignment);
        return false;
    }
    if (parameter->is_launchers)
        check_launcher_plugin(lint, assignment);
    if (parameter->deprecated) {
        struct finding *finding =
            report(lint, assignment, &RULE_DEPRECATED_PARAMETER, "is deprecated");
        if (parameter->synonym_of)
            finding_hint(finding, "write '%s'", EXCERPT_STR(parameter->synonym_of));
    }
    return true;
}

const struct rule RULE_MOVED_PARAMETER = {
    "moved-parameter",
    SEVERITY_WARNING,
    NEEDS_REGISTRY,
    "a launcher parameter that Open MPI 5.0 renamed or dropped",
    "From 5.0 on, mpirun and its daemons are PRRTE, which has other names for much of what 4.1 "
    "called orte_, plm_rsh_ and rmaps_base_. The hint gives the line to write, here or in "
    "prte-mca-params.conf. Put a line that is meant for 4.1 under [openmpi=4.1]. "
    "On 4.1, a key of PRRTE or PMIx is reported likewise.",
};

/* The line was copied from an environment. */
static bool check_pasted(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;
    struct span written = lint_text(lint, at_key(assignment));
    /* In small letters, pmix_mca_base_verbose is a parameter with its project in front. */
    bool is_long_name = g_ascii_islower(*written.start) && strstr(key, "_mca_base_");
    if (is_long_name ||
        (!g_str_has_prefix(key, "prte_mca_") && !g_str_has_prefix(key, "pmix_mca_")))
        return false;
    hint_at_key(lint,
                report(lint, assignment, &RULE_MOVED_PARAMETER,
                       "is an environment variable of PRRTE or PMIx, and has no effect here"),
                key + strlen("prte_mca_"));
    return true;
}

static bool check_too_new(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;

    bool is_of_both = fact_find(facts_of_both_launchers, key, ANY_RELEASE);
    if (!release_has(lint->registry->release, TRAIT_HAS_ORTE) || is_of_both ||
        !launcher_project_of(key) || !catalog_has_launcher_parameter(launcher_parameter_name(key)))
        return false;
    finding_hint(report(lint, assignment, &RULE_MOVED_PARAMETER,
                        "belongs to PRRTE or PMIx, and has no effect here before Open MPI 5.0"),
                 "put it under [!openmpi=4]");
    return true;
}

const struct rule RULE_REPLACED_PARAMETER = {
    "replaced-parameter",
    SEVERITY_WARNING,
    NEEDS_REGISTRY,
    "a name that Open MPI has dropped",
    "The parameter or its component is gone, so the line does nothing.",
};

static bool check_gone(Lint *lint, const Assignment *assignment)
{
    static const char *const verdicts[] = {
        [FATE_GONE_BEFORE_4_1] = "was dropped before Open MPI 4.1, and has no effect",
        [FATE_GONE_IN_5] = "is gone from Open MPI 5.0",
        [FATE_LEFT_WITH_ORTE] = "belongs to the launcher of Open MPI 4.1, which PRRTE replaced",
    };
    enum fate fate = fate_of(lint->registry, assignment->key);
    if (fate == FATE_UNKNOWN)
        return false;
    const struct rule *rule =
        fate == FATE_LEFT_WITH_ORTE ? &RULE_MOVED_PARAMETER : &RULE_REPLACED_PARAMETER;
    struct finding *finding = report(lint, assignment, rule, verdicts[fate]);
    if (fate != FATE_GONE_BEFORE_4_1)
        finding->hint = successor_advice(lint->registry, assignment->key, assignment->value);
    if (!finding->hint)
        finding_suggest(finding, renamed_parameter(lint->registry, assignment->key));
    return true;
}

const struct rule RULE_ABSENT_COMPONENT = {
    "absent-component",
    SEVERITY_WARNING,
    NEEDS_REGISTRY,
    "a parameter of a component or an option that is not built",
    "Open MPI has this component, but the target build does not list it, so the line does nothing "
    "there. A component whose libraries are missing on this machine looks the same; use "
    "--registry with output saved on a compute node.",
};

static bool check_absent(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;
    size_t framework_length = strcspn(key, "_");
    size_t prefix = catalog_component_prefix(key);
    g_autofree char *framework = g_strndup(key, framework_length);
    g_autofree char *component =
        prefix ? g_strndup(key + framework_length + 1, prefix - framework_length - 1) : NULL;

    bool lacks_framework = is_framework(framework) && !registry_find(lint->registry, framework) &&
                           !launcher_project_of(key) &&
                           !registry_components(lint->registry, framework);
    if (!lacks_framework &&
        (!component || registry_has_component(lint->registry, framework, component)))
        return false;
    findings_add(&lint->findings, &RULE_ABSENT_COMPONENT, at_key(assignment),
                 "the %s '%s' is not in this build of Open MPI %s",
                 lacks_framework ? "framework" : "component",
                 lacks_framework ? framework : component, lint->registry->version);
    return true;
}

static bool check_absent_feature(Lint *lint, const Assignment *assignment)
{
    const char *feature = catalog_missing_feature(lint->registry, assignment->key);
    if (feature)
        findings_add(&lint->findings, &RULE_ABSENT_COMPONENT, at_key(assignment),
                     "this parameter needs %s, which this build of Open MPI %s does not list",
                     feature, lint->registry->version);
    return feature != NULL;
}

/* Since much of orte_ became prte_, the rest gets written that way too. */
static char *advice_for_new_prefix(const Lint *lint, const Assignment *assignment)
{
    if (release_has(lint->registry->release, TRAIT_HAS_ORTE) ||
        !g_str_has_prefix(assignment->key, "prte_"))
        return NULL;
    g_autofree char *old_name = g_strconcat("orte_", assignment->key + strlen("prte_"), NULL);
    return successor_advice(lint->registry, old_name, assignment->value);
}

const struct rule RULE_UNKNOWN_PARAMETER = {
    "unknown-parameter",
    SEVERITY_ERROR,
    NEEDS_REGISTRY,
    "a name that this Open MPI does not know",
    "Open MPI ignores a misspelt name silently. If the parameter is real but ompi_info does not "
    "list it, allow this rule on that line.",
};

static void report_unknown(Lint *lint, const Assignment *assignment, const struct link_key *link)
{
    const char *key = assignment->key;
    struct span name = link ? link->list : span_of(key);
    const char *meant = misspelt_parameter(lint, name);
    if (!meant && check_bare_variable(lint, assignment, true))
        return;
    meant = meant ? meant : misworded_parameter(lint, name);
    struct finding *finding = findings_add(&lint->findings, &RULE_UNKNOWN_PARAMETER,
                                           at_key(assignment), "Open MPI %s has no parameter '%s'",
                                           lint->registry->version, EXCERPT_STR(key));
    g_autofree char *whole = meant ? g_strconcat(meant, name.end, NULL) : NULL;
    finding->hint = advice_for_new_prefix(lint, assignment);
    if (!finding->hint)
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

/* The catalog has the names of 5.0's launcher, which a later one may have added to. */
static bool is_beyond_the_catalog(const struct registry *registry, const char *key)
{
    enum launcher_project project = launcher_project_of(key);
    bool is_listed = registry->has_prte_info;
    return !release_has(registry->release, TRAIT_HAS_ORTE) &&
           !release_has(registry->release, TRAIT_HAS_TESTED_PRRTE_POLICIES) &&
           project == PROJECT_PRRTE && !is_listed;
}

static bool check_unlisted(Lint *lint, const Assignment *assignment)
{
    const char *key = assignment->key;
    if (check_too_new(lint, assignment) || check_gone(lint, assignment))
        return false;
    /* Only oshmem_info lists the parameters of OpenSHMEM. */
    g_autofree char *framework = g_strndup(key, strcspn(key, "_"));
    struct link_key link;
    bool is_link = link_key_parse(key, &link);
    if (strcmp(project_of(framework), "oshmem") == 0 ||
        is_beyond_the_catalog(lint->registry, key) ||
        (is_link && is_per_interface(lint, assignment, &link)))
        return true;
    if (!check_absent(lint, assignment) && !check_absent_feature(lint, assignment))
        report_unknown(lint, assignment, is_link ? &link : NULL);
    return false;
}

/* Being too early goes by a key's family. Where PMIx's core is listed, a name can be ruled out. */
static bool is_missing_from_pmix_core(const struct registry *registry, const char *key)
{
    return launcher_project_of(key) && g_str_has_prefix(launcher_parameter_name(key), "pmix_") &&
           !registry_find(registry, key) && registry_find(registry, "pmix_server_base_verbose");
}

bool check_name(Lint *lint, const Assignment *assignment)
{
    if (is_too_early(assignment->key, registry_release(lint->registry)) &&
        !is_missing_from_pmix_core(lint->registry, assignment->key)) {
        report_too_early(lint, assignment);
        return false;
    }
    const struct parameter *parameter = registry_find(lint->registry, assignment->key);
    if (parameter)
        return check_known(lint, assignment, parameter);
    if (check_pasted(lint, assignment) || check_bare_variable(lint, assignment, false))
        return false;
    return !lint->registry || check_unlisted(lint, assignment);
}
