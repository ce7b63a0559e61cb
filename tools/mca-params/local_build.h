/* The Open MPI that a verb speaks of: the one whose ompi_info is on PATH, or else our own. */
#pragma once

#include "sources/setup.h"

/* NULL if there is neither. The caller frees it. */
char *local_ompi_info(void);

/*
 * The build's strings live until the process ends. If an ompi_info gives no answer, this sets the
 * error, and gives a build of no known version.
 */
struct ompi_build local_build_find(GError **error);

/*
 * Returns the standard output of a program that succeeds, and its standard error unless `warnings`
 * is NULL. The caller frees both.
 */
char *output_of(const char *const *argv, GStrv environment, char **warnings, GError **error);

/* The rest of the line of `--parsable` output that starts so, or NULL. The caller frees it. */
char *parsable_field(const char *output, const char *start);
