/* The names that a checked pattern stands for, by number, so that none need be stored. */
#pragma once

#include "span.h"

/*
 * Wildcards stand for themselves: '?' once and '*' as a long run. No literal can match those, so
 * such a name is matched only by patterns that cover whatever the wildcard could be.
 */
struct pattern_names;

struct pattern_names *pattern_names_new(struct span pattern);
void pattern_names_free(struct pattern_names *names);

/* Saturates at G_MAXUINT64. */
guint64 pattern_names_count(const struct pattern_names *names);
/* Valid until the next call. */
const GString *pattern_names_get(struct pattern_names *names, guint64 index);

typedef struct pattern_names PatternNames;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PatternNames, pattern_names_free)
