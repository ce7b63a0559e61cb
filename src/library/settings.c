/* The public calls that tell what the INI files give one host. */
#include "model/levels.h"
#include "resolve.h"

#include <stdlib.h>

struct mca_params_settings {
    Resolution *resolution;
    Outcome *outcome;
    struct mca_params_setting *winners; /* in the outcome's order */
};

struct mca_params_settings *mca_params_resolve(struct mca_params_file *const *files, size_t count,
                                               const char *host)
{
    struct mca_params_settings *settings = g_new(struct mca_params_settings, 1);
    g_autoptr(OtherSources) none = other_sources_new(OMPI_ANY);
    settings->resolution = resolve(files, count, host);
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

void mca_params_settings_free(struct mca_params_settings *settings)
{
    if (!settings)
        return;
    g_free(settings->winners);
    outcome_free(settings->outcome);
    resolution_free(settings->resolution);
    g_free(settings);
}
