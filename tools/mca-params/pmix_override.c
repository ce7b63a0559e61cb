#include "pmix_override.h"

#include "ompi/names.h"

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

void yield_pmix_override(struct decision *decision, Release release)
{
    const struct setting *override = decision->winner;
    if (level_of(override->assignment) != LEVEL_OVERRIDE_FILE ||
        !is_launcher_key(decision->name, release) || only_daemons_read(decision->name, release))
        return;
    guint rival = find_rival(decision);
    if (rival == loser_count(decision))
        return;
    GPtrArray *losers = decision->losers;
    const struct setting *sent = losers->pdata[rival];
    /* The plug-in marks a system file's value, which then loses to the INI. */
    bool is_systems = level_of(sent->assignment) == LEVEL_SYSTEM_FILE;
    decision->winner = g_ptr_array_remove_index(losers, is_systems ? 0 : rival);
    g_ptr_array_insert(losers, 0, (void *) override);
}
