/* The parameters that the sources register, but that ompi_info, prte_info or pmix_info do not show.
 */
#include "catalog.h"
#include "ompi/names.h"

struct unlisted {
    enum {
        EVERY_RELEASE,
        WITH_ORTE,
        WITH_PRRTE
    } releases;
    const char *type;
    const char *value; /* the default, where a check needs it */
    const char *names;
};

/* They are internal, or register only in a job. */
static const struct unlisted of_open_mpi[] = {
    {EVERY_RELEASE, "bool", "false", "async_mpi_finalize async_mpi_init ompi_timing"},
    {EVERY_RELEASE, "bool", NULL, "base_help_aggregate btl_base_thread_multiple_override"},
    {EVERY_RELEASE, "int", NULL, "mpi_java_eager mpool_base_default_priority"},
    {EVERY_RELEASE, "string", NULL,
     "mpool_base_default_hints ompi_debugger_dll_path shmem_base_RUNTIME_QUERY_hint"},
    /* Their choices have names that no output gives us, so any text passes. */
    {EVERY_RELEASE, "", NULL, "event_base_verbose opal_event_include"},
    {WITH_PRRTE, "", NULL,
     "event_external_include ompi_display_comm opal_event_verbose "
     "pml_base_warn_dep_cancel_send"},
    {WITH_ORTE, "", NULL, "btl_openib_ib_mtu btl_openib_mtu dss_buffer_type"},

    {WITH_ORTE, "bool", NULL,
     "orte_do_not_barrier pmix_server_usock_connections pmix_session_server pmix_system_server "
     "pmix_wait_for_server"},
    {WITH_ORTE, "int", NULL,
     "common_netpatterns_base_verbose dss_buffer_initial_size dss_buffer_threshold_size "
     "orte_data_server_verbose pmix_server_max_reqs pmix_server_max_wait pmix_server_verbose"},
    {WITH_ORTE, "", NULL,
     "orte_app_num orte_app_rank orte_cpu_model orte_cpu_type orte_ess_node_rank orte_hnp_uri "
     "orte_in_parallel_debugger orte_local_daemon_uri orte_num_nodes orte_num_restarts "
     "orte_parent_uri"},
    {WITH_ORTE, "size_t", NULL, "plm_base_node_regex_threshold"},
    {WITH_ORTE, "string", NULL,
     "event_libevent2022_event_include oob_tcp_exclude oob_tcp_include orte_strip_prefix "
     "pls_rsh_agent pmix_server_uri"},
    {0},
};

/* prte_info never registers these. The plug-in takes the newest names on every release. */
static const struct unlisted of_prrte[] = {
    {WITH_PRRTE, "bool", NULL,
     "hwloc_base_use_hwthreads_as_cpus pmix_allow_client_clones pmix_hwloc_shared_memory "
     "pmix_no_foreign_tools pmix_require_pid_match pmix_session_server pmix_system_controller "
     "pmix_system_server pmix_tool_support pmix_wait_for_server"},
    {WITH_PRRTE, "int", NULL, "iof_base_output_limit pmix_server_verbose prte_data_server_verbose"},
    {WITH_PRRTE, "string", NULL,
     "bindto hwloc_default_binding_policy hwloc_default_cpu_list hwloc_default_mem_alloc_policy "
     "hwloc_default_mem_bind_failure_action hwloc_use_topo_file mapby pmix_generate_distances "
     "pmix_remote_connections rankby"},
    {0},
};

