/* Checks environment variables, and what a shell or a template has left in a value. */
#include "base/text.h"
#include "checks.h"
#include "inputs/libraries.h"
#include "ompi/names.h"

static const char *const variable_prefixes[] = {"UCX_",  "UCC_",   "NCCL_", "FI_",   "PSM2_",
                                                "PSM3_", "HCOLL_", "CUDA_", "ROCR_", "HIP_",
                                                "GLOO_", "SHARP_", NULL};

static const char *const other_mpi_prefixes[] = {"MPIR_CVAR_", "MPICH_", "MV2_",
                                                 "MVP_",       "I_MPI_", NULL};

static bool starts_with_any(struct span name, const char *const *prefixes)
{
    while (*prefixes && !span_has_prefix_nocase(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool is_read_early(struct span name, Release release)
{
    g_autofree char *capitals = g_ascii_strup(name.start, (gssize)span_length(name));
    return fact_find_possible(facts_early_variables, capitals, release);
}

static bool is_all_capitals(struct span name)
{
    for (const char *p = name.start; p < name.end; p++) {
        if (!g_ascii_isupper(*p) && !g_ascii_isdigit(*p) && *p != '_')
            return false;
    }
    return !span_has_prefix_nocase(name, MCA_ENV_PREFIX);
}

const struct rule RULE_BARE_VARIABLE = {
    "bare-variable",
    SEVERITY_ERROR,
    NEEDS_REGISTRY,
    "an environment variable without 'env.'",
    "UCX_NET_DEVICES = ... names an MCA parameter that does not exist. Write "
    "env.UCX_NET_DEVICES. An MCA parameter needs neither 'env.' nor 'OMPI_MCA_', nor from 5.0 "
    "on 'PRTE_MCA_' or 'PMIX_MCA_'.",
};

bool check_bare_variable(Lint *lint, const Assignment *assignment, bool is_unknown)
{
    struct span name = lint_text(lint, at_key(assignment));
    bool is_famous = starts_with_any(name, variable_prefixes) || is_read_early(name, ANY_RELEASE) ||
                     starts_with_any(name, other_mpi_prefixes);
    if (!is_famous && !(is_unknown && is_all_capitals(name)))
        return false;
    g_autofree char *capitals = g_ascii_strup(EXCERPT(name), -1);
    finding_hint(findings_add(&lint->findings, &RULE_BARE_VARIABLE, at_key(assignment),
                              "'%s' is an environment variable, not an MCA parameter",
                              EXCERPT(name)),
                 "write '" ENV_KEY_PREFIX "%s'", capitals);
    return true;
}

/* Why every rank has the variable before any line is applied, or NULL. */
static const char *why_always_set(const Lint *lint, const char *name)
{
    static const char *const of_logins[] = {"HOME",  "LOGNAME", "PATH", "PWD",
                                            "SHELL", "USER",    NULL};
    static const char *const of_launchers[] = {"OMPI_COMM_WORLD_", "OMPI_UNIVERSE_SIZE",
                                               "PMIX_NAMESPACE",   "PMIX_RANK",
                                               "PMIX_SERVER_URI",  "PMIX_HOSTNAME",
                                               "SLURM_JOB_ID",     "SLURM_LOCALID",
                                               "SLURM_PROCID",     NULL};
    if (g_strv_contains(of_logins, name))
        return "by the login";
    if (starts_with_any(span_of(name), of_launchers))
        return "by the launcher";
    bool is_from_5 = release_has(lint->flat_values->release, TRAIT_HAS_PRRTE);
    return is_from_5 && strcmp(name, "LD_LIBRARY_PATH") == 0 ? "by mpirun" : NULL;
}

const struct rule RULE_ALWAYS_SET = {
    "always-set",
    SEVERITY_WARNING,
    0,
    "a variable that every rank has already",
    "Without 'force', an env. line never replaces a variable that is set. Every rank "
    "has PATH, HOME and its launcher's variables, and under the mpirun of 5.0 LD_LIBRARY_PATH. "
    "Slurm sets the list of GPUs, which is a note.",
};

static bool check_always_set(Lint *lint, const Assignment *assignment, const char *name)
{
    const char *why = assignment->value && !(assignment->prefixes & PREFIX_FORCE)
                          ? why_always_set(lint, name)
                          : NULL;
    if (why)
        finding_hint(findings_add(&lint->findings, &RULE_ALWAYS_SET, at_key(assignment),
                                  "'%s' is always set already, %s, so this line is never applied",
                                  EXCERPT_STR(name), why),
                     "%s",
                     g_str_has_suffix(name, "PATH")
                         ? "set it in the login profile or a module file, or with 'mpirun -x'"
                         : "remove the line");
    return why;
}

void hint_at_key(Lint *lint, struct finding *finding, const char *name)
{
    const struct registry *registry = lint->registry;
    bool is_unknown =
        registry && !registry_find(registry, name) && !link_key_parse(name, &(struct link_key){0});
    const char *meant = is_unknown ? misspelt_parameter(lint, span_of(name)) : NULL;
    finding_hint(finding, meant ? "did you mean '%s'?" : "write '%s'",
                 EXCERPT_STR(meant ? meant : name));
}

/* Where no key reaches the PMIx of a rank, a variable is the way. */
static bool has_key_for_pmix(const Lint *lint, const char *name)
{
    Release release = lint->flat_values->release;
    return release_has(release, TRAIT_HAS_PRRTE) && !is_too_early(name, release) &&
           !g_str_has_prefix(name, "mca_");
}

static void check_parameter_variable(Lint *lint, const Assignment *assignment, struct span name)
{
    const char *harm = "as a variable it outranks users' files";
    if (span_skip_nocase(&name, launcher_variable_prefix(PROJECT_PRRTE))) {
        harm = "as a rank's variable it comes too late for PRRTE";
    } else if (span_skip_nocase(&name, launcher_variable_prefix(PROJECT_PMIX))) {
        if (!has_key_for_pmix(lint, name.start))
            return;
        harm = "as a variable it outranks users' files, and misses the rank's daemon";
    } else if (!span_skip_nocase(&name, MCA_ENV_PREFIX)) {
        return;
    }
    hint_at_key(lint,
                findings_add(&lint->findings, &RULE_BARE_VARIABLE, at_key(assignment),
                             "'%s' is an MCA parameter; %s", EXCERPT(name), harm),
                name.start);
}

const struct rule RULE_EARLY_VARIABLE = {
    "early-variable",
    SEVERITY_NOTE,
    0,
    "a variable that the plug-in sets too late",
    "The plug-in runs inside MPI_Init. The loader, OpenMP run-times and some libraries read their "
    "variables before that, and other MPIs load no plug-in. Start the program with 'mca-params "
    "exec -- COMMAND'.",
};

static void check_list_of_gpus(Lint *lint, const Assignment *assignment, const char *name)
{
    bool lists_gpus =
        g_str_has_suffix(name, "_VISIBLE_DEVICES") || strcmp(name, "ZE_AFFINITY_MASK") == 0;
    if (!lists_gpus || !assignment->value || (assignment->prefixes & PREFIX_FORCE))
        return;
    struct finding *finding = findings_add(
        &lint->findings, &RULE_ALWAYS_SET, at_key(assignment),
        "Slurm sets '%s' in each job with GPUs, and the line then does nothing", EXCERPT_STR(name));
    finding->severity = SEVERITY_NOTE;
    finding_hint(finding, "write 'force' before it, and start a program that opens its GPU before "
                          "MPI_Init with 'mca-params exec'");
}

void check_variable(Lint *lint, const Assignment *assignment, const char *name)
{
    if (check_always_set(lint, assignment, name))
        return;
    check_list_of_gpus(lint, assignment, name);
    struct span text = span_of(name);
    const char *cause = NULL;
    if (is_read_early(text, lint->flat_values->release))
        cause = "is read before the plug-in loads";
    else if (starts_with_any(text, other_mpi_prefixes))
        cause = "is for an MPI that loads no plug-in";

    if (cause && assignment->value) {
        finding_hint(
            findings_add(&lint->findings, &RULE_EARLY_VARIABLE, at_key(assignment), "'%s' %s",
                         EXCERPT(text), cause),
            "it takes effect under 'mca-params exec -- COMMAND', unless it is set already");
    }
    check_parameter_variable(lint, assignment, text);
}

const struct rule RULE_MISSPELT_VARIABLE = {
    "misspelt-variable",
    SEVERITY_WARNING,
    0,
    "a near miss of a variable of UCX, NCCL or libfabric",
    "The library ignores it. The real names come from the ucx_info and fi_info beside the "
    "target's ompi_info or on PATH, or from their output in a saved registry. NCCL's come from "
    "its manual. A name that is near none is not judged.",
};

void check_variable_spelling(Lint *lint, const Assignment *assignment, const char *name)
{
    const char *meant = known_variables_correct(lint->known_variables, name);
    if (meant)
        finding_suggest(findings_add(&lint->findings, &RULE_MISSPELT_VARIABLE, at_key(assignment),
                                     "'%s' is no known variable, and would be ignored",
                                     EXCERPT_STR(name)),
                        meant);
}

void check_library_value(Lint *lint, const Assignment *assignment)
{
    const char *name = param_key_env_name(assignment->key);
    const char *syntax = name ? known_variables_syntax(lint->known_variables, name) : NULL;
    g_autofree char *pattern = syntax ? pattern_of_syntax(syntax) : NULL;
    /* NCCL and libfabric take an empty variable for one that is not set. */
    bool is_ucxs = name && g_str_has_prefix(name, "UCX_");
    if (!pattern || (!is_ucxs && !*assignment->value) || strlen(assignment->value) > 4096 ||
        g_regex_match_simple(pattern, assignment->value, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return;
    g_autofree char *words = printable(syntax);
    finding_hint(findings_add(&lint->findings, &RULE_INVALID_VALUE, at_value(assignment),
                              "%s refuses or misreads '%s' for %s",
                              is_ucxs        ? "UCX"
                              : *name == 'F' ? "libfabric"
                                             : "NCCL",
                              EXCERPT_STR(assignment->value), EXCERPT_STR(name)),
                 "its syntax is: %s", words);
}

enum leftover {
    OF_SHELL = 1,
    OF_TEMPLATE,
    OF_HOME,
    OF_SCRIPT,
};

/* The groups of the pattern are numbered as in enum leftover. */
static const char leftover_pattern[] =
    "(\\$(?!\\{?(?:ORIGIN|LIB|PLATFORM)\\b)(?:\\{[^}]*\\}|\\(.*\\)|[A-Za-z_]\\w*)|`[^`]*`)|"
    "(\\{\\{.*?\\}\\}|\\{%.*?%\\}|<%.*?%>|%\\(\\w+\\)s|%\\{[\\w:.]+\\}|@[A-Z][A-Z0-9_]+@|"
    "(?<![\\w>])<[A-Za-z][\\w -]*>(?!\\w))|"
    "((?<![^:])~\\w*(?=/|$))|"
    "(; *export\\b.*|(?<!\\\\)\\\\$)";

/* A shell or a formatter gets these values as they are, and does the expanding. */
static bool is_expanded_later(const char *key)
{
    static const char *const endings[] = {"_agent",   "_args", "_debugger", "_FORMAT",
                                          "_COMMAND", "PS1",   "PS4"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(key, endings[i]))
            return true;
    }
    return false;
}

static bool is_meant(const Assignment *assignment, struct span value, enum leftover kind)
{
    bool in_single_quotes = assignment->quoted && value.start[-1] == '\'';
    /* Open MPI itself expands "~/" in its parameters. */
    if (kind == OF_HOME && !param_key_env_name(assignment->key))
        return true;
    return kind != OF_TEMPLATE && in_single_quotes;
}

static bool mentions(struct span text, const char *pattern)
{
    g_autofree char *copy = span_dup(text);
    return g_regex_match_simple(pattern, copy, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void hint_at_leftover(struct finding *finding, const Assignment *assignment,
                             struct span value, struct span text, enum leftover kind)
{
    if (kind == OF_SCRIPT)
        finding_hint(finding, "write one 'key = value' on one line");
    else if (kind == OF_HOME)
        finding_hint(finding, "write the whole path");
    else if (mentions(text, "local_?(id|rank)|node_?rank"))
        finding_hint(finding, "write 'each %s = %s0%s | %s1%s', with an item for each rank",
                     EXCERPT_STR(assignment->key),
                     EXCERPT(((struct span){value.start, text.start})),
                     EXCERPT(((struct span){text.end, value.end})),
                     EXCERPT(((struct span){value.start, text.start})),
                     EXCERPT(((struct span){text.end, value.end})));
    else if (kind == OF_TEMPLATE)
        finding_hint(finding, "fill in the template, and lint what it gives");
    else
        finding_hint(finding, "write the value itself; where it differs, use a section for each "
                              "host or local_rank=");
}

static const GRegex *leftover_regex(void)
{
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new(leftover_pattern, G_REGEX_RAW, 0, NULL);
    return regex;
}

const struct rule RULE_UNEXPANDED_VALUE = {
    "unexpanded-value",
    SEVERITY_WARNING,
    0,
    "a leftover of a shell or a template",
    "Nothing expands $X, `command`, ~ or {{ name }}: ranks get that very text. Use a section for "
    "each host, or for each local_rank=. Single quotes say that a '$' is meant as text.",
};

bool check_leftovers(Lint *lint, const Assignment *assignment)
{
    if (!strpbrk(assignment->value, "$`{<%@~;\\") || is_expanded_later(assignment->key))
        return true;
    struct span value = lint_text(lint, at_value(assignment));
    /* A leftover further on is no reason to search a line of a megabyte over and over. */
    const gssize searched = (gssize)MIN(span_length(value), 4096);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(leftover_regex(), value.start, searched, 0, 0, &match, NULL))
        return true;
    enum leftover kind = (enum leftover)(g_match_info_get_match_count(match) - 1);
    if (is_meant(assignment, value, kind))
        return true;
    int start;
    int end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    struct span text = {value.start + start, value.start + end};
    hint_at_leftover(findings_add(&lint->findings, &RULE_UNEXPANDED_VALUE,
                                  lint_at_part(lint, at_value(assignment), text),
                                  "nothing is expanded, so ranks get the text '%s'", EXCERPT(text)),
                     assignment, value, text, kind);
    return false;
}
