#include "plan.h"

#include "ompi/names.h"

struct planner {
    Plan *plan;
    const Outcome *outcome;
    bool for_launcher;
};

static bool may_edit(const struct planner *planner, const struct other_assignment *other)
{
    return !planner->for_launcher || !(other->origin.in_environment || other->is_list);
}

/* Under its main name the override file wins by itself, and Open MPI warns whoever has lost. */
static bool wins_unaided(const struct setting *winner)
{
    const struct other_assignment *other = winner ? winner->assignment->other : NULL;
    return other && other->origin.level == LEVEL_OVERRIDE_FILE && !other->is_list &&
           !other->is_synonym;
}

/* The tools name a winner only where the INI has a line, so only there need ranks agree on one. */
static bool is_left_to_open_mpi(const struct decision *decision, const struct setting *loser)
{
    return decision_has_rival_synonym(decision, loser) && !decision_ini_line(decision);
}

static bool must_go(const struct other_assignment *other, const struct decision *decision)
{
    if (other->is_list)
        return true;
    if (is_left_to_open_mpi(decision, other->assignment->settings))
        return false;
    if (other->origin.level == LEVEL_OVERRIDE_FILE)
        return decision_has_rival_synonym(decision, other->assignment->settings);
    bool wins = decision->winner == other->assignment->settings;
    return !wins && !wins_unaided(decision->winner);
}

static void plan_removal(const struct planner *planner, const struct other_assignment *other)
{
    const char *key = other->assignment->key;
    if (param_key_env_name(key) || !may_edit(planner, other) ||
        is_too_early(key, planner->outcome->release))
        return;
    const struct decision *decision = outcome_decision(planner->outcome, key);
    /* Two lists that clash without any INI file are Open MPI's to refuse. */
    if (!decision->winner && *opposites_of(decision->name, planner->outcome->release).names &&
        !ini_has_a_say(planner->outcome, decision->name))
        return;
    if (must_go(other, decision))
        g_ptr_array_add(planner->plan->removals, (void *)other);
    if (other->fault && !planner->for_launcher && decision->assigned_by == other->assignment)
        planner->plan->bad_list = other;
}

static void add_value(Plan *plan, const char *key, const struct setting *setting)
{
    const struct other_assignment *other = setting->assignment->other;
    struct planned_value value = {key, setting, other && other->origin.in_environment};
    g_array_append_val(plan->values, value);
}

static bool has_loser_of_other_spelling(const struct decision *decision)
{
    for (guint i = 0; i < loser_count(decision); i++) {
        const struct setting *loser = decision->losers->pdata[i];
        if ((strcmp(loser->key, decision->winner->key) != 0 &&
             !is_left_to_open_mpi(decision, loser)) ||
            level_of(loser->assignment) == LEVEL_EXPORTED)
            return true;
    }
    return false;
}

/*
 * A synonym exists only where its component is loaded, so the main name gets the value too. The
 * key as it was written stays for a build whose names differ from our table.
 */
static void plan_ini_winner(Plan *plan, const struct decision *decision)
{
    add_value(plan, decision->winner->key, decision->winner);
    if (strcmp(decision->name, decision->winner->key) != 0)
        add_value(plan, decision->name, decision->winner);
    g_ptr_array_add(plan->changed, (void *)decision);
}

static void plan_other_winner(Plan *plan, const struct decision *decision)
{
    const struct setting *winner = decision->winner;
    const struct other_assignment *other = winner->assignment->other;
    bool is_override = other->origin.level == LEVEL_OVERRIDE_FILE;
    bool is_contested = has_loser_of_other_spelling(decision) || other->origin.unseen ||
                        (is_override && decision->losers);
    bool is_bare_number = strcmp(winner->key, winner->assignment->key) == 0;

    /* The removal of an override list leaves its bare number in place. */
    if (is_override ? !is_bare_number : other->is_list || other->origin.unseen)
        add_value(plan, winner->key, winner);
    if (is_contested && other->is_synonym)
        add_value(plan, decision->name, winner);
    if (is_contested && (other->origin.unseen || !wins_unaided(winner)))
        g_ptr_array_add(plan->changed, (void *)decision);
}

/* 4.1's mpirun puts its variables on each daemon's command line, where no journal
 * goes with them. */
static bool would_reach_daemons(const struct decision *decision)
{
    g_autofree char *framework = g_strndup(decision->name, strcspn(decision->name, "_"));
    return level_of(decision->winner->assignment) == LEVEL_EXPORTED &&
           strcmp(project_of(framework), "orte") == 0;
}

static void plan_move_to_files(Plan *plan, const struct decision *decision)
{
    const struct setting *winner = decision->winner;
    g_ptr_array_add(plan->removals, (void *)winner->assignment->other);
    for (guint i = 0; i < loser_count(decision); i++) {
        const Assignment *loser = ((const struct setting *)decision->losers->pdata[i])->assignment;
        if (level_of(loser) == LEVEL_EXPORTED)
            g_ptr_array_add(plan->removals, (void *)loser->other);
    }
    struct planned_value value = {decision->name, winner, false};
    g_array_append_val(plan->values, value);
}

static void plan_decision(const struct planner *planner, const struct decision *decision)
{
    Plan *plan = planner->plan;
    const struct setting *winner = decision->winner;
    const struct other_assignment *other = winner->assignment->other;
    if (param_key_env_name(decision->name)) {
        if (!other && !planner->for_launcher)
            g_ptr_array_add(plan->variables, (void *)winner);
        return;
    }
    if (is_too_early(decision->name, planner->outcome->release))
        return;
    if (!other)
        plan_ini_winner(plan, decision);
    else if (may_edit(planner, other))
        plan_other_winner(plan, decision);
    else if (would_reach_daemons(decision))
        plan_move_to_files(plan, decision);
    if (winner->interface && !planner->for_launcher)
        g_ptr_array_add(plan->per_interface, (void *)decision);
}

Plan *plan_new(const Outcome *outcome, const OtherSources *others, bool for_launcher)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){
        .removals = g_ptr_array_new(),
        .values = g_array_new(FALSE, FALSE, sizeof(struct planned_value)),
        .variables = g_ptr_array_new(),
        .changed = g_ptr_array_new(),
        .per_interface = g_ptr_array_new(),
    };
    struct planner planner = {plan, outcome, for_launcher};
    for (guint i = 0; i < others->all->len; i++)
        plan_removal(&planner, others->all->pdata[i]);
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (decision->winner && !decision->winner->is_open)
            plan_decision(&planner, decision);
    }
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    g_ptr_array_unref(plan->removals);
    g_array_unref(plan->values);
    g_ptr_array_unref(plan->variables);
    g_ptr_array_unref(plan->changed);
    g_ptr_array_unref(plan->per_interface);
    g_free(plan);
}
