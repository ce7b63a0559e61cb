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
    bool needs_line; /* hosts are reported only if an INI line on either side makes it so */
};

bool have_means_in_common(const GArray *a, const GArray *b);

/* Borrows the words. */
struct mutual_reach *mutual_reach_new(const struct reach_words *words);

/*
 * The means are a sorted index list, which is copied. The setting is a line that makes it so, or
 * NULL. A finding is no graver than the severity of either side.
 */
void mutual_reach_see(struct mutual_reach *all, const struct group_check *check,
                      const GArray *means, const struct setting *setting, enum severity severity);
/* The same, where each of the means is a bit. */
void mutual_reach_see_bits(struct mutual_reach *all, const struct group_check *check, guint bits,
                           const struct setting *setting, enum severity severity);

/* How many sets of means have nothing in common with the most usual one. */
guint mutual_reach_count_apart(const struct mutual_reach *all);
/* Reports nothing graver than the severity, and frees all. */
void mutual_reach_finish(struct mutual_reach *all, Lint *lint, enum severity severity);
