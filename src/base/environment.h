/* Holds a copy of the environment to read and edit, since getenv() and setenv() are too slow for
 * thousands of variables. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct environment;

struct environment *environment_capture(void);
struct environment *environment_new_empty(void);
void environment_free(struct environment *environment);

/* NULL if it is not set. The value lives as long as the process. */
const char *environment_get(const struct environment *environment, const char *name);
/* Copies both. A NULL value removes the variable. */
void environment_set(struct environment *environment, const char *name, const char *value);

/* The names that start with the prefix, without it, in their order. The caller frees the array. */
GPtrArray *environment_names(const struct environment *environment, const char *prefix);

/* Makes the copy the environment of the process, if it has changed. */
void environment_commit(struct environment *environment);

typedef struct environment Environment;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Environment, environment_free)
