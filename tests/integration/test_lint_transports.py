"""What the linter finds about interfaces, networks, UCX, NCCL and libfabric, and about variables."""

import re
import shutil
from pathlib import Path

import pytest

from harness import LINT, run, write
from linting import check, lint, lint_alone, live, saved

INCLUDE, EXCLUDE = "btl_tcp_if_include", "btl_tcp_if_exclude"
TLS, DEVICES = "env.UCX_TLS", "env.UCX_NET_DEVICES"
PROVIDERS = "mtl_ofi_provider_include"
ANY_UCX = "pml = ucx / pml_ucx_tls = any / pml_ucx_devices = any"
OFI = "pml = cm / mtl = ofi"


def judge(text, *flags, expected):
    """Each expectation is as for check(), with the severity before it."""
    findings = lint(text, *flags)
    check(findings, [it.split(" ", 1)[1] for it in expected])
    assert [it["severity"] for it in findings] == [it.split()[0] for it in expected]


def cases(table):
    return pytest.mark.parametrize(("text", "expected"), table, ids=[it[0] for it in table])


UCX = [
    (
        f"pml = ucx / [a] / {TLS} = tcp,self / [b] / {TLS} = sm,self",
        ["error 3 ucx-declines", "error 5 ucx-declines", "error 5 no-common-transport|on b;|:3;"],
    ),
    (f"pml = ucx / [a] / {TLS} = rc,sm / [b] / {TLS} = ud_x", ["error 5 no-common-transport"]),
    (f"pml = ^cm / [a] / {TLS} = rc,sm / [b] / {TLS} = dc,sm", ["warning 5 no-common-transport"]),
    (f"pml = ucx / [a] / {TLS} = rc_x,sm / [b] / {TLS} = ib,cuda / [c] / {TLS} = ^tcp,ud", []),
    (f"pml = ucx / [a] / {TLS} = \\rc_mlx5,ud:aux / [b] / {TLS} = all / [c] / {TLS} = wire", []),
    (f"pml = ob1 / [a] / {TLS} = rc / [b] / {TLS} = tcp", []),
    (
        f"{ANY_UCX} / [a] / {DEVICES} = mlx5_0:1 / [b] / {DEVICES} = eth0",
        ["error 7 no-common-transport"],
    ),
    (f"pml = ucx / {TLS} = rc,sm / {DEVICES} = ib0", ["error 3 no-common-transport|RDMA|:2;"]),
    (
        f"pml = ^cm / {TLS} = tcp / {DEVICES} = mlx5_0:1",
        ["warning 3 no-common-transport|needs an interface"],
    ),
    (
        f"pml = ucx / {TLS} = self,sm,tcp",
        ["error 2 ucx-declines|'pml_ucx_tls = any' and 'pml_ucx_devices = any'"],
    ),
    (f"ompi_pml = ucx / {TLS} = tcp / pml_ucx_devices = any", ["error 2 ucx-declines"]),
    (f"pml = ucx / {DEVICES} = eth0", ["warning 2 ucx-declines|without a GPU"]),
    (f"pml = ucx / {TLS} = ^ib", ["warning 2 ucx-declines"]),
    (f"pml = ucx / {TLS} = tcp,self / opal_common_ucx_tls = tcp", []),
    (f"pml = ucx / {TLS} = tcp,cuda_copy,cuda_ipc", []),
    (f"{TLS} = self,sm,tcp", []),
    (f"pml = ucx / {EXCLUDE} = lo,docker0", [f"note 2 ignored-setting|{DEVICES}"]),
    (f"{ANY_UCX} / {EXCLUDE} = lo,docker0", [f"warning 4 ignored-setting|{DEVICES}"]),
    (f"{ANY_UCX} / {TLS} = rc,tcp / opal_{INCLUDE} = eth0", ["note 5 ignored-setting"]),
    (f"{ANY_UCX} / btl_tcp_port_min_v4 = 2000", ["warning 4 ignored-setting|UCX_TCP_PORT_RANGE"]),
    (f"{ANY_UCX} / {EXCLUDE} = lo,docker0 / {DEVICES} = eth0", []),
    (f"{TLS} = rc,slef,TCP", ["warning 1 transport-list|'self'", "warning 1 transport-list|'tcp'"]),
    (f"{TLS} = rc,^ud", ["error 1 transport-list|may only lead"]),
    (f"{TLS} = rc sm", ["error 1 transport-list|commas"]),
    (f"{TLS} =", ["error 1 transport-list|empty"]),
    (
        f"pml = ob1,ucx / pml_ucx_tls = any / pml_ucx_devices = any / {INCLUDE} = eth0",
        ["warning 4 ignored-setting"],
    ),
    (
        "[a] / env.NCCL_NET = IB / [b] / env.NCCL_IB_DISABLE = 1",
        ["warning 4 no-common-transport|NCCL"],
    ),
    ("[a] / env.NCCL_NET = Socket / [b] / env.NCCL_IB_DISABLE = 1", []),
    ("pml_ucx_tls = rc", ["warning 1 transport-list|rc_verbs"]),
]

