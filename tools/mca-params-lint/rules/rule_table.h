/*
 * Every rule, once, as RULE(id, name, severity, needs, summary, explanation). The enum,
 * --list-rules, --explain and the man page all come from this table.
 */
#include "fault_table.h"

RULE(SUSPICIOUS_RANGE, "suspicious-range", SEVERITY_WARNING, 0,
     "brackets that match less than they seem to",
     "Digits in brackets are numbers, so n[12] matches n12 and neither n1 nor n2. Brackets with a "
     "letter match one character, so [gpu,cpu] does not match a word.")

RULE(NOT_A_HOST, "not-a-host", SEVERITY_WARNING, 0,
     "a word or an address that is taken for a host name",
     "[DEFAULT], [global] and [all] match only a host of that name: write [*]. Sections never "
     "match addresses, in a header or in a list of hosts: write network=. A group needs its '@'.")
RULE(NEVER_APPLIES, "never-applies", SEVERITY_WARNING, 0,
     "a header or a condition that no process can meet",
     "All conditions must hold at once, so [local_rank=0, local_rank=1] never does: write "
     "local_rank=[0-1]. A '!' beats every other term. It is a note if the cause is an empty group.")

/* Names */
RULE(UNKNOWN_PARAMETER, "unknown-parameter", SEVERITY_ERROR, NEEDS_REGISTRY,
     "a name that this Open MPI does not know",
     "Open MPI ignores a misspelt name silently. If the parameter is real but ompi_info does not "
     "list it, allow this rule on that line.")
RULE(DEPRECATED_PARAMETER, "deprecated-parameter", SEVERITY_WARNING, NEEDS_REGISTRY,
     "a deprecated name", "Open MPI may warn about it in every job. --fix writes the current name.")
RULE(REPLACED_PARAMETER, "replaced-parameter", SEVERITY_WARNING, NEEDS_REGISTRY,
     "a name that Open MPI has dropped",
     "The parameter or its component is gone, so the line does nothing.")
RULE(MOVED_PARAMETER, "moved-parameter", SEVERITY_WARNING, NEEDS_REGISTRY,
     "a launcher parameter that Open MPI 5.0 renamed or dropped",
     "From 5.0 on, mpirun and its daemons are PRRTE, which has other names for much of what 4.1 "
     "called orte_, plm_rsh_ and rmaps_base_. The hint gives the line to write, here or in "
     "prte-mca-params.conf. Put a line that is meant for 4.1 under [openmpi=4.1]. "
     "On 4.1, a key of PRRTE or PMIx is reported likewise.")
RULE(UNREAD_PARAMETER, "unread-parameter", SEVERITY_WARNING, NEEDS_REGISTRY,
     "a launcher parameter that nothing reads",
     "PRRTE lists a few parameters, such as prte_default_dash_host, whose values it never looks "
     "at. They do nothing in any file, nor on the command line.")
RULE(LAUNCHER_ONLY, "launcher-only", SEVERITY_WARNING, 0,
     "a value that counts only where mpirun runs",
     "mpirun maps, binds and launches for the whole job with its own host's values, so the line "
     "does nothing for ranks on other hosts. Give all hosts one value, or allow this rule on a "
     "line that is meant for the hosts where jobs are launched. No launcher gets a line under "
     "local_rank=.")
RULE(ABSENT_COMPONENT, "absent-component", SEVERITY_WARNING, NEEDS_REGISTRY,
     "a parameter of a component or an option that is not built",
     "Open MPI has this component, but the target build does not list it, so the line does nothing "
     "there. A component whose libraries are missing on this machine looks the same; use "
     "--registry with output saved on a compute node.")
RULE(NOT_PER_HOST, "not-per-host", SEVERITY_ERROR, NEEDS_REGISTRY,
     "a parameter that this file cannot set",
     "Some parameters only report a fact. Others are acted on before any plug-in loads; the "
     "plug-in leaves them alone, and they need the environment, a flat file or 'mca-params exec'.")
RULE(BARE_VARIABLE, "bare-variable", SEVERITY_ERROR, NEEDS_REGISTRY,
     "an environment variable without 'env.'",
     "UCX_NET_DEVICES = ... names an MCA parameter that does not exist. Write env.UCX_NET_DEVICES. "
     "An MCA parameter needs neither 'env.' nor 'OMPI_MCA_', nor from 5.0 on 'PRTE_MCA_' or "
     "'PMIX_MCA_'.")
RULE(EARLY_VARIABLE, "early-variable", SEVERITY_NOTE, 0,
     "a variable that the plug-in sets too late",
     "The plug-in runs inside MPI_Init. The loader, OpenMP run-times and some libraries read their "
     "variables before that, and other MPIs load no plug-in. Start the program with 'mca-params "
     "exec -- COMMAND'.")

