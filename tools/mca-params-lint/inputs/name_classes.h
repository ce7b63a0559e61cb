/* Patterns sort all host names into classes: two names of one class match the same patterns. */
#pragma once

#include <glib.h>

/*
 * Returns one name of every class, or NULL if finding them would overdraw the budget of steps. The
 * array holds checked patterns (struct span). The caller frees the result.
 */
GPtrArray *name_classes(const GArray *patterns, gssize *budget);
