#include "delivery.h"

#include "env_journal.h"
#include "param_key.h"

static void change_environment(const struct delivery *delivery, const char *key, const char *value)
{
    g_autofree char *name = g_strconcat(MCA_ENV_PREFIX, key, NULL);
    if (!delivery->is_launcher)
        env_journal_change(name, value);
}

void delivery_withdraw(const struct delivery *delivery, const char *key)
{
    if (!g_hash_table_contains(delivery->rivals, key))
        return;
    change_environment(delivery, key, NULL);
    if (delivery->files)
        file_values_remove(delivery->files, key);
}

void delivery_put(const struct delivery *delivery, const struct mca_params_setting *setting)
{
    delivery_withdraw(delivery, setting->key);
    if (setting->file)
        file_values_set(delivery->files, setting);
    else
        change_environment(delivery, setting->key, setting->value);
}

void delivery_put_from_ini(struct delivery *delivery, const struct setting *setting)
{
    char *file = g_hash_table_lookup(delivery->file_names, setting->public.file);
    if (!file) {
        file = g_strdup(setting->public.file);
        g_ptr_array_add(delivery->kept, file);
        g_hash_table_insert(delivery->file_names, (char *)setting->public.file, file);
    }
    delivery_put(delivery, &(struct mca_params_setting){setting->public.key, setting->public.value,
                                                        file, setting->public.line});
}
