/* The variables that mpirun sets in each rank because a flat file or mca_base_env_list says so. */
#pragma once

#include "flat_sources.h"

/*
 * Adds them as "env." keys that are set already. The sources must hold the parameters of the flat
 * files. A rank has no need of this: it finds the variables in its environment.
 */
void mpirun_variables_add(OtherSources *sources, const struct flat_paths *paths);
