/* Finds what a host pattern that matches none of some hosts was meant to be. */
#pragma once

#include "host_set.h"

struct respeller;

struct respelling {
    char *pattern; /* NULL if there is none; the caller frees it */
    bool is_typo;  /* and not just a like name, as cpu01 is to gpu01 */
};

/* Borrows both. Each host that it tries is taken from the budget. */
struct respeller *respeller_new(const HostSet *hosts, gssize *budget);
void respeller_free(struct respeller *respeller);

/* A pattern with other zeros, or one other word, that matches some of the hosts. */
struct respelling respell(struct respeller *respeller, struct span pattern);

/*
 * For a pattern that matches in part, as gpu[1-16] does gpu[01-16]: gives one of its ranges that
 * misses hosts for its zeros alone, and returns the range to write. NULL if there is none.
 */
char *respell_range(struct respeller *respeller, struct span pattern, struct span *range);

typedef struct respeller Respeller;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Respeller, respeller_free)
