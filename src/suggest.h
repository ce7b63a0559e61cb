/* Finds the name that a typo most likely meant. */
#pragma once

#include <glib.h>

/*
 * The closest of the names (char *), or NULL if none is close. Each name tried is taken from the
 * budget, so that a file full of nonsense cannot take long.
 */
const char *suggest(const char *typo, const GPtrArray *names, gssize *budget);

/* A swap of neighbours is one edit. Gives limit + 1 once there are more than the limit. */
size_t edit_distance(const char *a, const char *b, size_t limit);
/* How many edits still make a text of this length a typo. */
size_t edits_allowed(size_t length);
