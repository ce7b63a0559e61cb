#include "mca_bridge.h"

#include "param_key.h"
#include "plugin/early_vars.h"
#include "plugin/env_journal.h"
#include "plugin/interface_vars.h"
#include "plugin/rival_lists.h"
#include "plugin/stop.h"

#include <stdlib.h>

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
        early_vars_apply(delivery, setting, var);
    else
        delivery_put_from_ini(delivery, setting);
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
    if (request->flat_files_are_off && delivery->files)
        early_vars_restore_order(delivery);
    early_vars_enforce_rules(delivery);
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
