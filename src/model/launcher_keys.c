#include "launcher_keys.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* In these lists a word stands for itself, and for each name that goes on after a '_'. */
static const char *const prrte_families[] = {
    "bind_to", "bindto", "display", "errmgr", "ess", "filem", "grpcomm", "iof", "map_by", "mapby",
    "odls", "oob", "plm", "pls", "prte", "prtebacktrace", "prtedl", "prteinstalldirs",
    "prtereachable", "rank_by", "rankby", "ras", "rmaps", "rml", "routed", "rtc", "rtos",
    "runtime_options", "schizo", "state",
    /* The rest of hwloc is Open MPI's. */
    "hwloc_base_bind_to", "hwloc_base_use", "hwloc_default", "hwloc_use",
    /* These steer the PMIx server inside a daemon. */
    "pmix_allow_client_clones", "pmix_generate_distances", "pmix_hwloc_shared_memory",
    "pmix_no_foreign_tools", "pmix_remote_connections", "pmix_require_pid_match",
    "pmix_server_verbose", "pmix_session_server", "pmix_system", "pmix_tool_support",
    "pmix_wait_for_server", NULL};

const char *const pmix_families[] = {"bfrops", "gds",     "pcompress", "pfexec", "pgpu", "plog",
                                     "pmdl",   "pnet",    "preg",      "prm",    "psec", "psensor",
                                     "pshmem", "psquash", "pstat",     "pstrg",  "ptl",  NULL};

/* `pmix` and `pmix_base` are a framework of Open MPI's. */
static const char *const early_pmix_families[] = {
    "pdl", "pif", "pinstalldirs", "pmix_bind", "pmix_client", "pmix_event", "pmix_hwloc",
    "pmix_max", "pmix_maxfd", "pmix_net", "pmix_progress", "pmix_server", "pmix_suppress",
    /* The rest of iof is PRRTE's. */
    "iof_output_limit", "iof_tag_output", "iof_timestamp_output", "iof_xml_output", NULL};

static const char *const whole_job_families[] = {
    /* mpirun finds the hosts, */
    "plm_slurm", "prte_allocation_required", "prte_default", "prte_max_vm_size",
    "prte_set_default_slots", "ras",
    /* lays out the daemons, */
    "prte_hetero_nodes", PRRTE_RADIX,
    /* places the ranks, */
    "bindto", "hwloc_base_bind_to", "hwloc_base_use_hwthreads_as_cpus", "hwloc_default_cpu_list",
    "mapby", "rankby", "rmaps",
    /* and runs the job. */
    "display", "odls_base_exec_agent", "pmdl_ompi_exclude_envars", "pmdl_ompi_include_envars",
    "prte_fwd_environment", "prte_local_tmpdir_base", "rtos", "state_base_autorestart",
    "state_base_continuous", "state_base_error_non_zero_exit", "state_base_max_restarts",
    "state_base_notify_errors", "state_base_recoverable", "state_base_show_launch_progress", NULL};