LIBFABRIC = [
    (
        f"{OFI} / [a] / {PROVIDERS} = tcp / [b] / {PROVIDERS} = sockets",
        ["error 6 no-common-provider|on b;|others a;|:4;"],
    ),
    (
        f"{OFI} / [a] / env.FI_PROVIDER = verbs / [b] / env.FI_PROVIDER = ^verbs",
        ["error 6 no-common-provider"],
    ),
    (f"{OFI} / [a] / btl_ofi_provider_include = tcp / [b]", ["error 4 no-common-provider"]),
    (f"{OFI} / [a] / {PROVIDERS} = verbs;ofi_rxm / [b] / env.FI_PROVIDER = VERBS,ofi_rxm", []),
    (f"{OFI} / [a] / {PROVIDERS} = psm / [b] / {PROVIDERS} = psm2 / [c] / {PROVIDERS} = wire", []),
    (f"{OFI} / {PROVIDERS} = verbs / env.FI_PROVIDER = ^verbs;ofi_rxd", []),
    (f"{OFI} / {PROVIDERS} = tcp / env.FI_PROVIDER = sockets", ["error 4 no-common-provider|:3;"]),
    (f"{OFI} / env.FI_PROVIDER = tcp", [f"error 3 no-common-provider|'{PROVIDERS} = tcp'"]),
    ("env.FI_PROVIDER = tcp", []),
    (f"{OFI} / [a, b] / {PROVIDERS} = tcp", []),
    ("env.FI_PROVIDER = vrebs;ofi_rxm", ["warning 1 transport-list|mean 'verbs'"]),
    (f"{PROVIDERS} = ^tcp", ["error 1 transport-list|takes no '^'"]),
    (f"{PROVIDERS} = tcp / mtl_ofi_provider_exclude = shm", ["error 2 include-exclude-conflict"]),
    (f"{OFI} / {PROVIDERS} = tcp / {INCLUDE} = eth0", ["warning 4 ignored-setting|FI_TCP_IFACE"]),
]

