/* Ways in which unknown facts can turn out. Each supposes one more condition than its parent. */
#pragma once

#include "given.h"

struct supposition;

/* Supposes only the statements of --given, which it borrows. Freeing it frees all below it. */
struct supposition *supposition_new(const GPtrArray *statements);
void supposition_free(struct supposition *root);

/* The child in which the condition holds, or fails. It is made once, and the root owns it. */
struct supposition *supposition_with(struct supposition *parent, struct span condition, bool holds);

/* As in "local_rank=[0-3], !path=/dev/nvidia0". It is empty for the root. */
const char *supposition_text(const struct supposition *supposition);

/* Facts that ask the known ones first. */
struct supposed_facts {
    Facts facts;
    Facts *known;
    struct supposition *supposition;
};

struct supposed_facts supposed_facts(struct supposition *supposition, Facts *known);
