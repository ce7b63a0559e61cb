/* What Open MPI's flat files and the environment set, each on its level. */
#pragma once

#include "base/environment.h"
#include "precedence/other_sources.h"

/* --- Flat files --- */

#define USER_CONF_NAME ".openmpi/mca-params.conf"
#define SYSTEM_CONF_NAME "openmpi-mca-params.conf"
#define OVERRIDE_CONF_NAME "openmpi-mca-params-override.conf"

/* It owns its strings, and none is NULL. Lists have commas, and their leftmost file wins. */
struct flat_paths {
    char *system;
    char *override;
    char *listed; /* mca_base_param_files: usually the user's file and the system's, or "none" */
    char *tune;   /* mca_base_envar_file_prefix, from --tune */
};

/* Sets the first two from Open MPI's sysconfdir, and copies the two lists, which may be NULL. */
void flat_paths_init(struct flat_paths *paths, const char *sysconfdir, const char *listed,
                     const char *tune);
void flat_paths_clear(struct flat_paths *paths);

/* Open MPI then reads no flat file at all. */
static inline bool flat_paths_are_off(const struct flat_paths *paths)
{
    return strcmp(paths->listed, "none") == 0;
}

/* Adds a value of any flat file but the override file, on the level of its file. */
void flat_sources_add(OtherSources *sources, const struct flat_paths *paths,
                      const struct other_value *value);
/* Reads those files and adds their values. */
void flat_sources_read(OtherSources *sources, const struct flat_paths *paths);
/* The override file counts even where the other files are off, as they are under OMPIHOME. */
void flat_sources_read_override(OtherSources *sources, const struct flat_paths *paths);

/* --- The environment, through which mpirun's command line reaches a rank too --- */

/* Adds the OMPI_MCA_* variables. */
void env_sources_add_parameters(OtherSources *sources, const Environment *environment,
                                const struct flat_paths *paths);

/* Adds those variables of the INI's "env." keys that are set already. */
void env_sources_add_variables(OtherSources *sources, const Environment *environment,
                               const GPtrArray *ini_assignments);

/* Adds every variable of UCX, NCCL and libfabric as such a key. */
void env_sources_add_library_variables(OtherSources *sources, const Environment *environment);
/* For a variable that is set: the user's level, unless `exec` or `show` has exported it. */
enum level level_of_variable(const Environment *environment, const char *name);

/* --- Variables that mpirun sets because a flat file or mca_base_env_list says so --- */

/*
 * Adds them as "env." keys that are set already. The sources must hold the parameters of the flat
 * files. A rank has no need of this: it finds the variables in its environment.
 */
void mpirun_variables_add(OtherSources *sources, const struct flat_paths *paths);
