/* One "name=value" of a header: a question about the host or the process. */
#pragma once

#include "base/diagnostics.h"
#include "base/ip_network.h"

/* In this order "and" is the least of two answers, and "or" the greatest. */
enum answer {
    ANSWER_NO,
    ANSWER_UNKNOWN,
    ANSWER_YES,
};

static inline enum answer answer_of(bool holds)
{
    return holds ? ANSWER_YES : ANSWER_NO;
}

enum condition_kind {
    CONDITION_INTERFACE,
    CONDITION_NETWORK,
    CONDITION_PATH,
    CONDITION_RDMA,
    CONDITION_CPU,
    CONDITION_PRODUCT,
    CONDITION_OPENMPI,
    CONDITION_LOCAL_RANK,
};

struct condition {
    enum condition_kind kind;
    struct span value;
    struct ip_network network; /* the value of a network= */
};

/* Reports every fault. The text holds a '='. The functions below take checked conditions only. */
bool condition_check(struct span text, Diagnostics *diagnostics);
struct condition condition_of(struct span text);
/* One spelling for all ways to write the condition. The caller frees it. */
char *condition_to_string(const struct condition *condition);

/* Holds the pattern against a name, a link layer, a version, or the number of a rank. */
bool condition_matches(const struct condition *condition, const char *name);
/* True if the second is sure to hold wherever the first does. It may miss that between patterns. */
bool condition_implies(const struct condition *first, const struct condition *second);

/* A process has one version and one local rank, but a host has many interfaces and paths. */
static inline bool condition_has_one_value(enum condition_kind kind)
{
    return kind == CONDITION_OPENMPI || kind == CONDITION_LOCAL_RANK;
}

/* Every likely version or local rank, likeliest first. The array lives as long as the process. */
const GPtrArray *condition_likely_values(enum condition_kind kind);
/* A version or rank that the pattern spells out, such as "5.0.0" for 5, or else NULL. The
 * caller frees it. */
char *condition_own_value(const struct condition *condition);
/* False for a pattern that fits no version or rank, such as local_rank=0-3 or openmpi=v5. */
bool condition_can_hold(const struct condition *condition);
