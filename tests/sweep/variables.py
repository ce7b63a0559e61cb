"""The changes to try for the variables of UCX and libfabric, by the libraries' own lists of them."""

import re

from changes import OFI, ONE_HOST, UCX, Change, first_match

from harness import run

# The other parts of `ucx_info -f` are for hardware, for shared memory or for the process itself.
UCX_PARTS = r"UCP context|tcp transport|TCP memory domain|TCP-SOCKCM connection manager"
# So are these of libfabric. With the provider net of 1.17, the job hangs as it is.
NOT_FOR_TCP = (
    r"FI_(LOG|PERF|HMEM|PSM|OPX|EFA|VERBS|USNIC|SHM|SM2|LNX|UCX|UDP|NET|OFI_(RXD|MRAIL|HOOK))"
)

ON_UCX = {**UCX, "pml": "ucx"}
PROVIDER = "opal_common_ofi_provider_include"
# What both hosts need for a variable to be read. The first pattern that matches counts.
SCENES = {
    r"UCX_(.*_RAILS|MULTI_|MIN_.*_CHUNK|SINGLE_NET|CONNECT_ALL|WIREUP_VIA)": {
        **ON_UCX,
        "env.UCX_NET_DEVICES": "eth0,ib0,myri0",
    },
    # The older protocols cannot do osc/ucx's puts over TCP.
    r"UCX_PROTO_ENABLE": {**ON_UCX, "osc": "^ucx"},
    r"UCX_": ON_UCX,
    r"FI_SOCKETS_": {**OFI, PROVIDER: "sockets", "env.FI_SOCKETS_IFACE": "eth0"},
    r"FI_": OFI,
}
# From libfabric 1.18 on, the tcp provider also serves Open MPI without RxM on top.
TCP_ALONE = {**OFI, PROVIDER: "tcp", "env.FI_PROVIDER": "^ofi_rxm"}
ONLY_OF_TCP_ALONE = "FI_TCP_MAX_SAVED"

# Text has no other value that could be worked out. Lists of devices, transports and providers have
# none either: they need something in common, which is not the same as to agree.
TEXTS = {
    r"UCX_PROTOS": ["^rndv/*", "^egr/short", "^*zcopy*"],
    r"UCX_(RNDV|ZCOPY)_THRESH": ["256", "inf"],
    r"UCX_RNDV_FRAG_SIZE": ["host:32K", "host:4M"],
    r"UCX_RNDV_FRAG_ALLOC_COUNT": ["host:16"],
    r"UCX_RX_MPOOL_SIZES": ["256"],
    r"UCX_(TCP_ALLOC|ALLOC_PRIO)": ["heap"],
    r"UCX_TCP_AF_PRIO": ["inet6,inet"],
    r"UCX_TCP_PORT_RANGE": ["20000-20100"],
    r"UCX_SOCKADDR_TLS_PRIORITY": ["tcp"],
    r"UCX_NUM_(EPS|PPN)": ["1", "100000"],
    r"FI_\w+_PORT_(LOW|HIGH)_RANGE": ["20000"],
    r"FI_OFI_RXM_DEF(_TCP)?_WAIT_OBJ": ["pollfd"],
    r"FI_MR_CACHE_MONITOR": ["disabled"],
    r"FI_TCP_MAX_INJECT": ["16", "4096", "65536"],
}

# These replace a whole protocol, and so can hide any other change.
SWITCH = (
    r"UCX_(PROTOS|PROTO_ENABLE|UNIFIED_MODE|ADDRESS_VERSION|TCP_PUT_ENABLE|RNDV_(SCHEME|THRESH))$"
    r"|FI_OFI_RXM_(ENABLE_|USE_)"
)
# The variables that match one of these can make each other irrelevant.
TOPICS = [
    r"SEG_SIZE|COPY_|SENDV|MAX_IOV",
    r"_TM_",
    r"RAILS|MULTI_|CHUNK|SINGLE_NET",
    r"RNDV",
    r"ADDRESS",
    r"BUFFER_SIZE|_LIMIT|MAX_INJECT|MAX_RX_SIZE|MAX_SAVED",
    r"[TR]X_SIZE",
    r"_PORT_",
]
UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


