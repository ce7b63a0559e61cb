#include "agreement_table.h"

#include "inputs/catalog.h"

/* tests/sweep/ holds these lists against real jobs, in both directions. */
static const char shared_by_the_job[] =
    /* Steps of start-up and finalize that wait for all ranks */
    "async_mpi_finalize async_mpi_init hook_comm_method_display mpi_ft_detector mpi_preconnect_mpi "
    "orte_retain_aliases "
    "pmix_base_async_modex pmix_base_collect_data "
    /* The choice of a component */
    "coll fcoll io mtl osc pml sharedfp topo coll_*_enable coll_*_np coll_*_priority coll_ucc_cls "
    "coll_ucc_cts fcoll_*_priority io_ompio_priority io_romio321_priority io_romio341_priority "
    "mtl_*_priority opal_common_ucx_devices opal_common_ucx_tls osc_*_priority pml_*_priority "
    "sharedfp_*_priority "
    /* What goes over the wire */
    "bfrops_base_default_type btl_tcp_eager_limit btl_tcp_flags btl_tcp_links "
    "btl_tcp_max_send_size mtl_ofi_enable_sep mtl_ofi_tag_mode "
    "osc_pt2pt_buffer_size psquash osc_rdma_locking_mode "
    /* Who sends what to whom in a collective */
    "coll_*_algorithm coll_*_dynamic_rules_filename coll_*_knomial_radix coll_*_use_dynamic_* "
    "coll_adapt_*_segment_size coll_basic_crossover coll_ftagree_agreement "
    "coll_ftagree_era_topology coll_han_*_module coll_han_*_segsize coll_han_reproducible "
    "coll_han_use_simple_* coll_libnbc_ibcast_skip_dt_decision coll_sync_barrier_* "
    "coll_tuned_allreduce_algorithm_segmentsize coll_tuned_bcast_algorithm_chain_fanout "
    "coll_tuned_bcast_algorithm_segmentsize coll_tuned_gather_algorithm_segmentsize "
    "coll_tuned_init_chain_fanout coll_tuned_reduce_algorithm_chain_fanout "
    "coll_tuned_reduce_algorithm_segmentsize topo_treematch_reorder_mode "
    /* The same in collective I/O */
    "fcoll_*_num_groups io_ompio_aggregators_cutoff_threshold io_ompio_bytes_per_agg "
    "io_ompio_grouping_option io_ompio_max_aggregators_ratio io_ompio_num_aggregators "
    "io_ompio_record_file_offset_info mpi_no_free_handles";

/* These come before the list above. */
static const char shared_on_a_host[] =
    "btl_sm_fbox_size btl_vader_fbox_size btl_vader_single_copy_mechanism "
    "coll_han_*_intra_node_module coll_han_*_low_module coll_sm_comm_* "
    "coll_sm_*_size coll_sm_priority "
    "coll_sm_tree_degree osc_sm_priority sharedfp_sm_priority shmem shmem_*_priority";
static const char free_to_differ[] = "coll_self_priority";

enum agreement_scope agreement_scope_of(const char *name, Release release)
{
    if (catalog_is_launcher_only(name, release))
        return DECIDED_BY_MPIRUN;
    /* Daemons that work out different trees wait for each other. That takes three hosts. */
    if (release_may_have(release, TRAIT_HAS_ORTE) && is_among(name, "routed_radix"))
        return SHARED_BY_THE_JOB;
    if (is_among(name, free_to_differ))
        return FREE_TO_DIFFER;
    if (is_among(name, shared_on_a_host))
        return SHARED_ON_A_HOST;
    return is_among(name, shared_by_the_job) ? SHARED_BY_THE_JOB : FREE_TO_DIFFER;
}