LISTS = [
    (f"{DEVICES} = eth0, eth1", ["error 1 interface-list|'eth0,eth1'"]),
    (f"{DEVICES} = mlx5_*:1", ["error 1 interface-list|wildcards"]),
    (f"{DEVICES} = 10.0.0.0/8", ["error 1 interface-list|network="]),
    (f"{DEVICES} =", ["error 1 interface-list|empty"]),
    ("env.NCCL_SOCKET_IFNAME = ^lo,^docker", ["error 1 interface-list|may only lead"]),
    ("env.NCCL_IB_HCA = =^mlx5_0", ["error 1 interface-list"]),
    ("env.FI_TCP_IFACE = eth0,ib0", ["error 1 interface-list|one name"]),
    (f"{DEVICES} = mlx5_[0-3]:1,eth0 / env.NCCL_IB_HCA = ^=mlx5_1:1,mlx5_4", []),
    (f"{INCLUDE} = lo", ["error 1 no-usable-network"]),
    (f"opal_{INCLUDE} = 127.0.0.1/8", ["error 1 no-usable-network"]),
    (f"{INCLUDE} = lo,eth0", ["warning 1 local-network|loopback"]),
    ("oob_tcp_if_include = lo", ["error 1 no-usable-network"]),
    (f"opal_{EXCLUDE} = lo / {INCLUDE} = eth0", ["error 2 include-exclude-conflict"]),
    (f"opal_{INCLUDE} = eth0 / opal_btl_tcp_latency = ib0=1", ["warning 2 unknown-interface"]),
    (f'btl = "self, tcp" / {INCLUDE} = "eth0, ib0"', []),
    ("btl_tcp_bandwidth = eth0=0, eth1=1000", ["note 1 zero-link-value|auto-detect"]),
    ("btl_tcp_latency_ib0 = 0 / btl_tcp_bandwidth = 0", ["note 1 zero-link-value"]),
    ("coll = ^ml", ["note 1 component-list"]),
    ("pml = monitoring", ["error 1 component-list|no pml component"]),
    ("coll = tuned", ["error 1 component-list|'basic' is left out"]),
    ("ompi_coll = ^libnbc", ["error 1 component-list|'libnbc' is left out"]),
    ("pml = cm / mtl = ^ofi,psm,psm2,portals4", ["error 2 component-list|no MTL left"]),
    (f"{DEVICES} = mlx5_0", ["warning 1 interface-list|'mlx5_0:1'"]),
    ("env.NCCL_IBEXT_DISABLE = 1", []),
    (f"{OFI} / {PROVIDERS} = efa / {EXCLUDE} = lo,docker0", []),
    ("[local_rank=0] / oob_tcp_if_include = eth0", ["warning 2 launcher-only|no local rank"]),
    ("opal_btl = ^tpc", ["note 1 component-list|mean 'tcp'"]),
]

VARIABLES = [
    *(
        (f"env.{typed} = 1", [f"warning 1 misspelt-variable|mean '{meant}'"])
        for typed, meant in [
            ("UCX_NET_DEVICE", "UCX_NET_DEVICES"),
            ("UCX_NETDEVICES", "UCX_NET_DEVICES"),
            ("UCX_TSL", "UCX_TLS"),
            ("UCX_TL", "UCX_TLS"),
            ("UXC_TLS", "UCX_TLS"),
            ("ucx_tls", "UCX_TLS"),
            ("UCX_RNDV_THRESHOLD", "UCX_RNDV_THRESH"),
            ("UCX_IB_GID_IDX", "UCX_IB_GID_INDEX"),
            ("NCCL_SOCKET_IF_NAME", "NCCL_SOCKET_IFNAME"),
            ("NCCL_SOCKET_IFNAMES", "NCCL_SOCKET_IFNAME"),
            ("NCCL_IB_DISABLED", "NCCL_IB_DISABLE"),
            ("NCCL_IB_HCAS", "NCCL_IB_HCA"),
            ("NCCL_IB_RETRY_COUNT", "NCCL_IB_RETRY_CNT"),
            ("UCX_NETWORK_DEVICES", "UCX_NET_DEVICES"),
            ("NCCL_DEBGU", "NCCL_DEBUG"),
            ("FI_PROVIDERS", "FI_PROVIDER"),
            ("FI_TCP_IFACES", "FI_TCP_IFACE"),
        ]
    ),
    ("env.UCX_SITE_ZONE = 1 / env.UCX_HOME = /x / env.NCCL_HOME = /x / env.FI_GNI_TX_SIZE = 1", []),
    ("env.RCCL_DEBUG = 1 / env.UCC_TLS = ucp / env.FIRST = 1 / env.NCCL_NET_GDR_LEVEL = 5", []),
    (
        f"{DEVICES} = mlx5_${{SLURM_LOCALID}}:1",
        [f"warning 1 unexpanded-value|'[local_rank=0]' with '{DEVICES} = mlx5_0:1'"],
    ),
    *(
        (f"env.A = {value}", [f"warning 1 unexpanded-value|'{leftover}'"])
        for value, leftover in [
            ("/scratch/$USER/x", "$USER"),
            ('"$B"', "$B"),
            ("$(hostname -s)", "$(hostname -s)"),
            ("`hostname`", "`hostname`"),
            ("'{{ nic }}'", "{{ nic }}"),
            ("<%= @nic %>", "<%= @nic %>"),
            ("%(nic)s", "%(nic)s"),
            ("@NIC@", "@NIC@"),
            ("<interface>", "<interface>"),
            ("~/topo.xml", "~"),
            ("1; export A", "; export A"),
        ]
    ),
    (
        f"{INCLUDE} = $NIC / btl_tcp_sndbuf = {{{{ size }}}}",
        [f"warning {n} unexpanded-value" for n in (1, 2)],
    ),
    ("env.A = '$B' / env.B = ^a.*$ / env.C = 5$ / env.NCCL_DEBUG_FILE = /tmp/%h.%p", []),
    ('env.A = {"a":{"b":1}} / env.B = me@example.org / env.C = a~b / env.D = /x/$LIB/y', []),
    ("env.PATH = /opt/bin", ["warning 1 always-set|never applied"]),
    (
        "env.HOME = /x / env.OMPI_COMM_WORLD_RANK = 1",
        ["warning 1 always-set", "warning 2 always-set"],
    ),
]


