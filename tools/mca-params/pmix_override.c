#include "pmix_override.h"

#include "model/daemon_keys.h"
#include "model/names.h"

/* The index of the loser that mpirun sends in the winner's place, or else their count. */
static guint find_rival(const struct decision *decision)
{
    guint i = 0;
    for (; i < loser_count(decision); i++) {
        const struct setting *loser = decision->losers->pdata[i];
        if (loser->assignment->other && strcmp(loser->key, decision->winner->key) == 0)
            break;
    }
    return i;
}

/* The plug-in's note on a value of PMIx's system file is lost here, but not that on PRRTE's. */
static bool is_noted_copy(const struct setting *rival)
{
    const struct origin *origin = &rival->assignment->other->origin;
    return origin->level == LEVEL_SYSTEM_FILE && origin->in_environment;
}

void yield_pmix_override(struct decision *decision, enum ompi_series series)
{
    const struct setting *override = decision->winner;
    if (level_of(override->assignment) != LEVEL_OVERRIDE_FILE ||
        !is_launcher_key(decision->name, series) || only_daemons_read(decision->name, series))
        return;
    guint rival = find_rival(decision);
    if (rival == loser_count(decision))
        return;
    GPtrArray *losers = decision->losers;
    decision->winner =
        g_ptr_array_remove_index(losers, is_noted_copy(losers->pdata[rival]) ? 0 : rival);
    g_ptr_array_insert(losers, 0, (void *) override);
}
