/*
 * Can every two hosts reach each other? Each group says what it can use, be that BTLs, providers
 * or networks, and in the end those with nothing in common are reported.
 */
#pragma once

#include "transport_group.h"

struct reach_words {
    enum rule_id rule;
    const char *nothing_in_common;
    const char *nothing_at_all; /* for hosts that cannot even reach their own kind */
    const char *hint;
    /* Where hosts that do have means in common can fail too, this says when. Else it is NULL. */
    bool (*clash)(const GArray *means, const GArray *other_means);
    bool needs_line;    /* hosts are reported only if an INI line on either side makes it so */
    bool may_be_routed; /* the means are networks, which routers may join */
};

struct mutual_reach {
    const struct reach_words *words;
    GHashTable *by_means;
    GPtrArray *reaches;
    guint lone_hosts; /* whose networks no other host has */
};

/* Borrows the words. */
struct mutual_reach *mutual_reach_new(const struct reach_words *words);

/*
 * The means are a sorted index list, which is copied. The setting is a line that makes it so, or
 * NULL. A finding is no graver than the severity of either side.
 */
void mutual_reach_see(const struct group_check *check, const struct reach_words *words,
                      const GArray *means, const struct setting *setting, enum severity severity);
/* The same, where each of the means is a bit. */
void mutual_reach_see_bits(const struct group_check *check, const struct reach_words *words,
                           guint bits, const struct setting *setting, enum severity severity);

/* Reports the hosts that cannot reach each other, and frees all. */
void mutual_reach_finish(struct mutual_reach *all, Lint *lint);