/* tests/integration/test_launcher.py holds this table against each real prte_info. */
static const struct launcher_synonym {
    const char *name;
    const char *main_name;
    const char *main_name_until; /* the last PRRTE in which `name` is the only name, or NULL */
} launcher_synonyms[] = {
    {"bind_to", "bindto", NULL},
    {"ess_hnp_forward_signals", "ess_base_forward_signals", NULL},
    {"hwloc_base_use_topo_file", "hwloc_use_topo_file", NULL},
    {"hwloc_default_binding_policy", "bindto", "3.0.12"},
    {"map_by", "mapby", NULL},
    {"oob_tcp_exclude", PRRTE_EXCLUDE_LIST, NULL},
    {"oob_tcp_if_exclude", PRRTE_EXCLUDE_LIST, NULL},
    {"oob_tcp_if_include", PRRTE_INCLUDE_LIST, NULL},
    {"oob_tcp_include", PRRTE_INCLUDE_LIST, NULL},
    {"pls_ssh_agent", "plm_ssh_agent", NULL},
    {"prte_assume_same_shell", "plm_ssh_assume_same_shell", NULL},
    {"prte_ess_nspace", "ess_base_nspace", NULL},
    {"prte_ess_num_procs", "ess_base_num_procs", NULL},
    {"prte_ess_vpid", "ess_base_vpid", NULL},
    {"prte_ssh_agent", "plm_ssh_agent", NULL},
    {"ptl_tcp_connection_wait_time", "ptl_base_connection_wait_time", NULL},
    {"ptl_tcp_disable_ipv4_family", "ptl_base_disable_ipv4_family", NULL},
    {"ptl_tcp_disable_ipv6_family", "ptl_base_disable_ipv6_family", NULL},
    {"ptl_tcp_handshake_max_retries", "ptl_base_handshake_max_retries", NULL},
    {"ptl_tcp_handshake_wait_time", "ptl_base_handshake_wait_time", NULL},
    {"ptl_tcp_if_exclude", PMIX_EXCLUDE_LIST, NULL},
    {"ptl_tcp_if_include", PMIX_INCLUDE_LIST, NULL},
    {"ptl_tcp_ipv4_port", "ptl_base_ipv4_port", NULL},
    {"ptl_tcp_ipv6_port", "ptl_base_ipv6_port", NULL},
    {"ptl_tcp_max_retries", "ptl_base_max_retries", NULL},
    {"ptl_tcp_report_uri", "ptl_base_report_uri", NULL},
    {"rank_by", "rankby", NULL},
    {"ras_simulator_topo_files", "hwloc_use_topo_file", NULL},
    {"rmaps_default_mapping_policy", "mapby", "3.0.12"},
    {"rmaps_default_ranking_policy", "rankby", "3.0.12"},
    {"routed_radix", PRRTE_RADIX, NULL},
    {"runtime_options", "rtos", NULL},
};

static const struct exclusion {
    const char *name;
    const char *excluded[3];
} exclusions[] = {
    {PRRTE_INCLUDE_LIST, {PRRTE_EXCLUDE_LIST}},
    {PRRTE_EXCLUDE_LIST, {PRRTE_INCLUDE_LIST}},
    {PMIX_INCLUDE_LIST, {PMIX_EXCLUDE_LIST}},
    {PMIX_EXCLUDE_LIST, {PMIX_INCLUDE_LIST}},
    {"prte_tmpdir_base", {"prte_local_tmpdir_base", "prte_remote_tmpdir_base"}},
    {"prte_local_tmpdir_base", {"prte_tmpdir_base"}},
    {"prte_remote_tmpdir_base", {"prte_tmpdir_base"}},
    {"oob_tcp_static_ipv4_ports", {"oob_tcp_dynamic_ipv4_ports"}},
    {"oob_tcp_dynamic_ipv4_ports", {"oob_tcp_static_ipv4_ports"}},
    {"oob_tcp_static_ipv6_ports", {"oob_tcp_dynamic_ipv6_ports"}},
    {"oob_tcp_dynamic_ipv6_ports", {"oob_tcp_static_ipv6_ports"}},
};

/* Each key meets these tables many times, and a call to the C library would cost more than this. */
static const char *after_prefix(const char *name, const char *prefix)
{
    for (; *prefix && *prefix == *name; prefix++)
        name++;
    return *prefix ? NULL : name;
}

static bool is_same(const char *name, const char *other)
{
    const char *rest = after_prefix(name, other);
    return rest && !*rest;
}

/* The length of the family that holds the name, or 0. */
static size_t family_in(const char *const *families, const char *name)
{
    for (; *families; families++) {
        const char *rest = after_prefix(name, *families);
        if (rest && (!*rest || *rest == '_'))
            return (size_t)(rest - name);
    }
    return 0;
}

/* Of two families that hold the name, the narrower one counts. */
static enum launcher_project project_of_name(const char *name)
{
    size_t prrte = family_in(prrte_families, name);
    size_t pmix = family_in(pmix_families, name) + family_in(early_pmix_families, name);
    if (prrte > pmix)
        return PROJECT_PRRTE;
    return pmix ? PROJECT_PMIX : NOT_A_LAUNCHER_KEY;
}

