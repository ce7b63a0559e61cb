#include "readiness.h"

#include "job/stop.h"
#include "sources/launcher_interfaces.h"

#include <errno.h>
#include <unistd.h>

static char *fault;

/* PRRTE would make the folder in the same way. */
static char *folder_fault(const struct setting *line)
{
    if (!line || level_of(line->assignment) != LEVEL_INI || !*line->value ||
        (g_mkdir_with_parents(line->value, 0700) == 0 && eaccess(line->value, W_OK | X_OK) == 0))
        return NULL;
    const char *cause = g_strerror(errno);
    g_autofree char *place = place_of_assignment(line->assignment);
    return g_strdup_printf("%s: %s: cannot write to %s: %s", place, line->key,
                           EXCERPT_STR(line->value), cause);
}

void readiness_check(const Prrte *prrte, const Outcome *outcome)
{
    bool is_daemon = prrte->role == PRRTE_DAEMON;
    const char *own_base = is_daemon ? "prte_remote_tmpdir_base" : "prte_local_tmpdir_base";
    fault = launcher_interfaces_fault(outcome, is_daemon);
    fault = fault ? fault : folder_fault(outcome_winner(outcome, "prte_tmpdir_base"));
    fault = fault ? fault : folder_fault(outcome_winner(outcome, own_base));
    if (is_daemon || g_strv_contains((const char *const *)prrte->arguments, "--daemonize"))
        readiness_require();
}

void readiness_require(void)
{
    if (fault)
        stop_for_ini("%s", (char *)g_steal_pointer(&fault));
}
