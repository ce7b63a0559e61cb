#include "history.h"

static void note_loser(History *history, const struct setting *setting)
{
    GPtrArray *losers = g_hash_table_lookup(history->overridden, setting->public.key);
    if (!losers) {
        losers = g_ptr_array_new();
        g_hash_table_insert(history->overridden, (char *)setting->public.key, losers);
    }
    g_ptr_array_add(losers, (void *)setting);
}

static int compare_withdrawals(const void *left, const void *right)
{
    return strcmp(((const struct withdrawal *)left)->setting->public.key,
                  ((const struct withdrawal *)right)->setting->public.key);
}

History history_of(const Settings *settings)
{
    History history = {
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_array_new(FALSE, FALSE, sizeof(struct withdrawal))};
    g_autoptr(GHashTable) next = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = settings->assignments->len; i-- > 0;) {
        Assignment *assignment = settings->assignments->pdata[i];
        for (unsigned j = 0; j < assignment->setting_count; j++) {
            const struct setting *setting = &assignment->settings[j];
            const char *key = setting->public.key;
            const struct setting *winner = settings_find(settings->settings, key);
            if (!winner && !g_hash_table_contains(history.overridden, key)) {
                const Assignment *by = g_hash_table_lookup(next, key);
                struct withdrawal withdrawal = {
                    setting, by ? by : g_hash_table_lookup(next, assignment->key)};
                g_array_append_val(history.withdrawals, withdrawal);
            }
            if (winner != setting)
                note_loser(&history, setting);
        }
        g_hash_table_insert(next, assignment->key, assignment);
    }
    g_array_sort(history.withdrawals, compare_withdrawals);
    return history;
}

void history_clear(History *history)
{
    g_hash_table_unref(history->overridden);
    g_array_unref(history->withdrawals);
}
