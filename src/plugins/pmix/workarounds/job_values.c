/*
 * For prte_plm_base_prted_append_basic_args(), in every PRRTE so far. It gives daemons the
 * variables of mpirun, as flags, and none of its other values.
 */
#include "handoff/notes.h"
#include "workarounds.h"

#include <stdlib.h>

/* PRRTE copies its files into the environment, but leaves a variable that is set already. */
static void send_to_daemons(const char *key, const char *value)
{
    g_autofree char *name =
        g_strconcat(launcher_variable_prefix(launcher_project_of(key)), key, NULL);
    setenv(name, value, 1);
    note_no_copy(key);
}

static void replace_system_copies(const struct decision *decision)
{
    for (guint i = 0; i < loser_count(decision); i++) {
        const struct setting *loser = decision->losers->pdata[i];
        if (level_of(loser->assignment) == LEVEL_SYSTEM_FILE &&
            loser->assignment->other->origin.in_environment)
            send_to_daemons(loser->key, decision->winner->value);
    }
}

void job_values_send_radix(const Outcome *outcome)
{
    const struct decision *radix = outcome_decision(outcome, PRRTE_RADIX);
    if (!radix || !is_from_ini(radix->winner))
        return;
    send_to_daemons(PRRTE_RADIX, radix->winner->value);
    replace_system_copies(radix);
}

void job_values_send_users(const OtherSources *sources)
{
    g_autoptr(Outcome) outcome = outcome_without_ini(sources);
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct origin *origin =
            decision->winner ? &decision->winner->assignment->other->origin : NULL;
        if (origin && !origin->in_environment && origin->level > LEVEL_INI &&
            origin->level < LEVEL_OVERRIDE_FILE)
            replace_system_copies(decision);
    }
}

void job_values_send_plugin_folder(const Outcome *outcome, const char *folder)
{
    const struct setting *chosen = outcome_winner(outcome, "prte_launch_agent");
    const char *agent = chosen && *chosen->value ? chosen->value : "prted";
    /* PRRTE splits the command at blanks, and gives it to a shell only over ssh. */
    if (strstr(agent, PMIX_COMPONENT_PATH_VARIABLE) ||
        !span_is_made_of(span_of(folder), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+@,"))
        return;
    g_autofree char *command =
        g_strdup_printf("env " PMIX_COMPONENT_PATH_VARIABLE "=%s %s", folder, agent);
    send_to_daemons("prte_launch_agent", command);
}
