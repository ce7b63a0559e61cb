#include "meant_parameter.h"

#include "inputs/catalog.h"
#include "ompi/names.h"
#include "suggest.h"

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

/* The word may be the first, but not the last. */
static bool has_one_more_word(const char *longer, const char *shorter)
{
    size_t same = 0;
    for (size_t i = 0; longer[i] && longer[i] == shorter[i]; i++)
        same = longer[i] == '_' ? i + 1 : same;
    const char *after_word = strchr(longer + same, '_');
    return after_word && strcmp(after_word + 1, shorter + same) == 0;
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

const char *misworded_parameter(Lint *lint, struct span typo)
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
