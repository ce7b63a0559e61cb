#include "mca_bridge.h"

#include "base/text.h"
#include "handoff/journal.h"
#include "plugins/ompi/variables.h"

static void change_variable(const struct bridge *bridge, const char *key, const char *value)
{
    g_autofree char *name = g_strconcat(MCA_ENV_PREFIX, key, NULL);
    journal_change(bridge->environment, JOURNAL_PLUGIN, name, value);
}

/* The "500" of "500, ib0=2000", or NULL if the list has none. */
static const char *bare_number_of(const Assignment *list)
{
    bool has_one = list->setting_count > 0 && strcmp(list->settings[0].key, list->key) == 0;
    return has_one ? list->settings[0].value : NULL;
}

static bool remove_value(const struct bridge *bridge, const struct other_assignment *other)
{
    const Assignment *assignment = other->assignment;
    if (other->origin.level == LEVEL_OVERRIDE_FILE)
        return file_values_change_override(bridge->files, assignment->key,
                                           other->is_list ? bare_number_of(assignment) : NULL);
    if (other->origin.in_environment)
        change_variable(bridge, assignment->key, NULL);
    else
        file_values_remove(bridge->files, assignment->key);
    return true;
}

static void put_value(const struct bridge *bridge, const struct planned_value *value)
{
    const struct setting *setting = value->setting;
    if (value->in_environment)
        change_variable(bridge, value->key, setting->value);
    else
        file_values_set(bridge->files, value->key, setting->value,
                        setting->file ? setting->file : "mca-params exec", setting->line);
}

/* Makes Open MPI look the parameter up again. It has already judged the other sources' values, so
 * only a refused INI line is a fault. */
static char *refresh(const struct bridge *bridge, const struct decision *decision)
{
    const struct setting *winner = decision->winner;
    bool is_taken = registered_var_refresh(bridge->opal, decision->name);
    if (winner->assignment->other)
        return NULL;
    if (is_taken)
        registered_synonym_refresh(bridge->opal, key_without_project(winner->key));
    if (is_taken && registered_var_took_file_value(bridge->opal, decision->name))
        return NULL;
    if (is_taken && registered_var_is_fixed(bridge->opal, decision->name)) {
        g_hash_table_add(bridge->overruled, decision->name);
        return NULL;
    }
    g_autofree char *place = place_of_assignment(winner->assignment);
    return g_strdup_printf("%s:%u: Open MPI did not take the value '%s' for %s", place,
                           winner->assignment->value_place.column, EXCERPT_STR(winner->value),
                           EXCERPT_STR(winner->key));
}

char *bridge_apply(const struct bridge *bridge, const Plan *plan)
{
    for (guint i = 0; i < plan->removals->len; i++) {
        if (!remove_value(bridge, plan->removals->pdata[i]))
            return g_strdup("Open MPI did not give up a value of its override file");
    }
    for (guint i = 0; i < plan->values->len; i++)
        put_value(bridge, &g_array_index(plan->values, struct planned_value, i));
    for (guint i = 0; i < plan->variables->len; i++) {
        const struct setting *setting = plan->variables->pdata[i];
        journal_change(bridge->environment, JOURNAL_PLUGIN, param_key_env_name(setting->key),
                       setting->value);
    }
    environment_commit(bridge->environment);

    for (guint i = 0; i < plan->changed->len; i++) {
        char *refusal = refresh(bridge, plan->changed->pdata[i]);
        if (refusal)
            return refusal;
    }
    registered_vars_enforce_rules(bridge->opal, bridge->overruled);
    interface_vars_register(bridge->opal, plan->per_interface);
    return NULL;
}

void bridge_forget(const struct bridge *bridge, const GPtrArray *undone, const Outcome *outcome)
{
    for (guint i = 0; bridge->files && i < undone->len; i++) {
        const char *key = ((const struct undone_value *)undone->pdata[i])->key;
        g_autofree char *name = parameter_name(key, outcome->release);
        const struct setting *winner = outcome_winner(outcome, name);
        if (is_too_early(name, outcome->release) ||
            opal_source_of(bridge->opal, name) != OPAL_FROM_ENVIRONMENT)
            continue;
        const struct fact *early_default = fact_find(facts_early_defaults, name, outcome->release);
        if (winner)
            registered_var_refresh(bridge->opal, name);
        else
            registered_var_reset(bridge->opal, bridge->files, name,
                                 early_default ? early_default->value : NULL);
    }
}
