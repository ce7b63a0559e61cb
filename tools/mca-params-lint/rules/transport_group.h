/* One host class, as its checks see it. They keep no state: what must last stands in the walk. */
#pragma once

#include "context.h"
#include "group_view.h"
#include "ompi/device_list.h"

struct group_check {
    Lint *lint;
    const GroupView *view;
    guint group;
    const struct hardware *hardware;
    struct class_walk *walk;
};

/* The winner, of an INI file or a flat file, or NULL. Takes any spelling that lives on. */
const struct setting *group_setting(const struct group_check *check, const char *key);

/* The names in the value of a list of interfaces or devices. */
const DeviceIndex *group_device_index(const struct group_check *check, const char *name,
                                      const struct setting *list);

/* Whether any listed host has an interface or device that the item names. */
bool group_check_is_anywhere(const struct group_check *check, const struct device_list *list,
                             const struct device_item *item);

struct reach_words;
struct mutual_reach;

/* What the classes so far have said under these words. See transport_reach.h. */
struct mutual_reach *group_reach(const struct group_check *check, const struct reach_words *words);

/* Runs the checks of host classes for the build that is being checked. */
void check_host_classes(Lint *lint);

static inline const char *value_of(const struct setting *setting)
{
    return setting ? setting->value : NULL;
}

/* Whether a line turns on this switch of the build. Takes its one name. */
bool group_turns_on(const struct group_check *check, const char *name);

static inline const char *group_pml(const struct group_check *check)
{
    return value_of(group_setting(check, "pml"));
}

/* The INI line that is read later, or NULL if neither is one. */
const struct setting *later_ini_line(const Lint *lint, const struct setting *a,
                                     const struct setting *b);

/* Whether the selection lets the component in, and the build has it or is unknown. */
bool may_select(const Lint *lint, const char *framework, const char *selection,
                const char *component);
/* Whether it lets no other one in either. */
bool selects_only(const Lint *lint, const char *framework, const char *selection,
                  const char *component);

/* What a host has where nothing sets the parameter: the build's value, or else the usual one. */
const char *default_value(const Lint *lint, const char *key, const char *usual);

/* False if the list of hosts names only one, so that no job needs a network. */
static inline bool may_span_hosts(const Lint *lint)
{
    return lint->samples || lint->hosts->names->len > 1;
}

bool group_may_use_tcp_btl(const struct group_check *check);

/* True if the listing shows that TCP is all that the hosts have. */
bool group_has_only_ethernet(const struct group_check *check);

/* True if the group stands for the outcome that the host has this, which the listing omits. */
bool group_assumes_interface(const struct group_check *check, struct span name);

/* Adds the group to a finding at the setting's value. Returns the finding if it is new. */
struct finding *group_report(const struct group_check *check, enum rule_id rule,
                             const struct setting *setting, const struct setting *other);
/* The same at the later INI line of the two, of which either may be NULL. NULL if neither is one.
 */
struct finding *group_report_pair(const struct group_check *check, enum rule_id rule,
                                  const struct setting *a, const struct setting *b);
