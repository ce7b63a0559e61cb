/* Finds the name that a typo most likely meant. */
#pragma once

#include <glib.h>

/*
 * The closest of the names (char *), or NULL if none is close. Each name tried is taken from the
 * budget, so that a file full of nonsense cannot take long.
 */
const char *suggest(const char *typo, const GPtrArray *names, gssize *budget);

/* The shortest name that is the typo with one more word, between underscores or at an end. */
const char *suggest_with_one_more_word(const char *typo, const GPtrArray *names, gssize *budget);
