/* A model of pattern matching that shares no code with the real one: it tries every split. */
#pragma once

#include <stdbool.h>

/* The pattern must be valid, and have no '!' in front. */
bool naive_matches(const char *pattern, const char *host);
