/* The "-" and "+" lines of one parameter. Either winner may be NULL. */
#pragma once

#include "assignment.h"
#include "ompi/release.h"

/* Another name or another place for the same value is no change. */
static inline bool is_change(const struct setting *before, const struct setting *after)
{
    return g_strcmp0(before ? before->value : NULL, after ? after->value : NULL) != 0;
}

/* The condition, which may be NULL, goes into a comment. */
void append_change(GString *text, const struct setting *before, const struct setting *after,
                   const char *condition, Release release);
