#include "mca_bridge.h"

#include "param_key.h"
#include "plugin/env_journal.h"
#include "plugin/interface_vars.h"
#include "plugin/rival_lists.h"
#include "plugin/stop.h"

#include <stdlib.h>

static _Noreturn void stop_not_taken(const struct setting *setting)
{
    const struct mca_params_setting *public = &setting->public;
    stop_for_ini("%s:%u:%u: Open MPI did not take the value '%s' for %s", printable(public->file),
                 public->line, setting->assignment->value_place.column, EXCERPT_STR(public->value),
                 EXCERPT_STR(public->key));
}

static void put_from_ini(struct delivery *delivery, const struct setting *setting, const char *key)
{
    char *file = g_hash_table_lookup(delivery->file_names, setting->public.file);
    if (!file) {
        file = g_strdup(setting->public.file);
        g_ptr_array_add(delivery->kept, file);
        g_hash_table_insert(delivery->file_names, (char *)setting->public.file, file);
    }
    delivery_put(delivery, &(struct mca_params_setting){key, setting->public.value, file,
                                                        setting->public.line});
}

static bool is_set_above_ini(const struct delivery *delivery, struct opal_var var)
{
    if (rivals_level(delivery->rivals, var.head->full_name) > LEVEL_INI ||
        rivals_level(delivery->rivals, var.head->long_name) > LEVEL_INI)
        return true;
    for (size_t i = 0; i < var.tail->synonym_count; i++) {
        struct opal_var synonym;
        if (opal_var_get(delivery->opal, var.tail->synonyms[i], &synonym) &&
            rivals_level(delivery->rivals, synonym.head->full_name) > LEVEL_INI)
            return true;
    }
    return false;
}

/* A variable that registered before we were loaded has looked its value up already. */
static void apply_to_registered(struct delivery *delivery, const struct setting *setting,
                                struct opal_var var)
{
    if (is_set_above_ini(delivery, var))
        return;
    for (size_t i = 0; i < var.tail->synonym_count; i++) {
        struct opal_var synonym;
        if (opal_var_get(delivery->opal, var.tail->synonyms[i], &synonym))
            delivery_withdraw(delivery, synonym.head->full_name);
    }
    put_from_ini(delivery, setting, var.head->full_name);
    bool accepted = opal_var_reread(delivery->opal, var);

    /* No file can set these, and Open MPI has just said so itself. */
    bool is_fixed = var.tail->flags & (ABI_FLAG_DEFAULT_ONLY | ABI_FLAG_ENVIRONMENT_ONLY);
    if (!accepted || (!is_fixed && var.tail->source != ABI_SOURCE_FILE))
        stop_not_taken(setting);
}

static void apply_setting(struct delivery *delivery, const struct setting *setting)
{
    const char *key = setting->public.key;
    const char *list_key = setting->assignment->key;
    if (is_too_early(key, delivery->opal->series) ||
        rivals_level(delivery->rivals, list_key) > LEVEL_INI)
        return;
    if (setting->interface)
        g_hash_table_insert(delivery->interfaces, (char *)key, (void *)setting);
    /* Our list replaces the system file's value whole, also where it has no bare number. */
    if (g_hash_table_add(delivery->ini_keys, (char *)list_key) && strcmp(key, list_key) != 0)
        delivery_withdraw(delivery, list_key);
    if (rivals_level(delivery->rivals, key) > LEVEL_INI)
        return;

    g_hash_table_add(delivery->ini_keys, (char *)key);
    struct opal_var var;
    if (opal_var_find(delivery->opal, key, &var))
        apply_to_registered(delivery, setting, var);
    else
        put_from_ini(delivery, setting, key);
}

/* Open MPI skips its override file when the flat files are off, as they are under OMPIHOME. */
static void apply_skipped_overrides(const struct delivery *delivery)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, delivery->rivals);
    for (void *key; g_hash_table_iter_next(&iter, &key, NULL);) {
        struct opal_var var;
        if (rivals_level(delivery->rivals, key) == LEVEL_OVERRIDE &&
            !is_too_early(key, delivery->opal->series) &&
            opal_var_find(delivery->opal, key, &var) && strcmp(key, var.head->full_name) == 0)
            opal_var_reread(delivery->opal, var);
    }
}

static void register_interfaces(const struct delivery *delivery)
{
    g_autoptr(GList) keys =
        g_list_sort(g_hash_table_get_keys(delivery->interfaces), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next)
        interface_var_register(delivery->opal, g_hash_table_lookup(delivery->interfaces, key->data),
                               delivery->kept);
}

static void set_environment_variable(const struct delivery *delivery, const char *name,
                                     const char *value)
{
    if (!delivery->is_launcher && !getenv(name))
        env_journal_change(name, value);
}

static const struct setting *first_parameter(const GPtrArray *settings)
{
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = settings->pdata[i];
        if (!param_key_env_name(setting->public.key))
            return setting;
    }
    return NULL;
}

static void apply_all(struct delivery *delivery, const struct bridge_request *request)
{
    const GPtrArray *settings = request->settings->settings;
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = settings->pdata[i];
        const char *name = param_key_env_name(setting->public.key);
        if (name)
            set_environment_variable(delivery, name, setting->public.value);
        else
            apply_setting(delivery, setting);
    }
    if (request->flat_files_are_off)
        apply_skipped_overrides(delivery);
    if (!request->is_launcher) {
        rival_lists_expand(delivery);
        register_interfaces(delivery);
    }
}

static struct file_values *open_file_values(const struct bridge_request *request)
{
    const struct setting *first = first_parameter(request->settings->settings);
    if (!first && request->flat_files_are_off)
        return NULL;
    struct file_values *files = file_values_open(request->opal);
    if (first && !(files && file_values_are_taken(files)))
        stop_for_ini("%s:%u:%u: Open MPI did not take the values; it needs /proc, and an override "
                     "file that leaves mca_base_param_files alone",
                     printable(first->public.file), first->public.line,
                     first->assignment->key_place.column);
    return files;
}

void bridge_apply(const struct bridge_request *request)
{
    struct file_values *files = open_file_values(request);
    struct delivery delivery = {
        .opal = request->opal,
        .is_launcher = request->is_launcher,
        .kept = request->kept,
        .files = files,
        .rivals = rivals_collect(request->opal, files, request->override_path),
        .ini_keys = g_hash_table_new(g_str_hash, g_str_equal),
        .file_names = g_hash_table_new(NULL, NULL),
        .lists = g_ptr_array_new_with_free_func(assignment_free),
        .interfaces = g_hash_table_new(g_str_hash, g_str_equal),
    };
    apply_all(&delivery, request);

    g_hash_table_unref(delivery.interfaces);
    g_ptr_array_unref(delivery.lists);
    g_hash_table_unref(delivery.file_names);
    g_hash_table_unref(delivery.ini_keys);
    g_hash_table_unref(delivery.rivals);
    file_values_free(files);
}
