#include "names.h"

#include <string.h>

/* The row of the word that starts the text, among frameworks and other first words; or NULL. */
static const struct fact *find_first_word(const char *text)
{
    char word[16] = "";
    size_t length = strcspn(text, "_");
    memcpy(word, text, length < sizeof word ? length : 0);
    const struct fact *fact = fact_find(facts_frameworks, word, ANY_RELEASE);
    return fact ? fact : fact_find(facts_other_first_words, word, ANY_RELEASE);
}

static bool starts_with_launcher_framework(const char *key)
{
    return family_length(facts_pmix_families, key) ||
           family_length(facts_other_launcher_frameworks, key);
}

bool is_shared_by_the_job(const char *name, Release release)
{
    return fact_find_possible(facts_shared_by_the_job, name, release) &&
           !fact_find(facts_free_to_differ, name, release) &&
           !fact_find(facts_shared_on_a_host, name, release);
}

bool is_framework(const char *name)
{
    return !strchr(name, '_') &&
           (fact_find(facts_frameworks, name, ANY_RELEASE) || starts_with_launcher_framework(name));
}

bool starts_like_parameter(const char *key)
{
    return find_first_word(key) || starts_with_launcher_framework(key) ||
           strcmp(key, "prte") == 0 || g_str_has_prefix(key, "prte_");
}

const char *project_of(const char *framework)
{
    const struct fact *fact = strchr(framework, '_') ? NULL : find_first_word(framework);
    return fact ? fact->value : "opal";
}

const char *key_without_project(const char *key)
{
    /* The names of all four projects start with this letter. */
    const char *underscore = *key == 'o' ? strchr(key, '_') : NULL;
    const struct fact *word = underscore ? find_first_word(underscore + 1) : NULL;
    bool has_project = word && g_str_has_prefix(key, word->value) &&
                       key + strlen(word->value) == underscore &&
                       !fact_find(facts_whole_names, key, ANY_RELEASE);
    return has_project ? underscore + 1 : key;
}

static enum launcher_project project_of_name(const char *name)
{
    size_t prrte = family_length(facts_prrte_families, name);
    size_t pmix =
        family_length(facts_pmix_families, name) + family_length(facts_early_pmix_families, name);
    if (prrte > pmix)
        return PROJECT_PRRTE;
    return pmix ? PROJECT_PMIX : NOT_A_LAUNCHER_KEY;
}

static const struct fact *find_launcher_synonym(const char *name)
{
    const struct fact *synonym = fact_find(facts_launcher_synonyms, name, ANY_RELEASE);
    return synonym ? synonym : fact_find_possible(facts_launcher_old_names, name, ANY_RELEASE);
}

/* "gds" for "pmix_gds". But "prte_if_include" and "prte_ess_vpid" are whole names. */
static const char *without_launcher_project(const char *key)
{
    enum launcher_project named = g_str_has_prefix(key, "prte_")   ? PROJECT_PRRTE
                                  : g_str_has_prefix(key, "pmix_") ? PROJECT_PMIX
                                                                   : NOT_A_LAUNCHER_KEY;
    if (!named || find_launcher_synonym(key))
        return key;
    const char *rest = strchr(key, '_') + 1;
    return project_of_name(rest) == named ? rest : key;
}

enum launcher_project launcher_project_of(const char *key)
{
    return project_of_name(without_launcher_project(key));
}

bool is_launcher_key(const char *key, Release release)
{
    return release_has(release, TRAIT_HAS_PRRTE) && launcher_project_of(key);
}

const char *launcher_variable_prefix(enum launcher_project project)
{
    return project == PROJECT_PRRTE ? "PRTE_MCA_" : "PMIX_MCA_";
}

const char *launcher_parameter_name(const char *key)
{
    const char *name = without_launcher_project(key);
    const struct fact *synonym = find_launcher_synonym(name);
    return synonym ? synonym->value : name;
}

bool launcher_key_is_synonym(const char *key)
{
    return find_launcher_synonym(without_launcher_project(key)) != NULL;
}

const char *launcher_name_in_release(const char *key, Release owner)
{
    const char *name = launcher_parameter_name(key);
    for (const struct fact *old = facts_launcher_old_names; old->name; old++) {
        if (strcmp(old->value, name) == 0 && release_is_within(owner, old->releases))
            return old->name;
    }
    return name;
}

enum launcher_reach launcher_reach_of(const char *key)
{
    const char *name = launcher_parameter_name(key);
    if (project_of_name(name) == PROJECT_PMIX ? family_length(facts_early_pmix_families, name) > 0
                                              : g_str_has_prefix(name, "prteinstalldirs"))
        return REACH_TOO_EARLY;
    return family_length(facts_whole_job_families, name) ? REACH_MPIRUN_HOST : REACH_EACH_HOST;
}

/* The synonyms of openib name another project than its parameters do. */
static const char *name_to_look_up(const char *key)
{
    bool is_openibs = *key == 'o' && g_str_has_prefix(key, "ompi_btl_openib_");
    return is_openibs ? key + strlen("ompi_") : key_without_project(key);
}

char *parameter_name(const char *key, Release release)
{
    if (is_launcher_key(key, release))
        return g_strdup(launcher_parameter_name(key));
    const char *name = name_to_look_up(key);
    const struct fact *synonym = fact_find(facts_synonyms, name, release);
    if (!synonym)
        return g_strdup(key_without_project(key));
    /* In a row such as "btl_vader_* -> btl_sm_*", the star keeps its text. */
    return g_strdup_printf("%.*s%s", (int)strcspn(synonym->value, "*"), synonym->value,
                           name + strcspn(synonym->name, "*"));
}

bool is_synonym(const char *key, Release release)
{
    if (is_launcher_key(key, release))
        return launcher_key_is_synonym(key);
    return fact_find(facts_synonyms, name_to_look_up(key), release) != NULL;
}

bool is_too_early(const char *key, Release release)
{
    if (is_launcher_key(key, release))
        return launcher_reach_of(key) == REACH_TOO_EARLY;
    g_autofree char *name = parameter_name(key, release);
    return fact_find(facts_too_early, name, release) != NULL;
}

bool only_daemons_read(const char *key, Release release)
{
    g_autofree char *name = parameter_name(key, release);
    if (!release_has(release, TRAIT_HAS_PRRTE))
        return family_length(facts_orte_daemon_families, name) > 0;
    return launcher_project_of(name) == PROJECT_PRRTE ||
           family_length(facts_pmix_daemon_families, name) || strcmp(name, PMIX_SECURITY) == 0;
}

struct opposites opposites_of(const char *name, Release release)
{
    struct opposites opposites = {0};
    size_t count = 0;
    for (const struct fact *pair = facts_exclusive; pair->name && count < OPPOSITES_MAX; pair++) {
        /* The two names of a row start alike. */
        if (*pair->name != *name || !release_is_within(release, pair->releases))
            continue;
        if (strcmp(pair->name, name) == 0)
            opposites.names[count++] = pair->value;
        else if (strcmp(pair->value, name) == 0)
            opposites.names[count++] = pair->name;
    }
    return opposites;
}

bool rules_out_opposites(const char *name, const char *value, Release release)
{
    return value && (*value || fact_find(facts_exclusive_even_if_empty, name, release));
}