@cases(UCX + LIBFABRIC + LISTS + VARIABLES)
def test_case(mpi, text, expected):
    judge(text, *saved(mpi), expected=expected)


def test_the_library_path_is_always_set_from_5_on(mpi):
    expected = "warning 1 always-set" if mpi.major > 4 else "note 1 early-variable"
    judge("env.LD_LIBRARY_PATH = /opt/lib", *saved(mpi), expected=[expected])


def test_no_open_mpi_is_needed():
    text = f"pml = ucx / {TLS} = tcp / pml_ucx_devices = any / env.UCX_NET_DEVICE = eth0"
    found = [it for it in lint_alone(text) if it["severity"] != "note"]
    check(found, ["2 ucx-declines", "4 misspelt-variable"])
    assert [it for it in lint_alone(f"{ANY_UCX} / {TLS} = tcp") if it["severity"] != "note"] == []


def listing(**hosts):
    """A word is a name that ls prints, or 'name=address' for a line of `ip -o addr`."""
    lines = []
    for host, words in hosts.items():
        for name, _, address in (word.partition("=") for word in words.split()):
            family = "inet6" if ":" in address else "inet"
            tail = f"2: {name}    {family} {address} scope global {name}\\       valid_lft forever"
            lines.append(f"{host}: {tail if address else name}\n")
    return ["--interfaces", write(Path("interfaces"), "".join(lines))]


SITE = {
    "a": "lo eth0 ib0 eth5 lo=127.0.0.1/8 eth0=10.0.0.1/24 ib0=10.1.0.1/16 mlx5_0 mlx5_1",
    "b": "lo=127.0.0.1/8 eth0=10.0.0.2/24 eth1=10.1.0.2/16 eth2=fe80::2/64",
}
MISSING = "1 missing-interface"

