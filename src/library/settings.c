/* The public calls that tell what the INI files give one host. */
#include "given.h"
#include "model/levels.h"
#include "resolve.h"
#include "sources/system_facts.h"

#include <stdlib.h>

struct mca_params_settings {
    Resolution *resolution;
    Outcome *outcome;
    struct mca_params_setting *winners; /* in the outcome's order */
};

struct mca_params_facts {
    Given *given;
    enum mca_params_lookup lookup;
    char *error;
};

struct mca_params_facts *mca_params_facts_new(const char *const *statements, size_t count,
                                              enum mca_params_lookup lookup)
{
    struct mca_params_facts *facts = g_new(struct mca_params_facts, 1);
    *facts = (struct mca_params_facts){given_new(), lookup, NULL};
    for (size_t i = 0; i < count && !facts->error; i++)
        facts->error = given_add(facts->given, statements[i]);
    return facts;
}

const char *mca_params_facts_error(const struct mca_params_facts *facts)
{
    return facts->error;
}

void mca_params_facts_free(struct mca_params_facts *facts)
{
    if (!facts)
        return;
    given_free(facts->given);
    g_free(facts->error);
    g_free(facts);
}

/* What is fetched lasts for one call, so that the facts never change and threads may share them. */
static Resolution *resolve_by(File *const *files, size_t count, const char *host,
                              const struct mca_params_facts *facts)
{
    if (facts && facts->error) {
        Resolution *refusal = resolve_with_facts(NULL, 0, "", NULL);
        diagnostics_add(refusal->diagnostics, FAULT_CONDITION, (struct span){0}, "%s",
                        facts->error);
        return refusal;
    }
    g_autoptr(Facts) system =
        facts && facts->lookup == MCA_PARAMS_LOOK_AT_THIS_MACHINE ? system_facts_new() : NULL;
    g_autoptr(Facts) all = given_over(facts ? facts->given : NULL, system);
    return resolve_with_facts(files, count, host, all);
}

struct mca_params_settings *mca_params_resolve_with_facts(File *const *files, size_t count,
                                                          const char *host,
                                                          const struct mca_params_facts *facts)
{
    struct mca_params_settings *settings = g_new(struct mca_params_settings, 1);
    g_autoptr(OtherSources) none = other_sources_new(ANY_RELEASE);
    settings->resolution = resolve_by(files, count, host, facts);
    settings->outcome = outcome_decide(settings->resolution->assignments, none);

    const GPtrArray *winners = settings->outcome->winners;
    settings->winners = g_new(struct mca_params_setting, winners->len);
    for (guint i = 0; i < winners->len; i++) {
        const struct setting *winner = winners->pdata[i];
        settings->winners[i] =
            (struct mca_params_setting){winner->key, winner->value, winner->file, winner->line};
    }
    return settings;
}

struct mca_params_settings *mca_params_resolve(File *const *files, size_t count, const char *host)
{
    return mca_params_resolve_with_facts(files, count, host, NULL);
}

const struct mca_params_diagnostic *
mca_params_settings_error(const struct mca_params_settings *settings)
{
    return resolution_fault(settings->resolution);
}

size_t mca_params_settings_count(const struct mca_params_settings *settings)
{
    return settings->outcome->winners->len;
}

const struct mca_params_setting *mca_params_settings_get(const struct mca_params_settings *settings,
                                                         size_t index)
{
    return index < mca_params_settings_count(settings) ? &settings->winners[index] : NULL;
}

static int compare_with_key(const void *key, const void *setting)
{
    return strcmp(key, ((const struct mca_params_setting *)setting)->key);
}

const struct mca_params_setting *
mca_params_settings_find(const struct mca_params_settings *settings, const char *key)
{
    const struct setting *winner = outcome_winner(settings->outcome, key);
    if (!winner)
        return NULL;
    return bsearch(winner->key, settings->winners, mca_params_settings_count(settings),
                   sizeof *settings->winners, compare_with_key);
}

const struct mca_params_section *
mca_params_settings_section(const struct mca_params_settings *settings, size_t index)
{
    return resolution_section(settings->resolution, index);
}

const struct mca_params_section *
mca_params_settings_undecided(const struct mca_params_settings *settings, size_t index)
{
    const GArray *sections = settings->resolution->undecided;
    return index < sections->len ? &g_array_index(sections, struct mca_params_section, index)
                                 : NULL;
}

void mca_params_settings_free(struct mca_params_settings *settings)
{
    if (!settings)
        return;
    g_free(settings->winners);
    outcome_free(settings->outcome);
    resolution_free(settings->resolution);
    g_free(settings);
}
