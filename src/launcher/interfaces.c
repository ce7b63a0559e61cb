#include "interfaces.h"

#include "ompi/names.h"
#include "pmix/interface_list.h"
#include "route.h"

static struct {
    bool is_due;
    char *route; /* an include list that stands in for the variables, or NULL */
    GSList *hidden;
    char **storage; /* of the variable that is blank for now */
    char *value;
} takeover;

void interfaces_prepare(const Outcome *outcome)
{
    takeover.is_due = ini_has_a_say(outcome, PRRTE_INCLUDE_LIST);
}

void interfaces_follow_route_to(const char *mpirun_uri)
{
    takeover.route = route_sources_for(mpirun_uri);
    takeover.is_due = takeover.route != NULL;
}

void interfaces_hide(const struct libpmix *pmix)
{
    if (!takeover.is_due)
        return;
    takeover.is_due = false;
    bool is_include = libpmix_string(pmix, PRRTE_INCLUDE_LIST);
    char **storage = libpmix_storage(pmix, is_include ? PRRTE_INCLUDE_LIST : PRRTE_EXCLUDE_LIST);
    if (!storage || !(*storage || takeover.route))
        return;

    struct device_list choice;
    device_list_open(&choice,
                     takeover.route || is_include ? PRRTE_INCLUDE_LIST : PRRTE_EXCLUDE_LIST,
                     span_of(takeover.route ? takeover.route : *storage));
    takeover.hidden = interface_list_hide(pmix, choice);
    takeover.storage = storage;
    takeover.value = g_steal_pointer(storage);
}

void interfaces_restore(const struct libpmix *pmix)
{
    if (!takeover.storage)
        return;
    interface_list_restore(pmix, g_steal_pointer(&takeover.hidden));
    *takeover.storage = g_steal_pointer(&takeover.value);
    takeover.storage = NULL;
}