ON_SITE = [
    (f"{DEVICES} = eth9", [f"error {MISSING}|'eth9'|on a,b;"]),
    (f"{DEVICES} = eth0,eth1", [f"warning {MISSING}|'eth1'|on a;"]),
    (f"{DEVICES} = eth0:1", [f"error {MISSING}|mean 'eth0'"]),
    (f"{DEVICES} = mlx5_2:1", [f"error {MISSING}|RDMA device 'mlx5_2'|on a;"]),
    (f"[a] / {DEVICES} = mlx5_0:1,mlx5_[1-1]:1,ib0 / [b] / {DEVICES} = all", []),
    (f"{DEVICES} = ^eth9", []),
    ("env.NCCL_SOCKET_IFNAME = ens", [f"error {MISSING}|starts with 'ens'"]),
    ("env.NCCL_SOCKET_IFNAME = =eth", [f"error {MISSING}"]),
    ("env.NCCL_SOCKET_IFNAME = eth0,etj1", [f"warning {MISSING}|'etj1'"]),
    ("env.NCCL_SOCKET_IFNAME = ib0,bond,eth / env.NCCL_IB_HCA = mlx5", []),
    ("env.NCCL_SOCKET_IFNAME = ^docker,lo / env.NCCL_IB_HCA = =mlx5_0:1,mlx5_1:1", []),
    ("env.NCCL_IB_HCA = =mlx5", [f"error {MISSING}|on a;"]),
    ("env.FI_TCP_IFACE = eth", [f"error {MISSING}"]),
    ("env.FI_VERBS_IFACE = ib / env.FI_VERBS_DEVICE_NAME = mlx5", [f"error {MISSING}|on b;"]),
    (f"{INCLUDE} = 10.33.4.0/24", [f"error {MISSING}|no address in 10.33.4.0/24|on a,b;"]),
    (f"{INCLUDE} = 10.0.0.2/31", [f"error {MISSING}|on a;"]),
    (f"{INCLUDE} = eth0,10.1.0.0/31", [f"warning {MISSING}|on b;"]),
    (f"{INCLUDE} = eth0,eth5", [f"error {MISSING}|no IPv4 address"]),
    (f"{INCLUDE} = 10.0.0.0/8", []),
    (f"{EXCLUDE} = lo,eth", ["error 1 no-usable-network|on b;"]),
    (
        f"{EXCLUDE} = lo,10.0.0.0/8 / pml = ob1 / btl = tcp,self",
        ["error 1 no-usable-network|on a,b;"],
    ),
    (
        f"pml = ob1 / btl = tcp,self / [a] / {INCLUDE} = eth0 / [b] / {INCLUDE} = eth1",
        ["warning 6 no-common-network|on b;|others a;|:4;"],
    ),
    ("oob_tcp_if_include = eth9", [f"error {MISSING}"]),
    ("oob_tcp_if_exclude = 10.0.0.0/24,eth1", ["error 1 no-usable-network|on b;"]),
    ("env.NCCL_SOCKET_IFNAME = ^eth,lo", ["error 1 no-usable-network|on b;"]),
    ("[*] / [path=/dev/nvidia0] / env.NCCL_SOCKET_IFNAME = ib0", ["note 3 missing-interface"]),
    ("oob_tcp_if_include = ib0,eth1", []),
    ("btl_tcp_latency = ib0=1", [f"error {MISSING}|on b;"]),
    (f"[*] / [interface=ib0] / {INCLUDE} = eth0,ib0 / env.NCCL_SOCKET_IFNAME = ib", []),
    ("[*] / [interface=ib*] / btl_tcp_latency = ib0=1", []),
    (f"[*] / [network=10.0.0.2/31] / {INCLUDE} = 10.0.0.2/31", []),
    (f"{DEVICES} = eth9 / [interface=ib0] / btl_tcp_latency = 1", [f"error {MISSING}|on a,b;"]),
    (
        f"[a] / [b] / [a, local_rank=0] / {DEVICES} = mlx5_0:1 / [a, local_rank=1] / {DEVICES} = mlx5_7:1",
        ["error 6 missing-interface|on a;"],
    ),
]


@cases(ON_SITE)
def test_case_with_interfaces(mpi, text, expected):
    judge(text, *saved(mpi), *listing(**SITE), expected=expected)


@pytest.mark.series(5)
@cases(
    [
        ("prte_if_include = eth9", [f"error {MISSING}"]),
        ("prte_if_include = 10.33.0.0/16", [f"error {MISSING}"]),
        ("ptl_tcp_if_include = eth9", [f"error {MISSING}"]),
        ("prte_if_exclude = eth*", ["error 1 interface-list"]),
        ("prte_if_include = lo", ["error 1 no-usable-network"]),
        ("ptl_base_if_include = lo / prte_if_include = eth0,lo", []),
        ("prte_if_exclude = eth1 / [a] / oob_tcp_if_include = eth0 / [b]", []),
        ("ptl_base_if_exclude = eth1 / [a] / ptl_base_if_include = eth0 / [b]", []),
    ]
)
def test_the_lists_of_prrte_and_pmix(mpi, text, expected):
    findings = lint(text, *live(mpi), *listing(**SITE))
    check(findings, [it.split(" ", 1)[1] for it in expected])


