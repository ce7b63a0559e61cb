#include "rival_lists.h"

#include "ini_parser.h"
#include "param_key.h"
#include "stop.h"

static _Noreturn void stop_for_bad_list(const struct rival *rival, const Diagnostics *diagnostics)
{
    const struct mca_params_setting *setting = &rival->setting;
    const struct mca_params_diagnostic *fault = mca_params_diagnostics_get(diagnostics, 0);
    char *place = setting->file ? g_strdup_printf("%s:%u", printable(setting->file), setting->line)
                                : "the mpirun command line or the environment";
    stop(g_strdup_printf("%s: %s: %s%s%s", place, EXCERPT_STR(setting->key), fault->message,
                         fault->hint ? "; " : "", fault->hint ? fault->hint : ""),
         "Correct that value, or remove it.");
}

/* NULL unless the value is a list or has a unit: all else is Open MPI's to read. */
static Assignment *parse_rival_list(const struct rival *rival)
{
    const struct mca_params_setting *setting = &rival->setting;
    struct link_key link;
    if (!link_key_parse(setting->key, &link))
        return NULL;

    /* Open MPI's reader leaves a comment or a CR in the value, and ignores it after a number. */
    g_autofree char *value = g_strchomp(g_strdup(setting->value));
    struct assignment_text text = {.key = span_of(setting->key), .quoted = true};
    ini_split_value(span_of(value), &text.value, &(bool){0});
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    g_autoptr(Assignment) list = assignment_new(&text, diagnostics);
    if (!list && span_find(text.value, '='))
        stop_for_bad_list(rival, diagnostics);
    if (!list || strcmp(list->key, setting->key) != 0)
        return NULL;
    bool is_plain = list->setting_count == 1 && !span_find(text.value, '=') &&
                    span_equals(text.value, list->settings[0].public.value);
    return is_plain ? NULL : g_steal_pointer(&list);
}

static bool outranks_item(const struct delivery *delivery, const struct rival *list,
                          const char *key)
{
    bool ini_wins = list->level < LEVEL_INI && g_hash_table_contains(delivery->ini_keys, key);
    return !ini_wins && rivals_level(delivery->rivals, key) < list->level;
}

static void expand_rival_list(struct delivery *delivery, const struct rival *rival)
{
    const char *key = rival->setting.key;
    if (rival->level < LEVEL_INI && g_hash_table_contains(delivery->ini_keys, key))
        return;
    Assignment *list = parse_rival_list(rival);
    if (!list)
        return;
    g_ptr_array_add(delivery->lists, list);
    delivery_withdraw(delivery, key);

    const char *bare_number = NULL;
    for (unsigned i = 0; i < list->setting_count; i++) {
        struct setting *item = &list->settings[i];
        item->public.file = rival->setting.file;
        item->public.line = rival->setting.line;
        bool is_bare = strcmp(item->public.key, key) == 0;
        if (is_bare)
            bare_number = item->public.value;
        if (is_bare ? rival->level != LEVEL_OVERRIDE
                    : outranks_item(delivery, rival, item->public.key))
            delivery_put(delivery, &item->public);
        if (item->interface)
            g_hash_table_insert(delivery->interfaces, (char *)item->public.key, item);
    }
    if (rival->level == LEVEL_OVERRIDE &&
        !file_values_change_override(delivery->files, key, bare_number))
        stop_unsupported("its override values");
}

void rival_lists_expand(struct delivery *delivery)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, delivery->rivals);
    for (void *rival; g_hash_table_iter_next(&iter, NULL, &rival);)
        expand_rival_list(delivery, rival);
}
