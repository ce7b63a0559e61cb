#include "catalog.h"

/* Component names, with a space on either side. */
static const struct {
    const char *name;
    const char *components;
} frameworks[] = {
    {"accelerator", " cuda null rocm "},
    {"allocator", " basic bucket "},
    {"backtrace", " execinfo ini none printstack "},
    {"bml", " r2 "},
    {"btl", " ofi openib portals4 self sm smcuda tcp uct ugni usnic vader "},
    {"coll", " adapt basic cuda fca ftagree han hcoll inter libnbc monitoring portals4 self sm "
             "sync tuned ucc "},
    {"ess", " alps env hnp lsf pmi singleton slurm tm tool "},
    {"fbtl", " ime posix pvfs2 "},
    {"fcoll", " dynamic_gen2 dynamic individual two_phase vulcan "},
    {"fs", " gpfs ime lustre pvfs2 ufs "},
    {"hook", " comm_method "},
    {"if", " bsdx_ipv4 bsdx_ipv6 ini linux_ipv6 posix_ipv4 solaris_ipv6 "},
    {"io", " ompio romio321 romio341 "},
    {"memchecker", " valgrind "},
    {"memory", " malloc_solaris patcher "},
    {"mpool", " hugepage memkind "},
    {"mtl", " ofi portals4 psm psm2 "},
    {"odls", " alps default pspawn "},
    {"oob", " alps tcp "},
    {"op", " aarch64 avx "},
    {"osc", " monitoring portals4 pt2pt rdma sm ucx "},
    {"part", " persist "},
    {"patcher", " linux overwrite "},
    {"plm", " alps isolated lsf rsh slurm tm "},
    {"pmix", " cray ext1x ext2x ext3x flux isolated pmix3x s1 s2 "},
    {"pml", " cm crcpw monitoring ob1 ucx v yalla "},
    {"ras", " alps gridengine lsf simulator slurm tm "},
    {"rcache", " gpusm grdma rgpusm udreg "},
    {"reachable", " netlink weighted "},
    {"sharedfp", " individual lockedfile sm "},
    {"shmem", " mmap posix sysv "},
    {"smsc", " cma knem xpmem "},
    {"threads", " argobots pthreads qthreads "},
    {"topo", " basic treematch "},
    {"vprotocol", " pessimist "},
};