/* What prte_info lists, for a registry that was saved without it. */
static const struct unlisted of_prte_info[] = {
    {WITH_PRRTE, "bool", NULL,
     "filem_raw_flatten_directory_trees iof_tag_output iof_timestamp_output iof_xml_output "
     "odls_base_signal_direct_children_only oob_tcp_disable_ipv4_family "
     "oob_tcp_disable_ipv6_family "
     "plm_slurm_warning plm_ssh_assume_same_shell plm_ssh_daemonize_llspawn plm_ssh_daemonize_qrsh "
     "plm_ssh_disable_llspawn plm_ssh_disable_qrsh plm_ssh_force_ssh plm_ssh_no_tree_spawn "
     "plm_ssh_pass_environ_mca_params plm_tm_want_path_check prte_allocation_required "
     "prte_allowed_exit_without_sync prte_bind_progress_thread_reqd prte_do_not_resolve "
     "prte_execute_quiet prte_fwd_environment prte_hetero_nodes prte_keep_fqdn_hostnames "
     "prte_report_child_jobs_separately prte_report_silent_errors prte_set_default_slots_override "
     "prte_show_resolved_nodenames prte_silence_shared_fs ras_base_launch_orted_on_hn "
     "ras_gridengine_show_jobid ras_lsf_skip_affinity_file ras_pbs_smp ras_simulator_have_cpubind "
     "ras_simulator_have_membind ras_slurm_enable_dyn_alloc ras_slurm_enable_rolling_alloc "
     "ras_slurm_use_entire_allocation rmaps_default_inherit schizo_base_test_proxy_launch "
     "schizo_ompi_warn_deprecations schizo_prte_warn_deprecations state_base_autorestart "
     "state_base_check_fds state_base_continuous state_base_error_non_zero_exit "
     "state_base_notify_errors state_base_recoverable state_base_show_launch_progress"},
    {WITH_PRRTE, "int", NULL,
     "errmgr_dvm_priority errmgr_prted_priority ess_base_num_procs "
     "grpcomm_base_starting_context_id "
     "grpcomm_direct_priority odls_base_cutoff odls_base_max_threads odls_base_num_threads "
     "oob_tcp_keepalive_intvl oob_tcp_keepalive_probes oob_tcp_keepalive_time "
     "oob_tcp_max_recon_attempts oob_tcp_peer_limit oob_tcp_peer_retries oob_tcp_rcvbuf "
     "oob_tcp_retry_delay oob_tcp_sndbuf plm_ssh_num_concurrent plm_ssh_priority prte_daemon_fail "
     "prte_daemon_fail_delay prte_max_vm_size prte_pmix_verbose prte_progress_thread_debug "
     "prte_stat_history_size prte_timeout_for_stack_trace ras_base_multiplier "
     "ras_gridengine_priority ras_gridengine_verbose ras_pbs_priority "
     "ras_slurm_dyn_allocate_timeout rmaps_ppr_priority rmaps_round_robin_priority "
     "rmaps_seq_priority rml_base_max_retries rml_base_radix rml_base_verbose routed_base_verbose "
     "rtc_hwloc_priority state_base_max_restarts"},
    {WITH_PRRTE, "size_t", NULL, "iof_output_limit plm_base_node_regex_threshold"},
    {WITH_PRRTE, "string", NULL,
     "display ess_base_forward_signals ess_base_nspace ess_base_vpid odls_base_exec_agent "
     "oob_tcp_dynamic_ipv4_ports oob_tcp_dynamic_ipv6_ports oob_tcp_if_exclude oob_tcp_if_include "
     "oob_tcp_static_ipv4_ports oob_tcp_static_ipv6_ports plm_slurm_args plm_ssh_agent "
     "plm_ssh_args "
     "plm_ssh_chdir plm_ssh_delay plm_ssh_pass_libpath prte_daemon_cores prte_default_dash_host "
     "prte_default_hostfile prte_if_exclude prte_if_include prte_launch_agent "
     "prte_local_tmpdir_base prte_net_private_ipv4 prte_no_session_dirs prte_progress_thread_cpus "
     "prte_remote_tmpdir_base prte_set_default_slots prte_set_max_sys_limits prte_signal "
     "prte_stacktrace_output prte_strip_prefix prte_tmpdir_base prtedl_dlopen_filename_suffixes "
     "ras_simulator_max_slots ras_simulator_num_nodes ras_simulator_slots ras_slurm_config_file "
     "ras_testrm_hostfile rmaps_default_mapping_policy rmaps_default_ranking_policy "
     "rtc_hwloc_vmhole rtos"},
    {0},
};

/* What pmix_info lists. Not every PMIx package has that program. */
static const struct unlisted of_pmix_info[] = {
    {WITH_PRRTE, "bool", NULL,
     "pcompress_base_silence_warning plog_syslog_console psensor_base_use_separate_thread "
     "ptl_base_disable_ipv4_family ptl_base_disable_ipv6_family"},
    {WITH_PRRTE, "int", NULL,
     "bfrops_base_default_type pfexec_base_sigkill_timeout ptl_base_connection_wait_time "
     "ptl_base_handshake_max_retries ptl_base_handshake_wait_time ptl_base_ipv4_port "
     "ptl_base_ipv6_port ptl_base_max_retries"},
    {WITH_PRRTE, "size_t", NULL,
     "bfrops_base_initial_size bfrops_base_threshold_size pcompress_base_limit "
     "ptl_base_max_msg_size"},
    {WITH_PRRTE, "double", NULL, "gds_shmem2_segment_size_multiplier"},
    {WITH_PRRTE, "string", NULL,
     "plog_base_order plog_syslog_facility plog_syslog_level pmdl_mpich_exclude_envars "
     "pmdl_mpich_include_envars pmdl_ompi_exclude_envars pmdl_ompi_include_envars "
     "pmdl_oshmem_exclude_envars pmdl_oshmem_include_envars pnet_opa_exclude_envars "
     "pnet_opa_include_envars ptl_base_if_exclude ptl_base_if_include ptl_base_report_uri"},
    {0},
};