/* Values */
RULE(INVALID_VALUE, "invalid-value", SEVERITY_ERROR, NEEDS_REGISTRY,
     "a value of the wrong type, or not one of the choices",
     "Open MPI refuses it, or reads it as 0; or mpirun refuses it, as with a bad policy for "
     "mapping. --fix corrects spellings with one meaning, such as 'off' for 'false'.")
RULE(OUT_OF_RANGE, "out-of-range", SEVERITY_ERROR, NEEDS_REGISTRY,
     "a number that does not fit its type, or stops every job",
     "Open MPI refuses it, or wraps it around. Some that fit, such as btl_tcp_links = 0, stop "
     "every job.")
RULE(MISREAD_VALUE, "misread-value", SEVERITY_ERROR, NEEDS_REGISTRY,
     "a number that Open MPI reads differently",
     "Open MPI drops what it does not understand without a word: 1.5 is 1, 010 is 8, and 100Mbps "
     "is 104857600. Only K, M and G, as powers of 1024, may follow a number.")
RULE(COMPONENT_LIST, "component-list", SEVERITY_ERROR, NEEDS_REGISTRY, "a bad list of components",
     "One leading '^' makes the whole list an exclusion, and may stand nowhere else. A job stops "
     "if it is told to use a component that the build lacks, if coll leaves out basic or libnbc, "
     "if the cm PML has no MTL, or if 5.0's launcher lacks one that it needs, such as hash in gds.")
RULE(INTERFACE_LIST, "interface-list", SEVERITY_ERROR, 0, "a bad interface name or CIDR network",
     "The TCP components take interface names and IPv4 networks such as 10.8.0.0/22. They know no "
     "wildcards, and read whatever does not start with a letter as a network.")
RULE(NO_INTERFACE_VALUES, "no-interface-values", SEVERITY_WARNING, 0,
     "per-interface values that nothing reads",
     "Of Open MPI's own components, only btl_tcp and btl_openib read a bandwidth or latency for "
     "each interface. Components from elsewhere are not judged.")

/* One host's merged settings */
RULE(INCLUDE_EXCLUDE_CONFLICT, "include-exclude-conflict", SEVERITY_WARNING, 0,
     "an include list and an exclude list in one section",
     "Open MPI cannot use both, so the later one withdraws the earlier. Between sections, or "
     "against a flat file, that is how an exception is written, and nothing is reported.")
RULE(UNKNOWN_INTERFACE, "unknown-interface", SEVERITY_WARNING, 0,
     "a bandwidth or latency for an interface that is not used",
     "The interface is not in the host's include list, or is in its exclude list.")
RULE(MISSING_INTERFACE, "missing-interface", SEVERITY_ERROR, NEEDS_INTERFACES,
     "an interface that the host does not have",
     "The interface is included, or has a bandwidth or latency, but --interfaces does not list it "
     "for that host. An excluded network counts too, where a job would warn of its absence.")
RULE(MISSING_SELF, "missing-self", SEVERITY_ERROR, 0, "a BTL list without 'self'",
     "A rank needs the self BTL to send to itself, and many collectives do that.")
RULE(LOOPBACK_NOT_EXCLUDED, "loopback-not-excluded", SEVERITY_WARNING, 0,
     "an exclude list that lets loopback in",
     "btl_tcp_if_exclude replaces its default, which holds the loopback network. Add 'lo'.")
RULE(PLACEMENT_CONFLICT, "placement-conflict", SEVERITY_ERROR, NEEDS_REGISTRY,
     "a mapping that does not go with the binding or ranking",
     "The mpirun of 5.0 binds a rank only within the object that it mapped the rank to, which is a "
     "core unless a line says otherwise. It ranks by fill or span only over such objects. With "
     "pe=N it binds only to cores or hardware threads, and the object must hold several. A job "
     "that brings no flags of its own then stops. Each host is judged as if it ran mpirun. Of "
     "prte-mca-params.conf, a saved registry shows the mapping but not the binding, and only if it "
     "holds the output of prte_info.")
RULE(PORT_CONFLICT, "port-conflict", SEVERITY_ERROR, 0, "ports that two listeners of a host share",
     "PMIx opens its port before the launcher of 5.0 does, which tries only the first of its "
     "static ports. Without that port no daemon can call it. mpirun also listens on every one of "
     "its dynamic ports, so ranks on its host find none there for the TCP BTL; that is a warning. "
     "Each host is judged as if it ran mpirun.")
RULE(OVERRIDDEN, "overridden", SEVERITY_WARNING, NEEDS_REGISTRY, "a value that a flat file masks",
     "openmpi-mca-params-override.conf outranks this file, under every name of a parameter. For "
     "the keys of PRRTE and PMIx it is pmix-mca-params-override.conf that does. A "
     "bandwidth or latency list there also masks the values of the interfaces that it names. An "
     "env. key loses to a variable that mpirun sets from mca_base_env_list, or on 4.1 from a -x "
     "line, in the system's flat files.")

