/* Makes PRRTE and PMIx find the model's winners, through PMIx's lists of file values. */
#include "handoff/journal.h"
#include "process/launcher_faults.h"
#include "process/launcher_sources.h"
#include "steps.h"

struct lender {
    const struct libpmix *pmix;
    const Prrte *prrte;
    const Outcome *outcome;
};

/* By PMIx's own rules a variable beats every file, and a synonym beats the main name. */
static bool might_win_unfairly(const struct setting *loser, const struct setting *winner)
{
    const struct other_assignment *other = winner ? winner->assignment->other : NULL;
    bool winner_replaces_it =
        other && other->origin.in_environment && strcmp(loser->key, winner->key) == 0;
    return !is_from_ini(loser) && !winner_replaces_it;
}

static bool is_contested(const struct decision *decision)
{
    bool found = false;
    for (guint i = 0; !found && i < loser_count(decision); i++)
        found = might_win_unfairly(decision->losers->pdata[i], decision->winner);
    return found;
}

/* PMIx would move a key such as hwloc_* to Open MPI's ranks, unless its project is in front. */
static char *key_in_list(const char *name)
{
    return g_strconcat(launcher_project_of(name) == PROJECT_PRRTE ? "prte_" : "", name, NULL);
}

static void put(const struct lender *lender, enum value_list list, const char *parameter,
                const char *value, const Assignment *cause)
{
    Release owner = launcher_project_of(parameter) == PROJECT_PMIX
                        ? lender->pmix->release
                        : release_of(lender->prrte ? lender->prrte->version : NULL);
    const char *name = launcher_name_in_release(parameter, owner);
    g_autofree char *key = key_in_list(name);
    const char *file = cause->file ? cause->file : "the command line or the environment";
    value_lists_add(lender->pmix, list,
                    &(struct mca_params_setting){key, value, file, cause->line});
}

/* A rank under mpirun has no switch for PMIx's warning, but it hands its variables to nobody. */
static void remove_losing_variables(const struct decision *decision)
{
    g_autoptr(Environment) environment = environment_capture();
    for (guint i = 0; i < loser_count(decision); i++) {
        const struct setting *loser = decision->losers->pdata[i];
        g_autofree char *name =
            g_strconcat(launcher_variable_prefix(PROJECT_PMIX), loser->key, NULL);
        if (!is_from_ini(loser) && loser->assignment->other->origin.in_environment)
            journal_change(environment, JOURNAL_PLUGIN, name, NULL);
    }
    environment_commit(environment);
}

/* A launcher must keep the losers' variables, since they still hold for hosts without a line. */
static void enforce(const struct lender *lender, const struct decision *decision, const char *value,
                    const Assignment *cause)
{
    /* In a rank PMIx sets psec's variable again, to the daemon's choice, and would then warn. */
    if (lender->prrte || strcmp(decision->name, PMIX_SECURITY) != 0)
        put(lender, OVERRIDE_VALUES, decision->name, value, cause);
    bool *is_quiet = libpmix_storage(lender->pmix, "mca_base_suppress_override_warning");
    if (is_quiet)
        *is_quiet = true;
    if (!lender->prrte)
        remove_losing_variables(decision);
}

/* Else the system's interface would stay in force for PMIx, on a host that may not have it. */
static void silence_echo(const struct lender *lender, const struct setting *loser,
                         const Assignment *cause)
{
    g_autofree char *echo = launcher_echo_of(loser->key);
    const struct decision *decision = echo ? outcome_decision(lender->outcome, echo) : NULL;
    const struct setting *winner = decision ? decision->winner : NULL;
    if (winner && level_of(winner->assignment) == LEVEL_SYSTEM_FILE &&
        strcmp(winner->key, echo) == 0 && strcmp(winner->value, loser->value) == 0)
        enforce(lender, decision, "", cause);
}

static void give(const struct lender *lender, const struct decision *decision)
{
    const struct setting *winner = decision->winner;
    const Assignment *cause = winner ? winner->assignment : decision->withdrawn_by;
    if (!is_contested(decision)) {
        if (is_from_ini(winner))
            put(lender, FILE_VALUES, decision->name, winner->value, cause);
    } else if (!winner || level_of(cause) != LEVEL_OVERRIDE_FILE) {
        enforce(lender, decision, winner ? winner->value : "", cause);
        for (guint i = 0; i < loser_count(decision); i++)
            silence_echo(lender, decision->losers->pdata[i], cause);
    }
}

static bool counts_here(const Prrte *prrte, const char *name)
{
    if (!launcher_project_of(name))
        return false;
    enum launcher_reach reach = launcher_reach_of(name);
    return reach == REACH_EACH_HOST ||
           (reach == REACH_MPIRUN_HOST && prrte && prrte->kind != PROCESS_DAEMON);
}

void lent_values_give(const struct libpmix *pmix, const Prrte *prrte, const Outcome *outcome)
{
    struct lender lender = {pmix, prrte, outcome};
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (!is_open(decision->winner) && counts_here(prrte, decision->name) &&
            ini_has_a_say(outcome, decision->name) && !leaves_launcher_no_port(decision))
            give(&lender, decision);
    }
}
