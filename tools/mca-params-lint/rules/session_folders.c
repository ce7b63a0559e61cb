#include "session_folders.h"

#include "ompi/names.h"
#include "ompi/values.h"
#include "printable.h"

struct session_keys {
    const char *forbidden;
    const char *for_all;
    const char *for_mpirun;
    const char *for_daemons;
};

/* The daemons of 4.1 ignore orte_remote_tmpdir_base. */
static const struct session_keys orte_keys = {"orte_no_session_dirs", "orte_tmpdir_base",
                                              "orte_local_tmpdir_base", ""};
static const struct session_keys prrte_keys = {PRRTE_FORBIDDEN_FOLDERS, "prte_tmpdir_base",
                                               "prte_local_tmpdir_base", "prte_remote_tmpdir_base"};

static void check_folder(const struct group_check *check, const struct setting *forbidden,
                         const struct setting *chosen)
{
    const char *folder = chosen ? chosen->value : "/tmp";
    struct finding *finding = session_folder_is_forbidden(folder, forbidden->value)
                                  ? group_report_pair(check, RULE_INVALID_VALUE, forbidden, chosen)
                                  : NULL;
    if (!finding)
        return;
    finding_say(finding, "%s forbids the session folder %s, so jobs stop%s", forbidden->key,
                EXCERPT_STR(folder), chosen ? "" : " unless TMPDIR names another");
    finding_hint(finding, "it forbids each path that starts with one of its items");
    if (!chosen)
        finding->severity = SEVERITY_WARNING;
}

void check_session_folders(const struct group_check *check)
{
    const struct session_keys *keys =
        release_has(check->lint->flat_values->release, TRAIT_HAS_ORTE) ? &orte_keys : &prrte_keys;
    const struct setting *forbidden = group_setting(check, keys->forbidden);
    if (!forbidden)
        return;
    const struct setting *for_all = group_setting(check, keys->for_all);
    check_folder(check, forbidden, for_all ? for_all : group_setting(check, keys->for_mpirun));
    if (!for_all && may_span_hosts(check->lint))
        check_folder(check, forbidden, group_setting(check, keys->for_daemons));
}
