/* Tells which parameter a key names. A parameter has several spellings: its synonyms, and each of
 * those with its project in front. Every function takes any spelling as a `key`, but only a result
 * of parameter_name() as a `name`. */
#pragma once

#include "release.h"

#include <glib.h>

/* The plug-in's own parameters. */
#define OWN_PARAMETER_PREFIX "mca_base_ini_"
#define INI_FILES_PARAMETER OWN_PARAMETER_PREFIX "files"
#define INI_HOSTNAME_PARAMETER OWN_PARAMETER_PREFIX "hostname"
#define INI_SYSCONFDIR_PARAMETER OWN_PARAMETER_PREFIX "sysconfdir"
#define INI_REPORT_PARAMETER OWN_PARAMETER_PREFIX "report"

#define PRRTE_INCLUDE_LIST "prte_if_include"
#define PRRTE_EXCLUDE_LIST "prte_if_exclude"
#define PRRTE_DISABLE_IPV4 "oob_tcp_disable_ipv4_family"
#define PRRTE_DISABLE_IPV6 "oob_tcp_disable_ipv6_family"
#define PRRTE_FORBIDDEN_FOLDERS "prte_no_session_dirs"
#define PRRTE_RADIX "rml_base_radix"
#define PMIX_INCLUDE_LIST "ptl_base_if_include"
#define PMIX_EXCLUDE_LIST "ptl_base_if_exclude"
#define PMIX_DISABLE_IPV4 "ptl_base_disable_ipv4_family"
#define PMIX_DISABLE_IPV6 "ptl_base_disable_ipv6_family"
/* Unless a rank has a variable for this one, PMIx sets that to the daemon's choice. */
#define PMIX_SECURITY "psec"
/* At 0, these sizes hang or crash a process as soon as its PMIx packs a message. */
#define PMIX_INITIAL_BUFFER "bfrops_base_initial_size"
#define PMIX_BUFFER_STEP "bfrops_base_threshold_size"

/* The canonical name of the parameter that the key sets. An "env." key is its own name. The caller
 * frees the result. */
char *parameter_name(const char *key, Release release);
bool is_synonym(const char *key, Release release);

/* True if the parameter is read before any plug-in loads. */
bool is_too_early(const char *key, Release release);
/* True if only the value in mpirun and its daemons counts. */
bool only_daemons_read(const char *key, Release release);

/* True if all ranks of a job must have one value for it. */
bool is_shared_by_the_job(const char *name, Release release);

enum {
    OPPOSITES_MAX = 3
};

/* The names of the parameters that cannot be set beside a given one, as an exclude list cannot
 * beside an include list. */
struct opposites {
    const char *names[OPPOSITES_MAX + 1]; /* up to a NULL */
};

struct opposites opposites_of(const char *name, Release release);

/* Whether this value of the parameter excludes its opposites. An empty list mostly does not, and
 * NULL never does. */
bool rules_out_opposites(const char *name, const char *value, Release release);

/* True for a framework of Open MPI, PRRTE or PMIx. Its name is also the key that
 * lists its components. */
bool is_framework(const char *name);
/* True if the key's first word is one that parameters start with, such as "btl" or "mpi". */
bool starts_like_parameter(const char *key);
/* "ompi", "orte", "oshmem", or for all others "opal". */
const char *project_of(const char *framework);
/* "btl_tcp_links" for "opal_btl_tcp_links". Any other key comes back whole. */
const char *key_without_project(const char *key);

/*
 * From Open MPI 5.0 on, mpirun and its daemons are PRRTE, which keeps its parameters in PMIx's
 * variable system. The functions below are about the keys of these two.
 */
enum launcher_project {
    NOT_A_LAUNCHER_KEY,
    PROJECT_PRRTE,
    PROJECT_PMIX,
};

/* Goes by the key's family, so a misspelt parameter has a project too. */
enum launcher_project launcher_project_of(const char *key);
/* The same question for one release. It is false wherever the launcher may be ORTE. */
bool is_launcher_key(const char *key, Release release);

/* "PRTE_MCA_" or "PMIX_MCA_". mpirun sends such variables to every host. */
const char *launcher_variable_prefix(enum launcher_project project);

/* The one name that stands for all of a parameter's names. It is static, or a part of the key. */
const char *launcher_parameter_name(const char *key);
bool launcher_key_is_synonym(const char *key);
/* The name that this release of the key's project takes without a warning. It is static, or a part
 * of the key. */
const char *launcher_name_in_release(const char *key, Release owner);

/* Which host's line counts for a launcher's parameter. */
enum launcher_reach {
    REACH_EACH_HOST,
    REACH_MPIRUN_HOST, /* it governs the whole job, as for mapping and binding */
    REACH_TOO_EARLY,   /* nobody's: the parameter is read before any plug-in loads */
};

enum launcher_reach launcher_reach_of(const char *key);

/* The processes that take values from the files. */
enum process_kind {
    PROCESS_RANK,      /* and ompi_info */
    PROCESS_SINGLETON, /* a rank that no launcher has started */
    PROCESS_MPIRUN,    /* and prte, and 4.1's daemons, which load the plug-in as its mpirun does */
    PROCESS_DAEMON,
    PROCESS_PRRTE_TOOL, /* prun and pterm */
    PROCESS_PRTE_INFO,
    PROCESS_COMPILER, /* mpicc and the like */
};

static inline bool is_launcher(enum process_kind kind)
{
    return kind >= PROCESS_MPIRUN;
}
