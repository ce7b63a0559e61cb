#include "variables.h"

#include "meant_parameter.h"
#include "ompi/names.h"
#include "param_key.h"
#include "printable.h"

static const char *const variable_prefixes[] = {"UCX_",  "UCC_",   "NCCL_", "FI_",   "PSM2_",
                                                "PSM3_", "HCOLL_", "CUDA_", "ROCR_", "HIP_",
                                                "GLOO_", "SHARP_", NULL};

/* Read by the loader or by a library's constructor. */
static const char *const early_prefixes[] = {"LD_",
                                             "GLIBC_",
                                             "MALLOC_",
                                             "OMP_",
                                             "GOMP_",
                                             "KMP_",
                                             "MKL_",
                                             "OPENBLAS_",
                                             "PYTHON",
                                             "OPAL_PREFIX",
                                             "UCX_LOG_",
                                             "UCX_HANDLE_ERRORS",
                                             "UCX_ERROR_SIGNALS",
                                             "UCX_MEM_",
                                             "UCX_MODULE",
                                             NULL};

static const char *const other_mpi_prefixes[] = {"MPIR_CVAR_", "MPICH_", "MV2_",
                                                 "MVP_",       "I_MPI_", NULL};

static bool starts_with_any(struct span name, const char *const *prefixes)
{
    while (*prefixes && !span_has_prefix_nocase(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool is_all_capitals(struct span name)
{
    for (const char *p = name.start; p < name.end; p++) {
        if (!g_ascii_isupper(*p) && !g_ascii_isdigit(*p) && *p != '_')
            return false;
    }
    return !span_has_prefix_nocase(name, MCA_ENV_PREFIX);
}

bool check_bare_variable(Lint *lint, const Assignment *assignment, bool is_unknown)
{
    struct span name = lint_text(lint, at_key(assignment));
    bool is_famous = starts_with_any(name, variable_prefixes) ||
                     starts_with_any(name, early_prefixes) ||
                     starts_with_any(name, other_mpi_prefixes);
    if (!is_famous && !(is_unknown && is_all_capitals(name)))
        return false;
    g_autofree char *capitals = g_ascii_strup(EXCERPT(name), -1);
    finding_hint(findings_add(&lint->findings, RULE_BARE_VARIABLE, at_key(assignment),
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

static bool check_always_set(Lint *lint, const Assignment *assignment, const char *name)
{
    const char *why = assignment->value ? why_always_set(lint, name) : NULL;
    if (why)
        finding_hint(findings_add(&lint->findings, RULE_ALWAYS_SET, at_key(assignment),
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
                findings_add(&lint->findings, RULE_BARE_VARIABLE, at_key(assignment),
                             "'%s' is an MCA parameter; %s", EXCERPT(name), harm),
                name.start);
}

void check_variable(Lint *lint, const Assignment *assignment, const char *name)
{
    if (check_always_set(lint, assignment, name))
        return;
    struct span text = span_of(name);
    const char *cause = NULL;
    if (starts_with_any(text, early_prefixes))
        cause = "is read before the plug-in loads";
    else if (starts_with_any(text, other_mpi_prefixes))
        cause = "is for an MPI that loads no plug-in";

    if (cause && assignment->value) {
        finding_hint(
            findings_add(&lint->findings, RULE_EARLY_VARIABLE, at_key(assignment), "'%s' %s",
                         EXCERPT(text), cause),
            "it takes effect under 'mca-params exec -- COMMAND', unless it is set already");
    }
    check_parameter_variable(lint, assignment, text);
}

void check_variable_spelling(Lint *lint, const Assignment *assignment, const char *name)
{
    const char *meant = known_variables_correct(lint->known_variables, name);
    if (meant)
        finding_suggest(findings_add(&lint->findings, RULE_MISSPELT_VARIABLE, at_key(assignment),
                                     "'%s' is no known variable, and would be ignored",
                                     EXCERPT_STR(name)),
                        meant);
}
