#include "catalog.h"

#include "ompi/names.h"

#include <fnmatch.h>

/* A name stands before any shorter one that starts it. */
static const struct {
    const char *name;
    const char *components;
} frameworks[] = {
    {"accelerator", "cuda null rocm ze"},
    {"allocator", "basic bucket"},
    {"backtrace", "execinfo ini none printstack"},
    {"bml", "r2"},
    {"btl", "ofi openib portals4 self sm smcuda tcp uct ugni usnic vader"},
    {"coll", "accelerator acoll adapt basic cuda fca ftagree han hcoll inter libnbc monitoring "
             "portals4 self sm sync tuned ucc xhc"},
    {"compress", "bzip gzip"},
    {"crcp", "bkmrk"},
    {"crs", "none self"},
    {"dl", "dlopen libltdl"},
    {"ess", "alps env hnp lsf pmi singleton slurm tm tool"},
    {"fbtl", "ime posix pvfs2"},
    {"fcoll", "dynamic_gen2 dynamic individual two_phase vulcan"},
    {"fs", "gpfs ime lustre pvfs2 ufs"},
    {"grpcomm", "brucks direct rcd"},
    {"hook", "comm_method"},
    {"if", "bsdx_ipv4 bsdx_ipv6 ini linux_ipv6 posix_ipv4 solaris_ipv6"},
    {"io", "ompio romio321 romio341"},
    {"memchecker", "valgrind"},
    {"memory", "malloc_solaris patcher"},
    {"mpool", "hugepage memkind"},
    {"mtl", "ofi portals4 psm psm2"},
    {"odls", "alps default pspawn"},
    {"oob", "alps tcp"},
    {"op", "aarch64 avx riscv64"},
    {"osc", "monitoring portals4 pt2pt rdma sm ubcl ucx"},
    {"part", "persist"},
    {"patcher", "linux overwrite"},
    {"plm", "alps isolated lsf rsh slurm ssh tm"},
    {"pmix", "cray ext1x ext2x ext3x flux isolated pmix3x s1 s2"},
    {"pml", "cm crcpw monitoring ob1 ubcl ucx v yalla"},
    {"ras", "alps gridengine lsf pbs simulator slurm testrm tm"},
    {"rcache", "gpusm grdma rgpusm udreg"},
    {"reachable", "netlink weighted"},
    {"sharedfp", "individual lockedfile sm"},
    {"shmem", "mmap posix sysv"},
    {"smsc", "accelerator cma knem xpmem"},
    {"snapc", "full"},
    {"sstore", "central stage"},
    {"threads", "argobots pthreads qthreads"},
    {"topo", "basic treematch"},
    {"vprotocol", "pessimist"},
};

static const char *components_of(struct span framework)
{
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++) {
        if (span_equals(framework, frameworks[i].name))
            return frameworks[i].components;
    }
    return NULL;
}

bool catalog_has_framework(const char *framework)
{
    return components_of(span_of(framework)) != NULL;
}

bool catalog_has_component(const char *framework, const char *component)
{
    const char *components = components_of(span_of(framework));
    return components && is_among(component, components);
}

size_t catalog_component_prefix(const char *key)
{
    const char *underscore = strchr(key, '_');
    const char *components = underscore ? components_of((struct span){key, underscore}) : NULL;
    for (struct span rest = span_of(components ? components : ""); !span_is_empty(rest);) {
        struct span name = span_take_word(&rest);
        if (strncmp(underscore + 1, name.start, span_length(name)) == 0 &&
            underscore[1 + span_length(name)] == '_')
            return (size_t)(underscore + 1 - key) + span_length(name);
    }
    return 0;
}

bool is_among(const char *name, const char *globs)
{
    for (const char *start = globs, *end; *start; start = end + (*end == ' ')) {
        end = strchrnul(start, ' ');
        /* Most globs fail on their first letters, and are not worth compiling. */
        if (*start != '*' && (*start != *name || strncmp(start, name, strcspn(start, "* ")) != 0))
            continue;
        g_autofree char *glob = span_dup((struct span){start, end});
        if (fnmatch(glob, name, 0) == 0)
            return true;
    }
    return false;
}