/* Each gives a parameter of its own name, and a verbosity. NULL components are not judged. */
static const struct launcher_framework {
    const char *name;
    const char *components;
} launcher_frameworks[] = {
    {"errmgr", "dvm prted"},
    {"ess", "env hnp lsf slurm tm"},
    {"filem", "raw"},
    {"grpcomm", "direct"},
    {"iof", "hnp prted"},
    {"odls", "default"},
    {"oob", "tcp"},
    {"plm", "lsf slurm ssh tm"},
    {"prtebacktrace", "execinfo none printstack"},
    {"prtedl", "dlopen libltdl"},
    {"prtereachable", "netlink weighted"},
    {"ras", "gridengine lsf pbs simulator slurm testrm"},
    {"rmaps", "ppr rank_file round_robin seq"},
    {"rtc", "hwloc"},
    {"schizo", "ompi prte"},
    {"state", "dvm prted"},

    {"bfrops", "v12 v20 v21 v3 v4 v41"},
    {"gds", "hash shmem shmem2"},
    {"pcompress", "zlib zlibng"},
    {"preg", "compress native raw"},
    {"psec", "dummy_handshake munge native none"},
    {"psquash", "flex128 native"},
    {"ptl", "client server tool"},
    {"pfexec", NULL},
    {"pgpu", NULL},
    {"plog", NULL},
    {"pmdl", NULL},
    {"pnet", NULL},
    {"prm", NULL},
    {"psensor", NULL},
    {"pstat", NULL},
    {"pstrg", NULL},
};

static void add_parameter(struct registry *registry, struct span name, const struct unlisted *kind,
                          bool is_launchers)
{
    struct parameter *parameter = registry_add(registry, name);
    if (*parameter->type)
        return;
    parameter->type = kind->type;
    parameter->value = kind->value;
    parameter->is_launchers = is_launchers;
    if (is_launchers)
        registry_add_newest_name(registry, parameter);
}

/* Before 5.0.10, the launcher took these only as options. */
static bool is_too_new(const struct registry *registry, struct span name)
{
    return (span_equals(name, "display") || span_equals(name, "rtos")) &&
           !release_has(registry->release, TRAIT_HAS_MORE_PRRTE_DEFAULTS);
}

static void add_table(struct registry *registry, const struct unlisted *table)
{
    for (const struct unlisted *row = table; row->names; row++) {
        struct span rest =
            span_of(row->releases != (release_has(registry->release, TRAIT_HAS_ORTE) ? WITH_PRRTE
                                                                                     : WITH_ORTE)
                        ? row->names
                        : "");
        while (!span_is_empty(rest)) {
            struct span name = span_take_word(&rest);
            if (!is_too_new(registry, name))
                add_parameter(registry, name, row, table != of_open_mpi);
        }
    }
}

static void add_components(struct registry *registry, const char *framework, const char *components)
{
    for (struct span rest = span_of(components); !span_is_empty(rest);)
        registry_add_component(registry, span_of(framework), span_take_word(&rest));
}

static void add_framework(struct registry *registry, const struct launcher_framework *framework)
{
    g_autofree char *verbosity = g_strconcat(framework->name, "_base_verbose", NULL);
    /* A later PRRTE has fewer frameworks. */
    if (registry->has_prte_info && launcher_project_of(framework->name) == PROJECT_PRRTE &&
        !registry_components(registry, framework->name))
        return;
    add_parameter(registry, span_of(framework->name), &(struct unlisted){.type = "string"}, true);
    add_parameter(registry, span_of(verbosity), &(struct unlisted){.type = "int"}, true);
    if (framework->components && !registry_components(registry, framework->name))
        add_components(registry, framework->name, framework->components);
}

static void add_launchers(struct registry *registry)
{
    add_table(registry, of_prrte);
    if (!registry->has_prte_info)
        add_table(registry, of_prte_info);
    if (!registry->has_pmix_info)
        add_table(registry, of_pmix_info);
    for (size_t i = 0; i < G_N_ELEMENTS(launcher_frameworks); i++)
        add_framework(registry, &launcher_frameworks[i]);
    /* PMIx 5 dropped these two. */
    if (!registry->pmix_version || strverscmp(registry->pmix_version, "5") < 0)
        add_components(registry, "gds", "ds12 ds21");
}

void catalog_add_unlisted(struct registry *registry)
{
    add_table(registry, of_open_mpi);
    if (!release_has(registry->release, TRAIT_HAS_ORTE))
        add_launchers(registry);
}

static bool table_has(const struct unlisted *table, const char *name)
{
    while (table->names && !is_among(name, table->names))
        table++;
    return table->names != NULL;
}

bool catalog_has_launcher_parameter(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(launcher_frameworks); i++) {
        size_t length = strlen(launcher_frameworks[i].name);
        if (strncmp(name, launcher_frameworks[i].name, length) == 0 &&
            (!name[length] || strcmp(name + length, "_base_verbose") == 0))
            return true;
    }
    return table_has(of_prrte, name) || table_has(of_prte_info, name) ||
           table_has(of_pmix_info, name);
}