/* Across hosts */
RULE(HOSTS_DISAGREE, "hosts-disagree", SEVERITY_WARNING, 0,
     "a value that must be equal within a job, and is not",
     "Some values choose a component, an algorithm or a step of start-up that all ranks must go "
     "through together. A job across hosts, or local ranks, that differ in one hangs or crashes. "
     "The list comes from real jobs with each parameter changed on one host. If no job spans those "
     "hosts, allow this rule on either line.")
RULE(NO_COMMON_BTL, "no-common-btl", SEVERITY_ERROR, 0, "hosts with no network BTL in common",
     "A job across them stops with 'unable to reach each other'. Hosts whose pml list leaves out "
     "ob1 are not judged.")

/* Dead text */
RULE(DUPLICATE_KEY, "duplicate-key", SEVERITY_WARNING, 0, "a key twice in one section",
     "Only the last one counts. Synonyms, and names with their project in front, are one key.")
RULE(DEAD_ASSIGNMENT, "dead-assignment", SEVERITY_WARNING, 0, "an assignment that wins on no host",
     "The last match wins, unlike in ssh_config. Put general sections first. Without a list of "
     "hosts, a line is reported only if it is proved to lose on every possible host.")
RULE(UNMATCHED_SECTION, "unmatched-section", SEVERITY_NOTE, NEEDS_HOSTS,
     "a section that matches no listed host",
     "It is only a note, since the list may name a part of the cluster. It is a warning if the "
     "pattern would match with other zeros or without a slip of the hand.")
RULE(UNMATCHED_TERM, "unmatched-term", SEVERITY_WARNING, NEEDS_HOSTS,
     "one term of a header or a group that matches no host",
     "In [gpu[01-16], !gpu7] nothing is excluded, since the host is gpu07. A term that may merely "
     "be outside the list of hosts is a note.")
RULE(UNUSED_GROUP, "unused-group", SEVERITY_WARNING, 0,
     "a group that no header and no other group uses",
     "Its name may be misspelt where it is defined. In a file that holds only groups, as a "
     "generated one does, it is a note.")
RULE(UNMATCHED_HOST, "unmatched-host", SEVERITY_WARNING, NEEDS_HOSTS,
     "a listed host that no section matches",
     "The host gets only the lines before the first section. If that is meant, add an empty "
     "section for it.")
RULE(EMPTY_FILE, "empty-file", SEVERITY_WARNING, 0, "a file that sets nothing",
     "Deploying it would withdraw every setting. A failed copy or template leaves such a file.")
RULE(UNUSED_SUPPRESSION, "unused-suppression", SEVERITY_WARNING, 0,
     "a 'lint: allow' comment that suppresses nothing",
     "It names no rule, or the rule finds nothing on its line. Rules that could not run are not "
     "counted.")

/* Deployment */
RULE(WORLD_WRITABLE, "world-writable", SEVERITY_WARNING, 0, "a file that anyone can write",
     "Whoever can write the file sets parameters and environment variables in everyone's jobs.")
RULE(PRIVATE_FILE, "private-file", SEVERITY_ERROR, 0, "a file that other users cannot read",
     "Each rank reads the file as its own user, and stops if it cannot. The folders on the way "
     "count too. It is a note for a file that no Open MPI reads yet.")
RULE(PLUGIN_MISSING, "plugin-missing", SEVERITY_NOTE, NEEDS_REGISTRY,
     "the target Open MPI does not load the plug-in",
     "Without mca_if_ini.so among its components, Open MPI never reads the file. A key of the "
     "launcher needs the plug-in for PMIx, which prte_info must list.")
RULE(CHECKS_SKIPPED, "checks-skipped", SEVERITY_NOTE, 0, "checks that could not run",
     "Names, values and flat files need an ompi_info or --registry. A host's interfaces need its "
     "lines in --interfaces.")

/* Networks */
RULE(NO_USABLE_NETWORK, "no-usable-network", SEVERITY_ERROR, 0,
     "no interface left that reaches another host",
     "The list holds only loopback, or leaves out every other interface that has an IPv4 address. "
     "A job across hosts then hangs or stops. A list that leaves the launcher or PMIx not even "
     "loopback stops every job. A disabled family of addresses counts like a list.")
RULE(NO_COMMON_NETWORK, "no-common-network", SEVERITY_WARNING, NEEDS_INTERFACES,
     "hosts with no network in common",
     "The TCP BTL or the launcher then tries addresses of other networks, and the job hangs or "
     "stops unless a router joins them. 'ip -o addr' shows no routes, so allow this rule if one "
     "does. Public addresses and point-to-point links count as routed, and four or more separate "
     "networks are only a note.")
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
