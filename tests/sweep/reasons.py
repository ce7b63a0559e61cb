"""Why the linter wants ranks to agree on parameters that may not kill the sweep's small job.

Each reason comes from the source, or from the job on another release. The keys are globs, with
blanks between them.
"""

REASONS = {
    "coll_*_priority fcoll_*_priority mtl_*_priority osc_*_priority pml_*_priority "
    "sharedfp_*_priority": (
        "Each rank picks the component with the highest priority by itself (*_base_*select.c). "
        "With a rival that is not usable here, another number picks another component."
    ),
    "coll_*_algorithm coll_*_knomial_radix coll_libnbc_ibcast_skip_dt_decision": (
        "Each rank goes through the algorithm by its own value (coll_tuned_*_decision.c, nbc_*.c). "
        "Two algorithms can send the same messages among four ranks, and not among more."
    ),
    "coll_han_*_module coll_han_use_simple_* coll_han_*dynamic_*rules*": (
        "They choose the component or algorithm for one level of a collective "
        "(coll_han_dynamic.c). Between two hosts, or two ranks of a host, most trees are alike."
    ),
    "io_ompio_aggregators_cutoff_threshold io_ompio_max_aggregators_ratio": (
        "Each rank works out the number of aggregators from them (common_ompio_aggregators.c), "
        "and that number is a killer. Four ranks always come to one aggregator."
    ),
    "mtl_ofi_tag_mode": "It sets which bits of a tag hold the rank and the context (mtl_ofi_component.c).",
    "mtl_ofi_enable_sep": (
        "It puts bits for a context into each address that a rank sends to (mtl_ofi.h). No provider "
        "without hardware has such endpoints."
    ),
    "btl_tcp_links": (
        "A rank drops a connection for which it has no link left (btl_tcp_proc.c), which kills the "
        "job on 4.1. 5.0 has the same code, though its pairing of links spares the sweep's job."
    ),
    "coll_ftagree_agreement coll_ucc_cls": (
        "They choose the algorithm, or the layer of UCC, that a rank goes through "
        "(coll_ftagree_module.c, coll_ucc_module.c)."
    ),
    "coll_sm_tree_degree": "Each rank of a host builds the tree by itself (coll_sm_module.c).",
    "shmem shmem_*_priority": (
        "A rank attaches to its neighbours' segments through its own component "
        "(shmem_base_wrappers.c), which kills the job on 5.0."
    ),
    "osc_rdma_locking_mode": (
        "The modes keep shared locks in different counters (osc_rdma_passive_target.c), so a "
        "rank of one mode does not see a lock of the other."
    ),
    "topo topo_treematch_reorder_mode": (
        "The components, and the modes, call different collectives "
        "(topo_treematch_dist_graph_create.c). On 4.1, treematch fails across hosts in any case."
    ),
    "routed_radix": (
        "Each daemon works out the tree by itself (routed_radix.c). A job on three hosts hangs, "
        "and the sweep has two."
    ),
    "pmix_base_async_modex": "It decides whether a rank joins the fence of MPI_Init (ompi_mpi_init.c).",
    "env.UCX_TCP_TX_SEG_SIZE": (
        "A segment must fit the peer's UCX_TCP_RX_SEG_SIZE. UCX refuses one that does not fit its "
        "own (tcp_iface.c), so it takes both variables to kill, and the sweep changes one."
    ),
    "env.UCX_MAX_RNDV_RAILS": (
        "It kills the job with UCX 1.13 and not with 1.22. Either series can be built with either."
    ),
    "env.UCX_PROTOS env.UCX_PROTO_ENABLE env.FI_OFI_RXM_USE_RNDV_WRITE": (
        "They choose the protocol of large messages, and kill the job with UCX 1.22 or libfabric "
        "2.6. Either series can be built with those."
    ),
}