@cases(
    [
        ("pml = ob1 / btl = ^tcp", ["error 2 no-common-btl|on b;"]),
        (f"{OFI} / {PROVIDERS} = verbs", ["error 3 no-common-provider|need an RDMA device|on b;"]),
        (f"{OFI} / {PROVIDERS} = tcp", []),
        ("pml = ob1 / btl = tcp,self / btl_tcp_disable_family = 4", ["error 3 no-common-btl"]),
    ]
)
def test_a_host_with_nothing_but_ethernet(mpi, text, expected):
    flags = listing(a="lo eth0 eth0=10.0.0.1/24 mlx5_0", b="lo eth0 eth0=10.0.0.2/24")
    with flags[1].open("a") as file:
        file.write("b: ls: cannot access '/sys/class/infiniband': No such file or directory\n")
    judge(text, *saved(mpi), *flags, expected=expected)


def racks(count):
    return {f"r{r}n{n}": f"eth0=10.{r}.0.{n}/24" for r in range(count) for n in (1, 2)}


def both(one, two, common="eth0=10.0.0.{}/24"):
    return {"a": f"{common.format(1)} {one}", "b": f"{common.format(2)} {two}"}


TCP = "btl = tcp,self"
DOCKER = both("docker0=172.17.0.1/16", "docker0=172.17.0.1/16")
NETWORKS = [
    (TCP, DOCKER, [f"warning 1 local-network|'docker0'|'{EXCLUDE} = lo,docker0'|on a,b;"]),
    (TCP, both("virbr0=192.168.1.1/24", "virbr0=192.168.1.2/24"), ["warning 1 local-network"]),
    (TCP, both("usb0=169.254.3.1/24", "usb0=169.254.3.1/24"), ["warning 1 local-network|too"]),
    (TCP, both("br-0123456789ab=172.18.0.1/16", ""), ["warning 1 local-network|lo,br-'|on a;"]),
    (TCP, both("br0=10.5.0.1/16 eth0=10.0.0.9/32", "br0=10.5.0.2/16 eth0=10.0.0.9/32"), []),
    (f"{EXCLUDE} = lo,virbr", DOCKER, ["warning 1 local-network|= lo,virbr,docker0'"]),
    (f"{INCLUDE} = 0.0.0.0/0", DOCKER, ["warning 1 local-network"]),
    (f"{EXCLUDE} = lo,docker", DOCKER, []),
    (f"{EXCLUDE} = lo,172.16.0.0/12", DOCKER, []),
    (f"{INCLUDE} = eth0", DOCKER, []),
    ("pml = ucx", DOCKER, []),
    (TCP, {host: f"{words} mlx5_0" for host, words in DOCKER.items()}, ["note 1 local-network"]),
    (TCP, {"a": DOCKER["a"]}, []),
    (TCP, {"a": "eth0=10.1.0.1/24", "b": "eth0=10.2.0.1/24"}, ["warning 1 no-common-network"]),
    (f"{INCLUDE} = eth0", {"a": "eth0=fd00::1/64", "b": "eth0=fd00::2/64"}, []),
    (TCP, {"a": "eth0=fd00::1/64", "b": "lo=127.0.0.1/8"}, ["error 1 no-usable-network|on b;"]),
    (TCP, racks(2), ["warning 1 no-common-network|on r1n[1-2];|others r0n[1-2];"]),
    (TCP, racks(100), ["note 1 no-common-network"]),
    ("pml = ucx", racks(2), []),
    (
        "pml = ucx / oob_tcp_if_include = eth0",
        racks(2),
        ["warning 2 no-common-network|the launcher|on r1n[1-2];"],
    ),
    ("pml = ucx / oob_tcp_if_include = eth0", racks(100), ["note 2 no-common-network"]),
    ("pml = ucx / oob_tcp_if_include = docker0", DOCKER, ["warning 2 no-common-network|on a,b;"]),
    ("pml = ucx", {"a": "ens4=10.1.0.1/32", "b": "ens4=10.2.0.1/32"}, []),
    (TCP, {"a": "eth0=10.1.0.1/16", "b": "eth0=10.1.0.2/24"}, []),
    (TCP, {"a": "ens4=10.1.0.1/32", "b": "ens4=10.2.0.1/32"}, []),
    (TCP, {"a": "eth0=192.0.2.1/24", "b": "eth0=198.51.100.1/24"}, []),
    (TCP, {"a": "eth0=10.1.0.1/24", "b": "eth0"}, []),
    (f"{INCLUDE} = 10.33.4.0/24 / {DEVICES} = mlx5_0:1", {"a": "lo eth0", "b": "lo eth0"}, []),
    (f"{INCLUDE} = eth0 / env.NCCL_SOCKET_IFNAME = ib0", {"a": "mlx5_0", "b": "mlx5_0"}, []),
    (f"{EXCLUDE} = lo,eth", {"a": "lo eth0", "b": "lo ib0"}, ["error 1 no-usable-network|on a;"]),
]