def ucx_info(mpi, *options):
    own = mpi.bin / "ucx_info"
    return run(own if own.exists() else "ucx_info", *options).stdout


def fi_info(mpi):
    """conda-forge's Open MPI comes without the program, so the system's runs on its library."""
    own = mpi.bin.parent / "lib/libfabric.so.1"
    return run("fi_info", "-e", env={"LD_PRELOAD": str(own)} if own.exists() else {}).stdout


def ucx_variables(listing):
    """Yields each name with its syntax and its default."""
    parts = re.split(r"^# (.*) configuration$", listing, flags=re.MULTILINE)
    for title, text in zip(parts[1::2], parts[2::2]):
        if re.fullmatch(UCX_PARTS, title):
            entry = r"^# syntax: +(.*)\n(?:#.*\n)*(UCX_\w+)=(.*)"
            for syntax, name, default in re.findall(entry, text, re.MULTILINE):
                yield name, syntax, default


def libfabric_variables(listing):
    """The same, with no default."""
    for name, kind in dict(re.findall(r"^# (FI_\w+): (\w+)", listing, re.MULTILINE)).items():
        if not re.match(NOT_FOR_TCP, name):
            yield name, kind, None


def other_ucx_values(name, syntax, default):
    if choices := re.fullmatch(r"[<\[]([\w|-]+)[>\]]", syntax):
        others = [it for it in choices[1].split("|") if default not in (it, it[0])]
        return others[:1] if name.endswith(("_FAILURE", "_MEM_TYPE")) else others
    if syntax.startswith("memory units"):
        size = re.fullmatch(r"(\d+)([KMG]?)", default)
        number = size and int(size[1]) * UNITS[size[2]]
        return [str(number // 8), str(number * 8)] if size else ["4K", "256K"]
    if re.match(r"(unsigned )?(integer|long)", syntax):
        number = int(default) if default.isdigit() else None
        return ["64"] if number is None else [str(number // 2 if number > 1 else number + 1)]
    examples = {"time value": ["3s"], "bandwidth": ["100MBps"], "(positive )?floating": ["2.0"]}
    return first_match(examples, syntax) or []


def other_libfabric_values(name, kind):
    """fi_info gives defaults only in prose, so each variable gets a low and a high value."""
    if kind == "Boolean":
        return ["0", "1"]
    if kind == "String":
        return []
    is_in_bytes = re.search(r"(BUFFER|BUF|COPY|SAVED|MAX_RX|CACHE_MAX)_(SIZE|SZ)|_LIMIT", name)
    return ["2048", "262144"] if is_in_bytes else ["32", "4096"]


def scene_of(name, names):
    if name.startswith("FI_TCP_") and ONLY_OF_TCP_ALONE in names:
        return TCP_ALONE
    return first_match(SCENES, name)


def variable_changes(of_ucx, of_libfabric):
    """Maps each variable, as a key of the INI, to its changes."""
    listed = [*ucx_variables(of_ucx), *libfabric_variables(of_libfabric)]
    names = {name for name, *_ in listed}
    changes = {}
    for name, syntax, default in listed:
        values = first_match(TEXTS, name, re.fullmatch) or (
            other_libfabric_values(name, syntax)
            if default is None
            else other_ucx_values(name, syntax, default)
        )
        topic = next((pattern for pattern in TOPICS if re.search(pattern, name)), name)
        scene = scene_of(name, names)
        facts = (tuple(scene.items()), "transport", (topic,), bool(re.match(SWITCH, name)))
        changes[f"env.{name}"] = [Change(f"env.{name}", it, ONE_HOST, *facts) for it in values]
    return changes
