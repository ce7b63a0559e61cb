/* The names of the variables that UCX, NCCL and libfabric read. */
#pragma once

#include <glib.h>

/* Takes the folder of the target's programs, or NULL. */
struct known_variables *known_variables_new(const char *bindir);
void known_variables_free(struct known_variables *known);

/*
 * The real name that this one is a slip for, or NULL. These libraries gain names with each release,
 * so a name that is merely unknown is no slip. May run ucx_info or fi_info, once each.
 */
const char *known_variables_correct(struct known_variables *known, const char *name);
