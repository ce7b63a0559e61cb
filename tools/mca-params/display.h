/* Pieces of output that several verbs share. */
#pragma once

#include "assignment.h"
#include "host_set.h"

/* Appends "key = value", quoted so that it reads back the same. */
void display_assignment(GString *out, const char *key, const char *value);

/* Hosts that share one block of text, in the order in which the blocks first came. */
struct block {
    char *text;
    GArray *hosts;
    const void *example; /* whatever the first caller gave */
};

struct blocks {
    GPtrArray *all;
    GHashTable *by_text;
};

void blocks_init(struct blocks *blocks);
void blocks_clear(struct blocks *blocks);
void blocks_add(struct blocks *blocks, const char *text, const GArray *hosts, const void *example);
/* The folded hosts between two rules, as `clush -b` prints them. */
void block_print_heading(const struct block *block, const HostSet *hosts);
