/*
 * From 5.0 on, mpirun and its daemons are PRRTE, which keeps its parameters in PMIx's variable
 * system. These are the facts about the keys of both. None of them holds for Open MPI 4.
 *
 * Each function takes any spelling: a synonym, or a name with its project in front.
 */
#pragma once

#include <stdbool.h>

enum launcher_project {
    NOT_A_LAUNCHER_KEY,
    PROJECT_PRRTE,
    PROJECT_PMIX,
};

/* Goes by the key's family, so a misspelt parameter has a project too. */
enum launcher_project launcher_project_of(const char *key);

/* The families of PMIx's keys that a plug-in can set, up to a NULL. Each is a framework. */
extern const char *const pmix_families[];

/* "PRTE_MCA_" or "PMIX_MCA_". mpirun sends such variables to every host. */
const char *launcher_variable_prefix(enum launcher_project project);

/* The parameter's name in the newest PRRTE and PMIx. It is static, or a part of the key. */
const char *launcher_parameter_name(const char *key);
bool launcher_key_is_synonym(const char *key);

/* The name that a PRRTE such as "3.0.5" takes without a warning. It is borrowed likewise. */
const char *launcher_name_in_release(const char *key, const char *prrte_version);
/* Compares two versions, and takes a release candidate for its release. */
bool release_is_at_most(const char *version, const char *release);

/* Whose line counts. */
enum launcher_reach {
    REACH_EACH_HOST,
    REACH_MPIRUN_HOST, /* it governs the whole job, as for mapping and binding */
    REACH_TOO_EARLY,   /* nobody's: the parameter is read before any plug-in loads */
};

/* For a key of either project. */
enum launcher_reach launcher_reach_of(const char *key);

/*
 * The names of the parameters that must be empty where this one has a value, up to a NULL. An
 * include list and an exclude list together abort the launch.
 */
const char *const *launcher_excluded_by(const char *key);

/* A boolean as PRRTE and PMIx read it: 1 or 0, or -1 for text that they pass over. */
int launcher_switch_of(const char *value);

/* Whether mpirun deletes all that it can in TMPDIR, once this switch is on in such a PMIx. */
bool launcher_key_empties_tmpdir(const char *key, const char *pmix_version);

/* The launchers compare text, so a list with "/tmp" forbids "/tmp2" too. */
bool session_folder_is_forbidden(const char *folder, const char *list);

/* At 0, these sizes hang or crash a process as soon as its PMIx packs a message. */
#define PMIX_INITIAL_BUFFER "bfrops_base_initial_size"
#define PMIX_BUFFER_STEP "bfrops_base_threshold_size"

#define PRRTE_FORBIDDEN_FOLDERS "prte_no_session_dirs"
#define PRRTE_INCLUDE_LIST "prte_if_include"
#define PRRTE_EXCLUDE_LIST "prte_if_exclude"
#define PMIX_INCLUDE_LIST "ptl_base_if_include"
#define PMIX_EXCLUDE_LIST "ptl_base_if_exclude"
/* Unless a rank has a variable for this one, PMIx sets that to the daemon's choice. */
#define PMIX_SECURITY "psec"
#define PRRTE_RADIX "rml_base_radix"

/* Starts a warning of the plug-in in prte_info, which `status` passes on. */
#define DAEMONS_STOP_AT "daemons stop at "
