/*
 * For the search in PMIx's ptl_base_connect.c, in every release so far. It looks for a server below
 * TMPDIR only, wherever prte_tmpdir_base has put it.
 */
#include "workarounds.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool connects_to_prte(const Prrte *prrte)
{
    /* A system server leaves its address in $TMPDIR, wherever its session is. */
    if (launcher_flags_find(prrte->flags, "system-server-first") ||
        launcher_flags_find(prrte->flags, "system-server-only"))
        return false;
    const struct launcher_flag *wanted = launcher_flags_find(prrte->flags, "dvm");
    if (wanted && wanted->argument)
        return !g_str_has_prefix(wanted->argument, "system");
    return prrte->kind == PROCESS_PRRTE_TOOL;
}

static bool is_own_session(const char *base, const char *name)
{
    g_autofree char *path = g_build_filename(base, name, NULL);
    struct stat entry;
    return g_str_has_prefix(name, "prte.") && lstat(path, &entry) == 0 && entry.st_uid == geteuid();
}

/* PMIx searches all that is below the folder, so a lone session is better than its parent. */
static char *folder_to_search(const char *base)
{
    g_autoptr(GDir) entries = g_dir_open(base, 0, NULL);
    char *folder = NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!is_own_session(base, name))
            continue;
        g_autofree char *other = folder;
        folder = g_build_filename(base, other ? NULL : name, NULL);
    }
    return folder;
}

void rendezvous_follow_session(const Prrte *prrte, const Outcome *outcome)
{
    const struct setting *base = outcome_winner(outcome, "prte_tmpdir_base");
    if (!base || !*base->value)
        base = outcome_winner(outcome, "prte_local_tmpdir_base");
    if (!is_from_ini(base) || !connects_to_prte(prrte))
        return;
    g_autofree char *folder = folder_to_search(base->value);
    if (folder)
        setenv("PMIX_SYSTEM_TMPDIR", folder, 0);
}
