/* Implements the public calls of libmca-params that load several files and resolve them
 * for a host. */
#include "host/probe.h"
#include "process/process.h"

#include <stdlib.h>

struct mca_params_files {
    GPtrArray *all;
};

struct mca_params_files *mca_params_files_load(const char *const *paths, size_t count)
{
    struct mca_params_files *files = g_new(struct mca_params_files, 1);
    files->all = file_list_new();
    for (size_t i = 0; i < count; i++)
        file_list_add_path(files->all, paths[i]);
    return files;
}

File *const *mca_params_files_get(const struct mca_params_files *files)
{
    return (File *const *)files->all->pdata;
}

size_t mca_params_files_count(const struct mca_params_files *files)
{
    return files->all->len;
}

void mca_params_files_free(struct mca_params_files *files)
{
    if (!files)
        return;
    g_ptr_array_unref(files->all);
    g_free(files);
}

Diagnostics *mca_params_check(File *const *files, size_t count)
{
    g_autoptr(Document) document = document_read(files, count, DIAGNOSTICS_MAX);
    return g_steal_pointer(&document->diagnostics);
}

Diagnostics *mca_params_file_check(const File *file)
{
    return mca_params_check((File *const *)&file, 1);
}

/* --- What the files give one host --- */

struct mca_params_settings {
    ProcessValues *values;
    GArray *winners; /* struct mca_params_setting, in the outcome's order */
    GArray *open;    /* likewise, those that the facts leave open */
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
static ProcessValues *values_of(File *const *files, size_t count, const char *host,
                                const struct mca_params_facts *facts)
{
    bool is_refused = facts && facts->error;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (size_t i = 0; i < count && !is_refused; i++)
        g_ptr_array_add(list, files[i]);
    g_autoptr(Hardware) hardware = facts && facts->lookup == MCA_PARAMS_LOOK_AT_THIS_MACHINE
                                       ? hardware_of_this_machine()
                                       : NULL;
    ProcessValues *values = process_values(&(struct query){
        .host = {host, facts ? facts->given : NULL, .hardware = hardware},
        .files = list,
        .read_sources = no_other_sources,
        .data = &ANY_RELEASE,
    });
    if (is_refused)
        diagnostics_add(values->resolution->diagnostics, FAULT_CONDITION, (struct span){0}, "%s",
                        facts->error);
    /* A caller may list the settings without a look at the error. */
    if (!values->outcome) {
        values->sources = other_sources_new(ANY_RELEASE);
        values->outcome = outcome_without_ini(values->sources);
    }
    return values;
}

struct mca_params_settings *mca_params_resolve_with_facts(File *const *files, size_t count,
                                                          const char *host,
                                                          const struct mca_params_facts *facts)
{
    struct mca_params_settings *settings = g_new(struct mca_params_settings, 1);
    settings->values = values_of(files, count, host, facts);

    const GPtrArray *winners = settings->values->outcome->winners;
    settings->winners = g_array_new(FALSE, FALSE, sizeof(struct mca_params_setting));
    settings->open = g_array_new(FALSE, FALSE, sizeof(struct mca_params_setting));
    for (guint i = 0; i < winners->len; i++) {
        const struct setting *winner = winners->pdata[i];
        struct mca_params_setting setting = {winner->key, winner->value, winner->file,
                                             winner->line};
        g_array_append_val(winner->is_open ? settings->open : settings->winners, setting);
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
    return resolution_fault(settings->values->resolution);
}

size_t mca_params_settings_count(const struct mca_params_settings *settings)
{
    return settings->winners->len;
}

static const struct mca_params_setting *setting_at(const GArray *settings, size_t index)
{
    return index < settings->len ? &g_array_index(settings, struct mca_params_setting, index)
                                 : NULL;
}

const struct mca_params_setting *mca_params_settings_get(const struct mca_params_settings *settings,
                                                         size_t index)
{
    return setting_at(settings->winners, index);
}

const struct mca_params_setting *
mca_params_settings_undecided_value(const struct mca_params_settings *settings, size_t index)
{
    return setting_at(settings->open, index);
}

static int compare_with_key(const void *key, const void *setting)
{
    return strcmp(key, ((const struct mca_params_setting *)setting)->key);
}

const struct mca_params_setting *
mca_params_settings_find(const struct mca_params_settings *settings, const char *key)
{
    const struct setting *winner = outcome_winner(settings->values->outcome, key);
    if (!winner || winner->is_open)
        return NULL;
    return bsearch(winner->key, settings->winners->data, settings->winners->len,
                   sizeof(struct mca_params_setting), compare_with_key);
}

const struct mca_params_section *
mca_params_settings_section(const struct mca_params_settings *settings, size_t index)
{
    return resolution_section(settings->values->resolution, index);
}

const struct mca_params_section *
mca_params_settings_undecided(const struct mca_params_settings *settings, size_t index)
{
    const GArray *sections = settings->values->resolution->undecided;
    return index < sections->len ? &g_array_index(sections, struct mca_params_section, index)
                                 : NULL;
}

void mca_params_settings_free(struct mca_params_settings *settings)
{
    if (!settings)
        return;
    g_array_unref(settings->winners);
    g_array_unref(settings->open);
    process_values_free(settings->values);
    g_free(settings);
}