/* A name that ends in '_' stands for a family: the name without it, and all that start with it. */
static const struct {
    const char *name;
    enum destination destination;
    const char *successor;
} moves[] = {
    {"btl_openib_", MOVED_WITHIN_OMPI, "pml = ucx, with env.UCX_NET_DEVICES for the device"},
    {"btl_vader_single_copy_mechanism", MOVED_WITHIN_OMPI, "smsc = cma, knem or xpmem"},
    {"btl_sm_single_copy_mechanism", MOVED_WITHIN_OMPI, "smsc = cma, knem or xpmem"},
    {"ess_base_stream_buffering", MOVED_WITHIN_OMPI, "ompi_stream_buffering, in a flat file"},
    {"orte_ess_base_stream_buffering", MOVED_WITHIN_OMPI, "ompi_stream_buffering, in a flat file"},
    {"fcoll_two_phase_", MOVED_WITHIN_OMPI, "fcoll = vulcan"},
    {"io_romio321_", MOVED_WITHIN_OMPI, "io_romio341_*"},
    {"mtl_psm_", MOVED_WITHIN_OMPI, "mtl = psm2 or ofi"},
    {"osc_pt2pt_", MOVED_WITHIN_OMPI, "osc = rdma or ucx"},
    {"pml_yalla_", MOVED_WITHIN_OMPI, "pml = ucx"},
    {"hwloc_base_bind_to_core", MOVED_TO_PRRTE, "hwloc_default_binding_policy = core"},
    {"hwloc_base_bind_to_socket", MOVED_TO_PRRTE, "hwloc_default_binding_policy = package"},
    {"hwloc_base_binding_policy", MOVED_TO_PRRTE, "hwloc_default_binding_policy"},
    {"hwloc_base_cpu_list", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = pe-list=LIST"},
    {"hwloc_base_cpu_set", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = pe-list=LIST"},
    {"hwloc_base_report_bindings", MOVED_TO_PRRTE, "display = bind"},
    {"hwloc_base_use_hwthreads_as_cpus", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = :hwtcpus"},
    {"oob_tcp_if_exclude", MOVED_TO_PRRTE, "prte_if_exclude"},
    {"oob_tcp_if_include", MOVED_TO_PRRTE, "prte_if_include"},
    {"orte_default_hostfile", MOVED_TO_PRRTE, "prte_default_hostfile"},
    {"orte_display_alloc", MOVED_TO_PRRTE, "display = allocation"},
    {"orte_keep_fqdn_hostnames", MOVED_TO_PRRTE, "prte_keep_fqdn_hostnames"},
    {"orte_output_filename", MOVED_TO_PRRTE, "output = file=NAME"},
    {"orte_report_launch_progress", MOVED_TO_PRRTE, "state_base_show_launch_progress"},
    {"orte_tag_output", MOVED_TO_PRRTE, "output = tag"},
    {"orte_timestamp_output", MOVED_TO_PRRTE, "output = timestamp"},
    {"orte_tmpdir_base", MOVED_TO_PRRTE, "prte_tmpdir_base"},
    {"orte_xml_output", MOVED_TO_PRRTE, "output = xml"},
    {"plm_rsh_agent", MOVED_TO_PRRTE, "plm_ssh_agent"},
    {"plm_rsh_", MOVED_TO_PRRTE, "plm_ssh_*"},
    {"rmaps_base_bycore", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = core"},
    {"rmaps_base_bynode", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = node"},
    {"rmaps_base_byslot", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = slot"},
    {"rmaps_base_cpus_per_rank", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = :pe=N"},
    {"rmaps_base_display_devel_map", MOVED_TO_PRRTE, "display = map-devel"},
    {"rmaps_base_display_map", MOVED_TO_PRRTE, "display = map"},
    {"rmaps_base_display_topo_with_map", MOVED_TO_PRRTE, "display = topo=HOSTS"},
    {"rmaps_base_mapping_policy", MOVED_TO_PRRTE, "rmaps_default_mapping_policy"},
    {"rmaps_base_no_oversubscribe", MOVED_TO_PRRTE,
     "rmaps_default_mapping_policy = :nooversubscribe"},
    {"rmaps_base_no_schedule_local", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = :nolocal"},
    {"rmaps_base_oversubscribe", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = :oversubscribe"},
    {"rmaps_base_ranking_policy", MOVED_TO_PRRTE, "rmaps_default_ranking_policy"},
    {"rmaps_ppr_n_pernode", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = ppr:N:node"},
    {"rmaps_ppr_pernode", MOVED_TO_PRRTE, "rmaps_default_mapping_policy = ppr:1:node"},
};

static const char *const prrte_families[] = {"errmgr_",
                                             "ess_",
                                             "filem_",
                                             "grpcomm_",
                                             "hwloc_default_",
                                             "hwloc_base_cpu_",
                                             "hwloc_base_slot_",
                                             "hwloc_base_topo_",
                                             "hwloc_base_mem_alloc_",
                                             "iof_",
                                             "odls_",
                                             "oob_",
                                             "orte_",
                                             "plm_",
                                             "prte_",
                                             "ras_",
                                             "regx_",
                                             "rmaps_",
                                             "rml_",
                                             "routed_",
                                             "rtc_",
                                             "schizo_",
                                             "state_",
                                             NULL};
static const char *const pmix_families[] = {"bfrops_", "gds_",  "pmix_", "pnet_",
                                            "preg_",   "psec_", "ptl_",  NULL};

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
    g_autofree char *word = g_strconcat(" ", component, " ", NULL);
    return components && !strchr(component, ' ') && strstr(components, word);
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

bool catalog_is_unlisted(const char *key)
{
    /* They are internal, or register only in a job. */
    static const char *const unlisted[] = {"async_mpi_finalize",
                                           "async_mpi_init",
                                           "base_help_aggregate",
                                           "btl_base_thread_multiple_override",
                                           "dss_buffer_initial_size",
                                           "dss_buffer_threshold_size",
                                           "dss_buffer_type",
                                           "event_base_verbose",
                                           "event_external_include",
                                           "mpool_base_default_hints",
                                           "mpool_base_default_priority",
                                           "ompi_display_comm",
                                           "ompi_timing",
                                           "opal_base_help_aggregate",
                                           "opal_event_include",
                                           "opal_event_verbose",
                                           "shmem_base_RUNTIME_QUERY_hint",
                                           NULL};
    return g_strv_contains(unlisted, key);
}

static bool is_named_by(const char *key, const char *name)
{
    size_t stem = strlen(name) - 1;
    if (name[stem] != '_')
        return strcmp(key, name) == 0;
    return strncmp(key, name, stem) == 0 && (key[stem] == '_' || key[stem] == '\0');
}

static bool is_in_families(const char *key, const char *const *families)
{
    while (*families && !is_named_by(key, *families))
        families++;
    return *families != NULL;
}

enum destination catalog_destination(const char *key, const char **successor)
{
    *successor = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        if (is_named_by(key, moves[i].name)) {
            *successor = moves[i].successor;
            return moves[i].destination;
        }
    }
    if (is_in_families(key, prrte_families))
        return MOVED_TO_PRRTE;
    return is_in_families(key, pmix_families) ? MOVED_TO_PMIX : MOVED_NOWHERE;
}
