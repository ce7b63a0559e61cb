#include "early_vars.h"

#include "stop.h"

static _Noreturn void stop_not_taken(const struct setting *setting)
{
    const struct mca_params_setting *public = &setting->public;
    stop_for_ini("%s:%u:%u: Open MPI did not take the value '%s' for %s", printable(public->file),
                 public->line, setting->assignment->value_place.column, EXCERPT_STR(public->value),
                 EXCERPT_STR(public->key));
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

void early_vars_apply(struct delivery *delivery, const struct setting *setting, struct opal_var var)
{
    struct opal_var original = opal_var_original(delivery->opal, var);
    if (is_set_above_ini(delivery, original))
        return;
    bool has_ini_synonym = false;
    for (size_t i = 0; i < original.tail->synonym_count; i++) {
        struct opal_var synonym;
        if (!opal_var_get(delivery->opal, original.tail->synonyms[i], &synonym))
            continue;
        /* A synonym wins at the next registration: right for ours, not for the system's. */
        if (g_hash_table_contains(delivery->ini_keys, synonym.head->full_name))
            has_ini_synonym = true;
        else
            delivery_withdraw(delivery, synonym.head->full_name);
    }
    delivery_put_from_ini(delivery, setting);
    if (has_ini_synonym && var.head == original.head)
        return;
    bool accepted = opal_var_reread(delivery->opal, var);

    /* No file can set these, and Open MPI has just said so itself. */
    bool is_fixed = original.tail->flags & (ABI_FLAG_DEFAULT_ONLY | ABI_FLAG_ENVIRONMENT_ONLY);
    if (!accepted || (!is_fixed && original.tail->source != ABI_SOURCE_FILE))
        stop_not_taken(setting);
}

void early_vars_restore_order(const struct delivery *delivery)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, delivery->rivals);
    for (void *found; g_hash_table_iter_next(&iter, NULL, &found);) {
        const struct rival *rival = found;
        const char *key = rival->setting.key;
        if ((!rival->displaced && rival->level != LEVEL_OVERRIDE) ||
            is_too_early(key, delivery->opal->series))
            continue;
        if (rival->displaced)
            delivery_put(delivery, &rival->setting);
        struct opal_var var;
        if (opal_var_find(delivery->opal, key, &var))
            opal_var_reread(delivery->opal, var);
    }
}

static void *storage_of(const struct delivery *delivery, const char *name)
{
    struct opal_var var;
    return opal_var_find(delivery->opal, name, &var) ? var.tail->storage : NULL;
}

void early_vars_enforce_rules(const struct delivery *delivery)
{
    const int *leave_pinned = storage_of(delivery, "mpi_leave_pinned");
    bool *pipeline = storage_of(delivery, "mpi_leave_pinned_pipeline");
    if (leave_pinned && pipeline && *leave_pinned > 0)
        *pipeline = false;

    const bool *no_free_handles = storage_of(delivery, "mpi_no_free_handles");
    bool *param_check = storage_of(delivery, "mpi_param_check");
    if (no_free_handles && param_check && *no_free_handles)
        *param_check = true;
}