@pytest.mark.parametrize(("text", "hosts", "expected"), NETWORKS)
def test_networks(mpi, text, hosts, expected):
    judge(text, *saved(mpi), *listing(**hosts), expected=expected)


def test_one_host_needs_no_network(mpi):
    judge(f"{INCLUDE} = lo", *saved(mpi), "--hosts", "a", expected=[])


def test_a_message_from_ssh_is_named_and_is_no_interface(mpi):
    listed = write(Path("interfaces"), "a: eth0\nb: Host key verification failed.\n")
    ini = write(Path("test.ini"), f"{INCLUDE} = eth0\n")
    result = run(LINT, *saved(mpi), "--interfaces", listed, "--hosts", "a,b", ini)
    assert "interfaces:2: 'b: Host key verification failed.' is a message, not" in result.stderr
    assert "checks-skipped" in result.stdout
    assert "[missing-interface]" not in result.stdout


def test_fix_removes_the_blanks_in_lists(mpi):
    before = f"{DEVICES} = eth0, eth1  # both\n{TLS} = 'tcp , self'\nenv.GREETING = hello, you\n"
    ini = write(Path("test.ini"), before)
    run(LINT, *saved(mpi), "--fix", ini)
    assert ini.read_text() == before.replace(", eth1", ",eth1").replace(" , ", ",")


def real_names(mpi):
    ucx_info = shutil.which("ucx_info", path=mpi.bin) or "ucx_info"
    ucx = re.findall(r"\bUCX_[A-Z0-9_]+(?==|,|$)", run(ucx_info, "-f", "-a").stdout, re.MULTILINE)
    return sorted({*ucx, *re.findall(r"^# (FI_\w+):", run("fi_info", "-e").stdout, re.MULTILINE)})


def test_no_real_variable_is_a_near_miss_even_with_nobody_to_ask(mpi, monkeypatch):
    names, flags = real_names(mpi), saved(mpi)
    monkeypatch.setenv("PATH", "/nonexistent")
    assert len(names) > 500
    # The search for near misses is bounded for each file.
    for start in range(0, len(names), 300):
        findings = lint("\n".join(f"env.{it} = unset" for it in names[start:][:300]), *flags)
        assert [it["message"] for it in findings if it["rule"] == "misspelt-variable"] == []


def test_the_installed_ucx_teaches_more_names(mpi, monkeypatch):
    text, flags = "env.UCX_RC_VERBS_TX_MAX_BATCHES = 1", saved(mpi)
    judge(text, *flags, expected=["warning 1 misspelt-variable|'UCX_RC_VERBS_TX_MAX_BATCH'"])
    monkeypatch.setenv("PATH", "/nonexistent")
    judge(text, *flags, expected=[])


def test_a_listing_may_be_larger_than_an_ini_file():
    tail = "scope global eth0\\" + " " * 600 + "valid_lft forever\r\n"
    lines = (
        f"n{n}: 2: eth0 inet 10.{n >> 16}.{n >> 8 & 255}.{n & 255}/8 {tail}" for n in range(110000)
    )
    listed = write(Path("interfaces"), "".join(lines))
    assert listed.stat().st_size > 64 << 20
    findings = lint_alone(f"{INCLUDE} = 10.0.0.0/16", "--interfaces", listed)
    errors = [it for it in findings if it["severity"] != "note"]
    check(errors, ["1 missing-interface|on n[65536-109999];"])
