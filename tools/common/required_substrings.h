/* Strings that give a pattern away in a host name. */
#pragma once

#include "span.h"

/*
 * Returns one or more choices, each an array of lower-case strings. Whichever is chosen, a name
 * that matches the pattern contains one of its strings. A string may be empty.
 */
GPtrArray *required_substrings(struct span pattern);