static const struct launcher_synonym *find_synonym(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(launcher_synonyms); i++) {
        if (is_same(name, launcher_synonyms[i].name))
            return &launcher_synonyms[i];
    }
    return NULL;
}

static const char *without_project(const char *key)
{
    enum launcher_project named = after_prefix(key, "prte_")   ? PROJECT_PRRTE
                                  : after_prefix(key, "pmix_") ? PROJECT_PMIX
                                                               : NOT_A_LAUNCHER_KEY;
    if (!named || find_synonym(key))
        return key;
    const char *rest = strchr(key, '_') + 1;
    return project_of_name(rest) == named ? rest : key;
}

enum launcher_project launcher_project_of(const char *key)
{
    return project_of_name(without_project(key));
}

const char *launcher_variable_prefix(enum launcher_project project)
{
    return project == PROJECT_PRRTE ? "PRTE_MCA_" : "PMIX_MCA_";
}

const char *launcher_parameter_name(const char *key)
{
    const char *name = without_project(key);
    const struct launcher_synonym *synonym = find_synonym(name);
    return synonym ? synonym->main_name : name;
}

bool launcher_key_is_synonym(const char *key)
{
    return find_synonym(without_project(key)) != NULL;
}

const char *launcher_name_in_release(const char *key, const char *prrte_version)
{
    const char *name = launcher_parameter_name(key);
    for (size_t i = 0; i < G_N_ELEMENTS(launcher_synonyms); i++) {
        const struct launcher_synonym *old = &launcher_synonyms[i];
        if (old->main_name_until && strcmp(old->main_name, name) == 0 &&
            release_is_at_most(prrte_version, old->main_name_until))
            return old->name;
    }
    return name;
}

bool release_is_at_most(const char *version, const char *release)
{
    /* Open MPI 5.0.3 has a PRRTE that calls itself 3.0.5rc2. */
    g_autofree char *numbers = g_strndup(version, strspn(version, "0123456789."));
    return strverscmp(numbers, release) <= 0;
}

enum launcher_reach launcher_reach_of(const char *key)
{
    const char *name = launcher_parameter_name(key);
    if (project_of_name(name) == PROJECT_PMIX ? family_in(early_pmix_families, name) > 0
                                              : g_str_has_prefix(name, "prteinstalldirs"))
        return REACH_TOO_EARLY;
    return family_in(whole_job_families, name) ? REACH_MPIRUN_HOST : REACH_EACH_HOST;
}

const char *const *launcher_excluded_by(const char *key)
{
    static const char *const none[] = {NULL};
    const char *name = launcher_parameter_name(key);
    for (size_t i = 0; i < G_N_ELEMENTS(exclusions); i++) {
        if (is_same(name, exclusions[i].name))
            return exclusions[i].excluded;
    }
    return none;
}

/* They take a number, or the start of "true" or "false" in any letter case. */
int launcher_switch_of(const char *value)
{
    char *end;
    bool is_on = strtoull(value, &end, 0) != 0;
    if (!*end)
        return is_on;
    if (g_ascii_strncasecmp(value, "true", strlen(value)) == 0)
        return 1;
    return g_ascii_strncasecmp(value, "false", strlen(value)) == 0 ? 0 : -1;
}

/* These releases believe that they made the folder in which they announce a system server. */
bool launcher_key_empties_tmpdir(const char *key, const char *pmix_version)
{
    const char *name = launcher_parameter_name(key);
    return (is_same(name, "pmix_system_server") || is_same(name, "pmix_system_controller")) &&
           !release_is_at_most(pmix_version, "5.0.1") && release_is_at_most(pmix_version, "5.0.5");
}

bool session_folder_is_forbidden(const char *folder, const char *list)
{
    g_auto(GStrv) starts = g_strsplit(list, ",", -1);
    for (char **start = starts; *start; start++) {
        if (**start && after_prefix(folder, *start))
            return true;
    }
    return false;
}
