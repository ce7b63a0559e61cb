"""The changes to try: other valid values of each parameter, and a scene in which it is in use."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from harness import NODE2

COLLECTIVES = (
    "allgatherv?|allreduce|alltoallv?|barrier|bcast|exscan|gather"
    "|reduce_scatter_block|reduce_scatter|reduce|scan|scatter"
)

# The hosts share one kernel, so they are held to TCP between them.
BASE = {
    "pml": "^ucx",
    "btl": "tcp,self,vader",
    "mtl": "^psm,psm2,ofi",
    "osc": "^ucx",
    "coll": "^cuda",
    "mpi_yield_when_idle": "1",
    "env.UCX_TLS": "tcp,self",
    "env.UCX_NET_DEVICES": "eth0",
    "env.FI_TCP_IFACE": "eth0",
}
# 4.1's usual encoder of node names crashes on an underscore, and its treematch fails across hosts.
BASE_OF_4 = {"regx": "naive", "topo": "basic", "odls_base_sigkill_timeout": "0"}

UCX = {"osc": "^none", "opal_common_ucx_tls": "any", "opal_common_ucx_devices": "any"}
OFI = {"pml": "cm", "mtl": "ofi", "opal_common_ofi_provider_include": "tcp;ofi_rxm"}
DYNAMIC_RULES = {"coll_tuned_use_dynamic_rules": "1", "coll_han_priority": "0"}
PIPELINES = {
    "coll_tuned_allreduce_algorithm": "segmented_ring",
    "coll_tuned_alltoall_algorithm": "linear_sync",
    "coll_tuned_bcast_algorithm": "chain",
    "coll_tuned_gather_algorithm": "linear_sync",
    "coll_tuned_reduce_algorithm": "chain",
    "coll_tuned_scatter_algorithm": "linear_nb",
}

# This one is read before the INI, so a scene has it in the flat file.
FAULT_TOLERANCE = "mpi_ft_enable"

# What both hosts need for a parameter to be read. The first pattern that matches counts.
SCENES = {
    r"(pml|osc)_ucx_|opal_common_ucx_": {**UCX, "pml": "^none"},
    r"(pml|osc|(pml_ob1|osc_(rdma|pt2pt|sm))_priority)$": {**UCX, "pml": "^none"},
    r"mtl$|mtl_ofi_priority": {
        "mtl": "^psm,psm2",
        "opal_common_ofi_provider_include": "tcp;ofi_rxm",
    },
    r"sharedfp": {"env.JOB_WITHOUT_VIEW": "1"},
    r"mtl_|pml_cm_|opal_common_ofi_": OFI,
    # Monitoring crashes on an inter-communicator.
    r"pml_monitoring_enable$": {"env.JOB_WITHOUT_INTERCOMM": "1"},
    r"pml_monitoring_": {"env.JOB_WITHOUT_INTERCOMM": "1", "pml_monitoring_enable": "1"},
    r"coll_tuned_\w+_algorithm$|coll_tuned_dynamic_rules_filename": DYNAMIC_RULES,
    r"coll_tuned_use_dynamic_rules": {**PIPELINES, "coll_han_priority": "0"},
    r"coll_tuned_(?!priority)": {**DYNAMIC_RULES, **PIPELINES},
    r"coll_han_(?!priority)": {"coll_han_priority": "100"},
    r"coll_adapt_(?!priority)": {"coll_adapt_priority": "100"},
    r"coll_libnbc_ibcast_knomial": {"coll_libnbc_ibcast_algorithm": "knomial"},
    r"coll_basic_(?!priority)": {"coll_basic_priority": "100"},
    r"coll_sync_priority": {"coll_sync_barrier_before": "1"},
    r"coll_sm_(?!priority)": {"coll_sm_priority": "100", "coll_han_priority": "90"},
    r"coll_ucc_enable": {"coll_ucc_priority": "100"},
    r"coll_ucc_priority": {"coll_ucc_enable": "1"},
    r"coll_ucc_": {"coll_ucc_enable": "1", "coll_ucc_priority": "100"},
    r"coll_ftagree_|mpi_ft_(?!enable)": {FAULT_TOLERANCE: "1"},
    r"fcoll_dynamic_gen2_(?!priority)": {"fcoll": "dynamic_gen2"},
    r"io_romio": {"io": "^ompio"},
    r"pmix_base_async_modex": {"btl": "tcp,self"},
    r"pmix_base_collect_data": {"btl": "tcp,self", "pmix_base_async_modex": "1"},
}
# A priority is tried against the others' own.
UNSTAGED = r"io_romio\d+_(delete_)?priority"

# These need hardware, a batch system or a kind of job that is not here. Their parameters are
# changed all the same, but the code that reads them may not run.
IDLE = (
    r"(btl_(openib|usnic|uct|ofi)|mtl_psm2?|coll_cuda|(plm|ras)_slurm|ras_(gridengine|simulator)"
    r"|pmix_flux|ess_(tool|singleton)|vprotocol|compress|crs|snapc|sstore)_"
)

# These also get a value for one local rank, since the ranks of a host share their memory.
ON_ONE_HOST = r"(btl_vader|btl_sm|coll_sm|osc_sm|sharedfp_sm|shmem|smsc)(_(?!.*verbose)|$)"
ONE_HOST, ONE_RANK = NODE2, "local_rank=1"

# Text has no other value that could be worked out. See jobs.py for the two names in braces.
TEXTS = {
    r".*_(backing_directory|backing_file_base_dir|tmpdir_base)": ["{folder}"],
    r"(btl|oob)_tcp_if_include": ["eth0"],
    r"(btl|oob)_tcp_if_exclude": ["lo,ib0,myri0"],
    r"oob_tcp_(dynamic|static)_ipv4_ports": ["20000-20100"],
    r"pml_base_bsend_allocator": ["bucket"],
    r"pml_ob1_allocator": ["basic"],
    r"coll_tuned_dynamic_rules_filename": ["{rules}"],
    r"coll_han_\w+_(up|low)_module": ["1"],
    r"coll_ucc_cts": ["barrier"],
    r"coll_ucc_cls": ["basic"],
    r"osc_rdma_btls": ["tcp"],
    r"osc_rdma_mtls": ["ofi"],
    r"opal_common_ucx_(tls|devices)": ["none"],
    r"opal_common_ofi_provider_include": ["sockets"],
    r"opal_common_ofi_provider_exclude": ["shm"],
    r"opal_signal": ["6,11"],
    r"opal_stacktrace_output|mca_base_verbose|pml_v_output": ["stdout"],
    r"opal_set_max_sys_limits": ["1"],
    r"opal_net_private_ipv4": ["192.168.0.0/16"],
    r"event_external_event_include": ["select"],
    r"mpi_show_mca_params": ["file"],
    r"mpi_show_mca_params_file|pml_monitoring_filename": ["{folder}/report"],
    r"mpi_spc_attach": ["all"],
    r"hwloc_base_binding_policy": ["none"],
    r"rmaps_base_(mapping|ranking)_policy": ["slot"],
    r"orte_set_default_slots": ["hwthreads"],
    r"plm_rsh_args": ["-x"],
    r"rtc_hwloc_vmhole": ["none"],
    r"prte_if_include|ptl_base_if_include": ["eth0,lo"],
    r"prte_if_exclude|ptl_base_if_exclude": ["ib0,myri0"],
    r"mapby|rankby": ["slot"],
    r"prte_strip_prefix": ["compute_nodes"],
    r"prte_set_default_slots": ["hwthreads"],
    r"plm_ssh_args": ["-x"],
    r"btl_base_include": ["tcp,self,vader"],
    r"btl_base_exclude": ["ugni"],
    r"btl_ofi_progress_mode": ["manual"],
    r"btl_(openib|usnic)_if_(in|ex)clude|btl_uct_memory_domains|rmaps_dist_device": ["mlx5_1"],
    r"btl_openib_cpc_(in|ex)clude": ["udcm"],
    r"btl_openib_ipaddr_(in|ex)clude|prte_net_private_ipv4": ["192.168.0.0/16"],
    r"btl_openib_receive_queues": ["P,65536,256,192,128"],
    r"btl_uct_transports": ["ud"],
    r"pml_v_vprotocol": ["pessimist"],
    r"oob_tcp_(dynamic|static)_ipv6_ports": ["20000-20100"],
    r"ess_base_forward_signals": ["none"],
    r"(orte|prte)_daemon_cores|prte_progress_thread_cpus|plm_(rsh|ssh)_delay": ["0"],
    r"(orte|prte)_no_session_dirs": ["/nowhere"],
    r"orte_fork_agent|odls_base_exec_agent": ["env"],
    r"orte_xml_file": ["{folder}/report"],
    r"plm_(rsh|ssh)_(chdir|pass_libpath)": ["{folder}"],
    r"plm_slurm_args": ["--quiet"],
    r"ras_simulator_(max_)?slots": ["4"],
    r"hwloc_base_cpu_list": ["0-1"],
    r"prte_signal": ["6,11"],
    r"prte_stacktrace_output": ["stdout"],
    r"prte_set_max_sys_limits": ["1"],
    r"display": ["map"],
    r"gds": ["hash"],
    r"psec": ["none"],
    r"bfrops": ["^v41"],
    r"preg": ["^compress", "^native"],
    r"pcompress": ["^zlib,zlibng"],
    r"psquash": ["native"],
}
PMIX_FRAMEWORKS = ["gds", "psec", "bfrops", "preg", "pcompress", "psquash"]

# A change to one of these can take other components of its layer out of use.
SWITCH = r"_(priority|exclusivity|enable|flags|disable_family|use_dynamic_rules|reproducible)$"
LAYERS = {
    "transport": "pml bml btl mtl osc part smsc rcache mpool vprotocol reachable if",
    "collectives": "coll op topo",
    "files": "io fcoll fbtl fs sharedfp",
}
# Within a component, the parameters that match one of these can make each other irrelevant.
TOPICS = [
    COLLECTIVES,
    "(?<!accelerator)_(eager_limit|max_send_size|rdma|put_|get_)",
    "free_list",
    "_if_|_port_",
    "fbox",
    "agg|grouping|num_groups",
]


@dataclass
class Parameter:
    name: str
    framework: str
    component: str
    facts: dict = field(default_factory=lambda: defaultdict(list))
    synonyms: list = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    name: str
    value: str
    header: str  # of the section that gives it to only a part of the job
    scene: tuple
    layer: str
    topic: tuple  # empty if it can hide nothing
    is_switch: bool

    def may_hide(self, other):
        """Whether either could keep the other from having an effect in one job."""
        if self.header != other.header or self.name == other.name:
            return True
        if self.name in dict(other.scene):
            return True
        if other.name in dict(self.scene):
            return True
        if self.layer != other.layer or not (self.topic and other.topic):
            return False
        if self.layer == "other":
            return self.topic == other.topic or (
                self.topic[0] == other.topic[0] and (self.is_switch or other.is_switch)
            )
        return (
            self.scene != other.scene
            or self.topic == other.topic
            or self.is_switch
            or other.is_switch
        )


def read_parameters(parsable):
    """Each parameter under its main name, and each framework's components."""
    listed = {}
    for framework, component, name, fact, text in re.findall(
        r"^mca:([^:]*):([^:]*):param:([^:]+):(\w+):(.*)$", parsable, re.MULTILINE
    ):
        listed.setdefault(name, Parameter(name, framework, component)).facts[fact].append(text)
    parameters = {name: it for name, it in listed.items() if not it.facts["synonym_of"]}
    for name, it in listed.items():
        for main in it.facts["synonym_of"][:1]:
            main = main.removeprefix("name:")
            unlisted = Parameter(main, it.framework, it.component, it.facts)
            parameters.setdefault(main, unlisted).synonyms.append(name)
    # ompi_info does not list these two.
    for name in ("async_mpi_init", "async_mpi_finalize"):
        parameters[name] = Parameter(name, "async", "base")
        parameters[name].facts.update(type=["bool"], value=["false"])

    components = defaultdict(list)
    for framework, name in re.findall(r'^mca:(\w+):(\w+):version:"mca', parsable, re.MULTILINE):
        if name != "ini":
            components[framework].append(name)
    return parameters, components


