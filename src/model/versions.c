#include "versions.h"

#include <stdlib.h>
#include <string.h>

enum ompi_series series_of_version(const char *version)
{
    if (!version)
        return OMPI_ANY;
    long major = strtol(version, NULL, 10);
    if (major == 5)
        return OMPI_5;
    return major < 5 ? OMPI_4 : OMPI_6;
}

static const char *const ucx[] = {"devices", "opal_mem_hooks", "progress_iterations",
                                  "tls",     "verbose",        NULL};
static const char *const ofi[] = {"accelerator_rank", "provider_exclude", "provider_include",
                                  "verbose", NULL};
static const char *const aborting[] = {"abort_delay", "abort_print_stack", NULL};
static const char *const cuda[] = {"built_with_cuda_support", "cuda_support", NULL};
static const char *const pinning[] = {"leave_pinned", "leave_pinned_pipeline", NULL};
static const char *const mca_base[] = {"component_disable_dlopen",
                                       "component_path",
                                       "component_show_load_errors",
                                       "param_files",
                                       "verbose",
                                       NULL};
static const char *const bml[] = {"error_rate_ceiling", "error_rate_floor", "srand", NULL};
static const char *const openib[] = {"cq_size", "max_inline_data", "mtu", "psn", NULL};
static const char *const identity[] = {"jobid", "num_procs", "vpid", NULL};
static const char *const allocation[] = {"display_alloc", "display_devel_alloc", NULL};
static const char *const placement[] = {"n_pernode", "n_persocket", "pattern", "pernode", NULL};
static const char *const snapshot[] = {"global_snapshot_dir", "global_snapshot_ref", NULL};
static const char *const rocm[] = {"memcpyD2H_limit", "memcpyH2D_limit", "memcpy_async", "verbose",
                                   NULL};

/* tests/integration/test_names.py holds this table against each real ompi_info. */
const struct synonym synonyms[] = {
    {"accelerator_nvlink_domain", "accelerator_cuda_nvlink_domain", OMPI_6, NULL},
    {"atomic_ucx_", "opal_common_ucx_", OMPI_ANY, ucx},
    {"bml_", "bml_base_", OMPI_ANY, bml},
    {"btl_ofi_", "opal_common_ofi_", OMPI_ANY, ofi},
    {"btl_openib_hca_param_files", "btl_openib_device_param_files", OMPI_4, NULL},
    {"btl_openib_ib_", "btl_openib_", OMPI_4, openib},
    {"btl_openib_ib_pkey_val", "btl_openib_pkey", OMPI_4, NULL},
    {"btl_openib_warn_no_hca_params_found", "btl_openib_warn_no_device_params_found", OMPI_4, NULL},
    {"btl_vader_", "btl_sm_", OMPI_FROM_5, NULL},
    {"ess_hnp_forward_signals", "ess_base_forward_signals", OMPI_4, NULL},
    {"event_base_verbose", "opal_event_verbose", OMPI_FROM_5, NULL},
    {"event_external_include", "opal_event_include", OMPI_FROM_5, NULL},
    /* A build of 4.1 has one of two components of `event`. */
    {"event_libevent2022_event_include", "event_external_event_include", OMPI_4, NULL},
    {"hwloc_base_cpu_set", "hwloc_base_cpu_list", OMPI_4, NULL},
    {"hwloc_base_slot_list", "hwloc_base_cpu_list", OMPI_4, NULL},
    {"mca_", "mca_base_", OMPI_ANY, mca_base},
    {"memheap_base_start_address", "sshmem_base_start_address", OMPI_ANY, NULL},
    {"mpi_", "opal_", OMPI_ANY, aborting},
    {"mpi_", "opal_", OMPI_ANY, cuda},
    {"mpi_accelerator_rocm_", "accelerator_rocm_", OMPI_6, rocm},
    {"mpi_accelerator_ze_verbose", "accelerator_ze_verbose", OMPI_6, NULL},
    {"mpi_preconnect_all", "mpi_preconnect_mpi", OMPI_ANY, NULL},
    {"mtl_ofi_", "opal_common_ofi_", OMPI_ANY, ofi},
    {"ompi_display_comm", "hook_comm_method_display", OMPI_FROM_5, NULL},
    {"oob_tcp_exclude", "oob_tcp_if_exclude", OMPI_4, NULL},
    {"oob_tcp_include", "oob_tcp_if_include", OMPI_4, NULL},
    {"opal_", "mpi_", OMPI_ANY, pinning},
    {"opal_event_include", "event_external_event_include", OMPI_4, NULL},
    {"orte_assume_same_shell", "plm_rsh_assume_same_shell", OMPI_4, NULL},
    {"orte_ess_", "ess_base_", OMPI_4, identity},
    {"orte_pmix_server_", "pmix_server_", OMPI_4, NULL},
    {"orte_rankfile", "rmaps_rank_file_path", OMPI_4, NULL},
    {"orte_rsh_agent", "plm_rsh_agent", OMPI_4, NULL},
    {"orte_server", "ess_singleton_server", OMPI_4, NULL},
    {"osc_ucx_", "opal_common_ucx_", OMPI_ANY, ucx},
    {"oshmem_", "opal_", OMPI_ANY, aborting},
    {"pls_rsh_agent", "plm_rsh_agent", OMPI_4, NULL},
    {"pml_ucx_", "opal_common_ucx_", OMPI_ANY, ucx},
    {"pml_wrapper", "pml_base_wrapper", OMPI_ANY, NULL},
    {"ras_base_", "orte_", OMPI_4, allocation},
    {"rmaps_base_cpus_per_rank", "rmaps_base_cpus_per_proc", OMPI_4, NULL},
    {"rmaps_base_schedule_policy", "rmaps_base_mapping_policy", OMPI_4, NULL},
    {"rmaps_ppr_", "rmaps_base_", OMPI_4, placement},
    {"snapc_base_", "sstore_base_", OMPI_4, snapshot},
    {"spml_ucx_", "opal_common_ucx_", OMPI_ANY, ucx},
    {"state_novm_select", "orte_no_vm", OMPI_4, NULL},
    {"vprotocol", "pml_v_vprotocol", OMPI_ANY, NULL},
    {NULL, NULL, 0, NULL},
};