static bool is_informational(const struct registry *registry, const struct parameter *parameter)
{
    /* These register as DEFAULT_ONLY, or are written over once they have been read. */
    static const char facts[] =
        "accelerator_*nvlink_domain btl_*_atomic_flags btl_openib_have_* "
        "coll_sm_shared_mem_used_data "
        "coll_tuned_*_algorithm_count coll_xhc_allreduce_root crs_none_priority dl_libltdl_have_* "
        "io_romio*_configure_params io_romio*_version mca_base_event*_count mpi_built_with_* "
        "mpi_have_* op_*_hardware_available op_avx_capabilities opal_built_with_* "
        "pmix_*_library_version "
        /* By these, 4.1's launcher tells a rank about itself. */
        "orte_app_* orte_cpu_* orte_ess_node_rank orte_hnp_uri orte_in_parallel_debugger "
        "orte_local_daemon_uri orte_num_* orte_parent_uri";
    if (strcmp(parameter->name, "mpi_use_sparse_group_storage") == 0) {
        const struct parameter *built = registry_find(registry, "mpi_have_sparse_group_storage");
        return built && g_strcmp0(built->value, "false") == 0;
    }
    return is_among(parameter->name, facts) || strcmp(parameter->type, "version_string") == 0;
}

static void mark_informational(G_GNUC_UNUSED void *name, void *data, void *registry)
{
    struct parameter *parameter = data;
    parameter->is_informational = is_informational(registry, parameter);
}

void catalog_mark_informational(struct registry *registry)
{
    g_hash_table_foreach(registry->parameters, mark_informational, registry);
}

bool catalog_is_never_read(const char *name, Release release)
{
    return release_has(release, TRAIT_HAS_PRRTE) &&
           is_among(name, "iof_tag_output iof_timestamp_output iof_xml_output "
                          "prte_default_dash_host prte_net_private_ipv4 prte_pmix_verbose "
                          "prte_show_resolved_nodenames prte_stat_history_size");
}

const char *catalog_missing_feature(const struct registry *registry, const char *name)
{
    static const struct {
        const char *feature;
        const char *witness; /* a parameter that comes with it */
        const char *parameters;
    } features[] = {
        {"CUDA support", "mpi_common_cuda_verbose", "*_cuda_* btl_openib_have_driver_gdr"},
        {"ROCm support", "mpi_accelerator_rocm_verbose", "mpi_accelerator_rocm_*"},
        {"Level Zero support", "mpi_accelerator_ze_verbose", "mpi_accelerator_ze_*"},
        {"libfabric support", "opal_common_ofi_provider_include", "*_common_ofi_*"},
        {"UCX support", "opal_common_ucx_verbose", "*_common_ucx_*"},
        {"verbs support", "opal_common_verbs_want_fork_support", "*_common_verbs_*"},
        {"RDMA CM support", "btl_openib_connect_rdmacm_port", "btl_openib_connect_rdmacm_*"},
        {"KNEM support", "btl_vader_knem_dma_min", "btl_vader_knem_dma_min"},
        {"XPMEM support", "btl_vader_log_align", "btl_vader_log_align"},
        {"sched_yield()", "opal_progress_yield_when_idle", "opal_progress_yield_when_idle"},
        {"--enable-ipv6", "oob_tcp_disable_ipv6_family",
         "oob_tcp_disable_ipv6_family oob_tcp_dynamic_ipv6_ports oob_tcp_static_ipv6_ports"},
        {"--enable-spc", "mpi_spc_attach", "mpi_spc_attach mpi_spc_dump_enabled"},
        {"--enable-timing", "oob_base_timing", "oob_base_timing rml_base_timing pmix_timing_*"},
        {"--with-ft", "ft_cr_enabled",
         "crs_base_do_not_select crs_base_snapshot_dir snapc_base_global_shared "
         "snapc_base_skip_filem ft_cr_enabled o*_cr_* opal_base_distill_checkpoint_ready "
         "pml_*wrapper"},
        {"--enable-debug", "opal_progress_debug",
         "bml_*error_rate_* bml_*srand coll_ftagree_era_debug_* mpi_ddt_*_debug opal_debug_threads "
         "opal_ddt_verbose opal_progress_debug"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        if (is_among(name, features[i].parameters) && !registry_find(registry, features[i].witness))
            return features[i].feature;
    }
    return NULL;
}

bool catalog_is_launcher_only(const char *name, Release release)
{
    static const char read_by_orterun[] =
        /* mpirun finds the hosts, */
        "orte_allocation_required orte_default_* orte_display_*alloc orte_max_vm_size "
        "orte_set_default_slots plm_slurm_* ras ras_* "
        /* places the ranks on them, */
        "hwloc_base_bind* hwloc_base_cpu_list hwloc_base_use_hwthreads_as_cpus rmaps rmaps_* "
        /* and runs the job. */
        "orte_local_tmpdir_base orte_report_launch_progress orte_startup_timeout orte_tag_output "
        "orte_timestamp_output orte_xml_*";
    if (release_may_have(release, TRAIT_HAS_PRRTE) && launcher_project_of(name) &&
        launcher_reach_of(name) == REACH_MPIRUN_HOST)
        return true;
    return release_may_have(release, TRAIT_HAS_ORTE) && is_among(name, read_by_orterun);
}
