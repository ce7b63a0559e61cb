/* The rows of rule_table.h about UCX, NCCL, libfabric and networks. */

/* Networks */
RULE(NO_USABLE_NETWORK, "no-usable-network", SEVERITY_ERROR, 0,
     "no interface left that reaches another host",
     "The list holds only loopback, or leaves out every other interface that has an IPv4 address. "
     "A job on one host runs, and one across hosts hangs or stops.")
RULE(NO_COMMON_NETWORK, "no-common-network", SEVERITY_WARNING, NEEDS_INTERFACES,
     "hosts with no network in common",
     "The TCP BTL then tries addresses of other networks, and the job hangs or stops unless a "
     "router joins them. 'ip -o addr' shows no routes, so allow this rule if one does. Public "
     "addresses and point-to-point links count as routed, and four or more separate networks are "
     "only a note.")
RULE(
    MISMATCHED_NETWORKS, "mismatched-networks", SEVERITY_WARNING, NEEDS_REGISTRY | NEEDS_INTERFACES,
    "two private networks that Open MPI 4 would connect",
    "Its TCP BTL pairs as many interfaces of two hosts as it can. If one has eth0 and ib0, and the "
    "other eth0 and myri0, it connects ib0 to myri0, and the job hangs unless a router joins them. "
    "From 5.0 on it asks the kernel for a route first.")
RULE(LOCAL_NETWORK, "local-network", SEVERITY_WARNING, NEEDS_INTERFACES,
     "a network in use that does not leave its host",
     "The TCP BTL uses every interface that it is not told to leave out, and takes two hosts' "
     "docker0 for one network, so the job hangs. This finds the bridges of containers and virtual "
     "machines by their names, and any interface whose address another host has too.")
RULE(ZERO_LINK_VALUE, "zero-link-value", SEVERITY_NOTE, 0, "a bandwidth or latency of 0",
     "0 tells the TCP BTL to choose the value itself. To turn an interface off, leave it out of "
     "btl_tcp_if_include or put it in btl_tcp_if_exclude.")

/* UCX, NCCL and libfabric */
RULE(MISSPELT_VARIABLE, "misspelt-variable", SEVERITY_WARNING, 0,
     "a near miss of a variable of UCX, NCCL or libfabric",
     "The library ignores it. The real names come from a built-in list, and from the ucx_info and "
     "fi_info beside the target's ompi_info or on PATH. A name that is near none is not judged.")
RULE(TRANSPORT_LIST, "transport-list", SEVERITY_ERROR, 0,
     "a bad list of UCX transports or libfabric providers",
     "Only commas part the names, and one '^' may lead UCX_TLS or FI_PROVIDER. A blank beside a "
     "comma is part of the name; --fix removes it. A near miss of a known name is a warning.")
RULE(NO_COMMON_TRANSPORT, "no-common-transport", SEVERITY_ERROR, 0,
     "hosts with no network transport of UCX or NCCL in common",
     "UCX uses what both UCX_TLS and UCX_NET_DEVICES allow: tcp on an interface, and rc, dc or ud "
     "on an RDMA device. It is a warning where the pml list allows more than ucx, and for "
     "NCCL_NET and NCCL_IB_DISABLE.")
RULE(NO_COMMON_PROVIDER, "no-common-provider", SEVERITY_ERROR, 0,
     "hosts with no libfabric provider in common",
     "The ofi MTL uses a provider that both FI_PROVIDER and mtl_ofi_provider_include allow. "
     "Without an include list it leaves out tcp, sockets and the rest of mtl_ofi_provider_exclude. "
     "It is a warning where the pml list allows more than cm.")
RULE(UCX_DECLINES, "ucx-declines", SEVERITY_ERROR, 0, "a ucx PML that will not run",
     "The ucx PML runs only over a transport in pml_ucx_tls, which by default holds InfiniBand's "
     "and the GPUs'. With 'pml = ucx' the job then stops. It is a warning where a GPU would do.")
RULE(IGNORED_SETTING, "ignored-setting", SEVERITY_WARNING, 0,
     "a BTL's setting where UCX or libfabric carries the traffic",
     "These libraries choose interfaces and ports by their own variables. It is a warning where "
     "they run over TCP, and else a note.")

/* Never applied */
RULE(UNEXPANDED_VALUE, "unexpanded-value", SEVERITY_WARNING, 0,
     "a leftover of a shell or a template",
     "Nothing expands $X, `command`, ~ or {{ name }}: ranks get that very text. Use a section for "
     "each host, or for each local_rank=. Single quotes say that a '$' is meant as text.")
RULE(ALWAYS_SET, "always-set", SEVERITY_WARNING, 0, "a variable that every rank has already",
     "An env. line never replaces a variable that is set, even under 'mca-params exec'. Every rank "
     "has PATH, HOME and its launcher's variables, and under the mpirun of 5.0 LD_LIBRARY_PATH.")