const struct too_early too_early_parameters[] = {
    /* They choose the files. */
    {"mca_base_ini_files", OMPI_ANY},
    {"mca_base_ini_hostname", OMPI_ANY},
    {"mca_base_ini_sections", OMPI_ANY},
    {"mca_base_ini_version", OMPI_ANY},
    {"mca_base_param_files", OMPI_ANY},
    {"mca_base_override_param_file", OMPI_ANY},
    {"mca_base_suppress_override_warning", OMPI_ANY},
    {"mca_base_param_file_prefix", OMPI_ANY},
    {"mca_base_envar_file_prefix", OMPI_ANY},
    {"mca_base_param_file_path", OMPI_ANY},
    {"mca_base_param_file_path_force", OMPI_ANY},
    /* They steer the loading of plug-ins. */
    {"mca_base_component_path", OMPI_ANY},
    {"mca_base_component_disable_dlopen", OMPI_ANY},
    {"mca_base_component_show_load_errors", OMPI_FROM_5},
    {"mca_base_verbose", OMPI_ANY},
    {"dl", OMPI_ANY},
    {"dl_base_verbose", OMPI_ANY},
    {"dl_dlopen_filename_suffixes", OMPI_ANY},
    /* opal_init_util() has used them. */
    {"mca_base_env_list", OMPI_ANY},
    {"mca_base_env_list_delimiter", OMPI_ANY},
    {"mca_base_env_list_internal", OMPI_ANY},
    {"mca_base_event_register_producers", OMPI_6},
    {"opal_signal", OMPI_ANY},
    {"opal_stacktrace_output", OMPI_ANY},
    {"opal_set_max_sys_limits", OMPI_ANY},
    {"opal_net_private_ipv4", OMPI_4},
    {"opal_ddt_verbose", OMPI_4},
    {"opal_var_dump_color", OMPI_FROM_5},
    /* ompi_mpi_register_params() has used them. */
    {"mpi_ft_enable", OMPI_FROM_5},
    {"mpi_ft_verbose", OMPI_FROM_5},
    {"mpi_show_mca_params", OMPI_FROM_5},
    {"ompi_stream_buffering", OMPI_FROM_5},
    {NULL, 0},
};

/* tests/integration/test_exported.py holds this table against each real Open MPI. */
static const char *const defaults[][2] = {
    {"allocator_bucket_num_buckets", "30"},
    {"base_help_aggregate", "true"},
    {"dss_buffer_initial_size", "2048"},
    {"dss_buffer_threshold_size", "4096"},
    {"mca_base_component_show_load_errors", "true"},
    {"mca_base_event_max_registrations", "1024"},
    {"mca_base_event_pool_max", "256"},
    {"mca_base_event_pool_size", "8"},
    {"mpi_accelerator_use_sync_memops", "true"},
    {"mpi_compat_mpi3", "true"},
    {"mpi_dynamics_enabled", "true"},
    {"mpi_event_tick_rate", "-1"},
    {"mpi_ft_detector_period", "3"},
    {"mpi_ft_detector_timeout", "10"},
    {"mpi_ft_reliable_bcast", "1"},
    {"mpi_leave_pinned", "auto"},
    {"mpi_param_check", "true"},
    {"mpi_warn_on_fork", "true"},
    {"opal_max_thread_in_progress", "1"},
    {"opal_net_private_ipv4", "10.0.0.0/8;172.16.0.0/12;192.168.0.0/16;169.254.0.0/16"},
    {"opal_warn_on_missing_libcuda", "true"},
};

const char *default_before_plugin(const char *name)
{
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++) {
        if (strcmp(name, defaults[i][0]) == 0)
            return defaults[i][1];
    }
    return NULL;
}