def read_launcher_parameters(listing):
    """The same from prte_info, which has no parsable form. Also adds the frameworks of PMIx."""
    text = " ".join(listing.split())
    parameters, components = {}, defaultdict(list)
    entry = r'MCA (\w+): "(?!mca_)(\w+)" \(current value: "([^"]*)", [^"]*?type: (\w+)([^)]*)\)'
    of_pmix = [("pmix", name, "", "string", "") for name in PMIX_FRAMEWORKS]
    for framework, name, value, kind, rest in re.findall(entry, text) + of_pmix:
        if "synonym of" not in rest:
            parameters[name] = Parameter(name, framework, "base")
            parameters[name].facts.update(type=[kind], value=[value])
    for framework, name in re.findall(r"MCA (\w+): (\w+) \(MCA v", text):
        if name != "ini" and framework in parameters:
            components[framework].append(name)
    return parameters, components


def first_match(table, name, match=re.match):
    return next((it for pattern, it in table.items() if match(pattern, name)), None)


def other_numbers(name, number):
    if name.endswith("_priority"):
        return [100 if number < 100 else 1, 0 if number else 1]
    if "dynamic" in name and name.endswith("_module"):
        return [1]
    if name.endswith(("_segmentsize", "_segment_size", "_segsize", "_chunksize")) and number <= 0:
        return [4096]
    if name.endswith(("_sndbuf", "_rcvbuf")) or number >= 2**30:
        return [65536]
    if name.startswith(("io_", "fbtl_")) and number >= 2**20:
        # The job's files are smaller than any fraction of these.
        return [8192]
    if number >= 1024 and re.search("_limit|_size|size$|_length", name):
        return [number // 8, number * 8]
    if number < 0:
        return [64]
    return [{0: 1, 1: 0, 2: 4}.get(number, number // 2)] + [2] * (number == 1)


def other_choices(name, choices, current):
    if name.endswith("verbose"):
        return ["1"]
    if name.endswith("_flags") or "," in current:
        flags = [flag for flag in current.split(",") if flag]
        optional = [flag for flag in flags if flag in ("put", "get", "inplace", "AVX")]
        return [",".join(f for f in flags if f != gone) for gone in optional] or choices[:1]
    return [choice for choice in dict.fromkeys(choices) if choice != current]


def other_selections(current, components):
    """Leaves out one component at a time."""
    if current and not current.startswith("^"):
        names = current.split(",")
        fewer = [",".join(n for n in names if n != gone) for gone in names if gone != "self"]
        return [selection for selection in fewer if selection] or ["^none"]
    excluded = current.lstrip("^").split(",") if current else []
    return ["^" + ",".join([*excluded, name]) for name in components if name not in excluded]


def other_values(parameter, current, components):
    name, kind = parameter.name, parameter.facts["type"][0]
    choices = [text.split(":", 2)[2] for text in parameter.facts["enumerator"]]
    if name == parameter.framework:
        return other_selections(current, components[name])
    if kind == "bool":
        return ["false" if current in ("true", "1") else "true"]
    if choices:
        return other_choices(name, choices, current)
    if kind == "double":
        return [str(float(current) * 2)]
    if re.fullmatch(r"-?\d+", current) and "string" not in kind:
        return [str(number) for number in dict.fromkeys(other_numbers(name, int(current)))]
    return first_match(TEXTS, name, re.fullmatch) or []


def layer_of(parameter):
    if parameter.name.startswith("mpi_ft_"):
        return "collectives"
    if parameter.name.startswith(("opal_common_", "pmix_base_")):
        return "transport"
    in_layer = (layer for layer, names in LAYERS.items() if parameter.framework in names.split())
    return next(in_layer, "other")


def topic_of(parameter):
    name = parameter.name
    if name.endswith("verbose") or re.match(IDLE, name):
        return ()
    if parameter.framework in ("pmix", "async") or name.startswith(("mpi_preconn", "mpi_add_pr")):
        return ("start-up", "")
    for pattern in TOPICS:
        if found := re.search(pattern, name):
            subject = found[0] if pattern == COLLECTIVES else pattern
            return (parameter.framework, parameter.component, subject)
    return (parameter.framework, name)


def changes_of(parameter, components, base):
    name, topic = parameter.name, topic_of(parameter)
    staged = topic and not re.fullmatch(UNSTAGED, name)
    scene = (first_match(SCENES, name) if staged else None) or {}
    current = {**base, **scene}.get(name, parameter.facts["value"][0])
    is_switch = name == parameter.framework or bool(re.search(SWITCH, name))
    headers = [ONE_HOST, ONE_RANK] if re.match(ON_ONE_HOST, name) else [ONE_HOST]
    facts = (tuple(scene.items()), layer_of(parameter), topic, is_switch)
    return [
        Change(name, text, header, *facts)
        for header in headers
        for text in other_values(parameter, current, components)
    ]
