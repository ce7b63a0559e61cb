#include "readiness.h"

#include "job/stop.h"
#include "sources/launcher_interfaces.h"

#include <errno.h>
#include <unistd.h>

/* What is left to do. The outcome is gone by then. */
static struct {
    char *fault;
    char *folder;
    char *folders_line;
} pending;

static void note_folder(const struct setting *line)
{
    if (pending.folder || !line || level_of(line->assignment) != LEVEL_INI || *line->value != '/')
        return;
    g_autofree char *place = place_of_assignment(line->assignment);
    pending.folder = g_strdup(line->value);
    pending.folders_line = g_strconcat(place, ": ", line->key, NULL);
}

void readiness_check(const Prrte *prrte, const Outcome *outcome)
{
    bool is_daemon = prrte->role == PRRTE_DAEMON;
    pending.fault = launcher_interfaces_fault(outcome, is_daemon);
    note_folder(outcome_winner(outcome, "prte_tmpdir_base"));
    note_folder(
        outcome_winner(outcome, is_daemon ? "prte_remote_tmpdir_base" : "prte_local_tmpdir_base"));
    if (is_daemon || g_strv_contains((const char *const *)prrte->arguments, "--daemonize"))
        readiness_require();
}

void readiness_require(void)
{
    g_autofree char *folder = g_steal_pointer(&pending.folder);
    g_autofree char *line = g_steal_pointer(&pending.folders_line);
    if (pending.fault)
        stop_for_ini("%s", (char *)g_steal_pointer(&pending.fault));
    /* PRRTE is about to make the folder in the same way. */
    if (!folder || (g_mkdir_with_parents(folder, 0700) == 0 && eaccess(folder, W_OK | X_OK) == 0))
        return;
    const char *cause = g_strerror(errno);
    stop_for_ini("%s: cannot write to %s: %s", line, EXCERPT_STR(folder), cause);
}
