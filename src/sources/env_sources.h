/* What the environment sets. The command line of mpirun reaches a rank that way too. */
#pragma once

#include "environment.h"
#include "flat_sources.h"

/* Adds the OMPI_MCA_* variables. */
void env_sources_add_parameters(OtherSources *sources, const Environment *environment,
                                const struct flat_paths *paths);

/* Adds those variables of the INI's "env." keys that are set already. */
void env_sources_add_variables(OtherSources *sources, const Environment *environment,
                               const GPtrArray *ini_assignments);

/* For a variable that is set: the user's level, unless `exec` or `show` has exported it. */
enum level level_of_variable(const Environment *environment, const char *name);
