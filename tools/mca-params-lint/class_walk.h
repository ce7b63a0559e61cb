/* Takes the checks from host class to host class, and spares them what has not changed. The checks
 * keep no state: what must last is in the walk. */
#pragma once

#include "class_view.h"
#include "lint.h"
#include "ompi/device_list.h"

/* One host class, as its checks see it. */
struct class_check {
    Lint *lint;
    const ClassView *view;
    guint class;
    const Hardware *hardware;
    struct class_walk *walk;
    guint64 islands; /* see site_islands_of() */
};

/* The winner, of an INI file or a flat file, or NULL. It may be open. The key must
 * outlive the walk. */
const struct setting *class_setting(const struct class_check *check, const char *key);

/* The names in the value of a list of interfaces or devices. */
const DeviceIndex *class_device_index(const struct class_check *check, const char *name,
                                      const struct setting *list);

/* Whether any listed host has an interface or device that the item names. */
bool class_device_is_anywhere(const struct class_check *check, const struct device_list *list,
                              const struct device_item *item);

struct reach_words;
struct mutual_reach;
/* What the island's classes so far have reported for this comparison. */
struct mutual_reach *class_reach(const struct class_check *check, const struct reach_words *words,
                                 guint island);

/* Notes that a line calls for a check, and that the class's hardware does not tell enough. */
void class_skip(const struct class_check *check, enum skipped checks);

/* Runs the checks of host classes for the build that is being checked. */
void check_host_classes(Lint *lint);

static inline const char *value_of(const struct setting *setting)
{
    return setting ? setting->value : NULL;
}

/* Whether a line turns on this switch of the build. Takes a result of parameter_name(). */
bool class_turns_on(const struct class_check *check, const char *name);

/* Up to a NULL. The other PMLs only wrap one of these. */
extern const char *const main_pmls[];
/* The list of PMLs as far as it counts, or NULL. */
const char *class_pml(const struct class_check *check);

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

bool class_may_use_tcp_btl(const struct class_check *check);

/* True if the listing shows that TCP is all that the hosts have. */
bool class_has_only_ethernet(const struct class_check *check);

/* True if the class stands for the scenario that the host has this, which the listing omits. */
bool class_assumes_interface(const struct class_check *check, struct span name);

/* Adds the class to a finding at the setting's value. Returns the finding if it is new. */
struct finding *class_report(const struct class_check *check, const struct rule *rule,
                             const struct setting *setting, const struct setting *other);
/* The same at the later INI line of the two, of which either may be NULL. NULL if neither
 * is an INI line. */
struct finding *class_report_pair(const struct class_check *check, const struct rule *rule,
                                  const struct setting *a, const struct setting *b);

/* One test of whether every two hosts can reach each other, with its messages. Each class reports
 * its "channels": the BTLs, providers or networks that it can use. In the end, those with none in
 * common are reported. */
struct reach_words {
    const struct rule *rule;
    const char *nothing_in_common;
    const char *nothing_at_all; /* for hosts that cannot even reach their own kind */
    const char *hint;
    /* Where hosts that do have channels in common can fail too, this says when. Else it is NULL. */
    bool (*clash)(const GArray *channels, const GArray *other_channels);
    bool needs_line;    /* hosts are reported only if an INI line on either side makes it so */
    bool may_be_routed; /* the channels are networks, which routers may join */
};

struct mutual_reach {
    const struct reach_words *words;
    guint island;
    GHashTable *by_channels;
    GPtrArray *reaches;
    guint lone_hosts; /* whose networks no other host has */
    bool differs_by_rank;
};

/* Borrows the words. */
struct mutual_reach *mutual_reach_new(const struct reach_words *words, guint island);

/* Records the class's channels, as an index list that is sorted unless the words have a `clash`. It
 * is copied. The setting is the line that leaves these channels, or NULL. A finding is no graver
 * than the severity of either side. */
void mutual_reach_record(const struct class_check *check, const struct reach_words *words,
                         const GArray *channels, const struct setting *setting,
                         enum severity severity);
/* Counts the class's hosts as ones whose networks no other host has. */
void mutual_reach_count_lone(const struct class_check *check, const struct reach_words *words);
/* Like mutual_reach_record(), where each of the channels is a bit. */
void mutual_reach_record_bits(const struct class_check *check, const struct reach_words *words,
                              guint bits, const struct setting *setting, enum severity severity);

/* Reports the hosts that cannot reach each other, and frees all. */
void mutual_reach_finish(struct mutual_reach *all, Lint *lint);
