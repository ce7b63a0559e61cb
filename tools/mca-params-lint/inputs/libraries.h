/* Holds what the linter knows of the variables that UCX, NCCL and libfabric read. */
#pragma once

#include "registry.h"

/* Takes the variables from a saved registry that has the output of ucx_info and fi_info, or else
 * asks those programs, each at most once. The registry may be NULL. */
struct known_variables *known_variables_new(const struct registry *registry);
void known_variables_free(struct known_variables *known);

/*
 * The real name that this one is a typo for, or NULL. These libraries gain names with each release,
 * so a name that is merely unknown is no typo.
 */
const char *known_variables_correct(struct known_variables *known, const char *name);

/* How the library describes the values that the variable takes, or NULL. */
const char *known_variables_syntax(struct known_variables *known, const char *name);
/* NULL if the library does not tell. */
const char *known_variables_default(struct known_variables *known, const char *name);
/* NULL unless it is sure to be the target's. */
const char *known_variables_ucx_version(struct known_variables *known);
/* The programs, such as "ucx_info", that were needed and are not there, or else NULL. The caller
 * frees the text. */
char *known_variables_missing_programs(const struct known_variables *known);

/* NCCL has no such program. Pairs, up to a NULL: the start of some names, then their ends. */
extern const char *const nccl_names[];
bool nccl_takes_number(const char *name);

/* A regular expression for the values of that syntax, or NULL for any. The caller frees it. */
char *pattern_of_syntax(const char *syntax);
