"""Real jobs, launched from the head node onto two other hosts."""

import os
import re
import shlex

import pytest

from harness import (
    CLUSTER_INI,
    HEAD,
    LINT,
    NODE1,
    NODE2,
    ON_HOST,
    SOURCE,
    TOOL,
    UNSTABLE,
    attributes,
    by_host,
    compile_with,
    run,
    sent_bytes,
    values,
    write,
)

PER_HOST_INI = f"""\
[{HEAD}]
pml_ob1_priority = 30
btl_tcp_sndbuf = 30000
env.WHERE = head
env.ONLY_HEAD = 1
env.OMPI_ONLY_HEAD = 1
btl_tcp_if_include = eth1
btl_tcp_latency = eth1:0=30
[{NODE1}]
pml_ob1_priority = 31
env.WHERE = one
btl_tcp_if_include = eth0
btl_tcp_bandwidth = eth0=1001
[{NODE2}]
pml_ob1_priority = 32
env.WHERE = two
btl_tcp_if_include = eth0
btl_tcp_bandwidth = eth0=1002
"""
NAMES = [
    "pml_ob1_priority",
    "btl_tcp_bandwidth_eth0",
    "btl_tcp_sndbuf",
    "btl_tcp_latency_eth1:0",
    "$WHERE",
    "$ONLY_HEAD",
    "$OMPI_ONLY_HEAD",
]
EXPECTED = {
    host: {
        "pml_ob1_priority": f"3{n}",
        "btl_tcp_bandwidth_eth0": f"100{n}",
        "btl_tcp_sndbuf": "0",
        "$WHERE": where,
    }
    for host, n, where in [(NODE1, 1, "one"), (NODE2, 2, "two")]
}


def all_values(hosts):
    return {host: values(found) for host, found in hosts.items()}


def traffic(mpi, **options):
    """The bytes that the first node sends over each link."""
    before = sent_bytes(NODE1)
    mpi.ranks(mode="traffic", **options)
    return {name: sent - before[name] for name, sent in sent_bytes(NODE1).items()}


@pytest.mark.parametrize("mode", ["plain", "tool-open", "tool-closed"])
@pytest.mark.every_release
def test_each_rank_has_its_own_hosts_values_and_none_of_the_launch_nodes(mpi, mode):
    write(mpi.ini, PER_HOST_INI)
    ranks = mpi.ranks(*NAMES, mode=mode)
    assert all_values(ranks) == EXPECTED
    assert ranks[NODE2]["btl_tcp_bandwidth_eth0"].source == f"file ({mpi.ini}:18)"


@pytest.mark.series(5)
@pytest.mark.parametrize("flags", [[], ["-x", "TOOL_FIRST=1"]], ids=["plain", "MPI_T-first"])
def test_sessions(mpi, flags):
    write(mpi.ini, PER_HOST_INI)
    assert all_values(mpi.ranks(*NAMES, mode="session", flags=flags)) == EXPECTED
    # On one host: across two, 5.0.11 sometimes hangs in a second session, without the plug-in too.
    again = mpi.ranks(*NAMES, mode="second-session", hosts=[NODE2], flags=flags)
    assert all_values(again) == {NODE2: EXPECTED[NODE2]}


@pytest.mark.every_release
def test_a_singleton(mpi):
    write(mpi.ini, PER_HOST_INI)
    alone = mpi.on(NODE2, mpi.program("probe"), "plain", *NAMES)
    assert values(by_host(alone)[NODE2]) == EXPECTED[NODE2]


def test_a_spawned_child_gets_its_own_hosts_values(mpi):
    write(mpi.ini, PER_HOST_INI)
    launcher = [
        mpi.command("mpirun"),
        "--host",
        f"{NODE2}:2",
        "-np",
        1,
        "-x",
        f"CHILD_HOST={NODE2}",
    ]
    child = mpi.on(HEAD, *launcher, mpi.program("probe"), "spawn", *NAMES)
    assert all_values(by_host(child)) == {NODE2: EXPECTED[NODE2]}


# Without the plug-in too, 5.0.11 fails at this: always from a singleton, and often from a rank.
@pytest.mark.series(4)
@pytest.mark.parametrize("parent", ["rank", "singleton"])
def test_a_child_on_another_host_than_its_parent(mpi, home, parent):
    write(mpi.ini, PER_HOST_INI)
    hostfile = write(home / "hosts", f"{HEAD} slots=1\n{NODE2} slots=1\n")
    env = {"CHILD_HOST": NODE2, "OMPI_MCA_orte_default_hostfile": hostfile}
    launcher = [mpi.command("mpirun"), "-np", 1] if parent == "rank" else []
    child = mpi.on(HEAD, *launcher, mpi.program("probe"), "spawn", *NAMES, env=env)
    assert all_values(by_host(child)) == {NODE2: EXPECTED[NODE2]}


def test_what_the_plugin_put_in_the_environment_does_not_count_on_the_next_host(mpi):
    write(mpi.ini, PER_HOST_INI + "btl_tcp_latency = 7, a=7\n")
    env = {"CHILD_HOST": NODE2, "OMPI_MCA_btl_tcp_latency": "b=1ms"}
    names = [*NAMES, "btl_tcp_latency_a", "btl_tcp_latency_b"]
    child = by_host(mpi.on(HEAD, mpi.program("probe"), "hand-on", *names, env=env))[HEAD]
    assert values(child) == {**EXPECTED[NODE2], "btl_tcp_latency_b": "1000"}


@pytest.mark.every_release
def test_through_mpi_t(mpi):
    write(mpi.ini, PER_HOST_INI)
    ranks = by_host(mpi.mpirun(mpi.program("cvar"), "btl_tcp_bandwidth_eth0"))
    assert [ranks[host]["btl_tcp_bandwidth_eth0"].value for host in (NODE1, NODE2)] == [
        "1001",
        "1002",
    ]


PYTHON_REPORT = """
import ctypes, socket
library = ctypes.CDLL(%r, ctypes.RTLD_LOCAL)
%s
index, storage = ctypes.c_int(), ctypes.POINTER(ctypes.c_uint)()
assert library.mca_base_var_find_by_name(b"btl_tcp_bandwidth_eth0", ctypes.byref(index)) == 0
library.mca_base_var_get_value(index, ctypes.byref(storage), None, None)
print(f"{socket.gethostname()} found={storage[0]} (python)\\n", end="", flush=True)
%s
"""


@pytest.mark.parametrize(
    ("start", "end"),
    [("from mpi4py import MPI", ""), ("library.MPI_Init(None, None)", "library.MPI_Finalize()")],
    ids=["mpi4py", "RTLD_LOCAL"],
)
def test_from_python(mpi, home, start, end):
    write(mpi.ini, PER_HOST_INI)
    folder = run(mpi.command("mpicc"), "--showme:libdirs").stdout.split()[0]
    python = mpi.bin / "python3"
    if not os.environ.get("CI") and not list(
        mpi.bin.parent.glob("lib*/python3*/*-packages/mpi4py")
    ):
        pytest.skip("this Open MPI has no mpi4py beside it")
    script = write(home / "report.py", PYTHON_REPORT % (f"{folder}/libmpi.so", start, end))
    ranks = by_host(mpi.mpirun(python, script))
    assert all_values(ranks) == {NODE1: {"found": "1001"}, NODE2: {"found": "1002"}}


@pytest.mark.parametrize("fast", [2000, 5000])
@pytest.mark.every_release
def test_traffic_splits_in_the_ratio_of_the_bandwidths(mpi, fast):
    write(mpi.ini, CLUSTER_INI.replace("mryi0", "myri0").replace("2000", str(fast)))
    sent = traffic(mpi)
    assert sent["ib0"] / sent["eth0"] == pytest.approx(fast / 1000, rel=0.1)


@pytest.mark.parametrize("ini", ["", CLUSTER_INI], ids=["alone", "over-an-ini"])
def test_a_list_on_the_command_line_steers_traffic(mpi, ini):
    if ini:
        write(mpi.ini, ini)
    sent = traffic(mpi, flags=["--mca", "btl_tcp_bandwidth", "eth0=1,ib0=3,myri0=3"])
    assert sent["ib0"] / sent["eth0"] == pytest.approx(3, rel=0.1)


@pytest.mark.series(4)
def test_mpirun_and_orted_obey_their_own_hosts_interfaces(mpi):
    def addresses():
        names = ["$OMPI_MCA_orte_hnp_uri", "$OMPI_MCA_orte_local_daemon_uri"]
        found = mpi.ranks(*names)[NODE1]
        return [set(found[name].value.split("//")[1].split(":")[0].split(",")) for name in names]

    assert addresses() == [{"10.0.0.1", "10.0.9.1"}, {"10.0.0.2", "10.0.1.2"}]
    write(mpi.ini, f"oob_tcp_if_include = eth0\n[{HEAD}]\noob_tcp_if_include = eth1\n")
    assert addresses() == [{"10.0.0.1"}, {"10.0.0.2"}]


@pytest.mark.every_release
def test_parameters_that_register_before_the_plug_in_take_effect(mpi):
    write(mpi.ini, f"[{NODE2}]\nmpi_param_check = false\nopal_leave_pinned = false\n")
    ranks = mpi.ranks("mpi_leave_pinned", mode="arguments")
    assert values(ranks[NODE1]) == {"checked": "yes", "mpi_leave_pinned": "auto"}
    assert values(ranks[NODE2]) == {"checked": "no", "mpi_leave_pinned": "false"}


def test_the_framework_that_loads_the_plugin_obeys_it_too(mpi):
    write(mpi.ini, f"[{NODE2}]\nif_base_verbose = 100\nif = ^linux_ipv6\n")
    said = mpi.on(NODE2, mpi.program("probe"), "plain").stderr
    opened = re.findall(r"components_open: found loaded component (\w+)", said)
    assert set(opened) == {"posix_ipv4"}


def test_every_parameter_reaches_a_rank_as_from_a_flat_file(mpi):
    """Each keeps its value, so that the job runs; its source shows that the line arrived."""
    listed = attributes(mpi.ompi_info("--all", "--parsable").stdout)
    in_rank = mpi.ranks("*", hosts=[NODE2])[NODE2]
    # These conflict with their opposites, or change meaning, by being set at all.
    usable = [
        name
        for name, it in in_rank.items()
        if name in listed
        and it.source == "default"
        and not listed[name]["synonym_of"]
        and not name.endswith(("_exclude", "_event_include"))
        and not name.startswith(("orte_", "ess", "mca_base_env", "coll_xhc_"))
        # Open MPI 6 registers these before it reads its flat files.
        and not name.startswith("mca_base_event_")
        and name not in UNSTABLE
    ]
    text = "".join(f"{name} = {in_rank[name].value}\n" for name in usable)
    refused = run(
        LINT, "--format=gcc", "--ompi-info", mpi.bin / "ompi_info", "-", stdin=text, status=1
    )
    early = {name for name in usable if f"error: '{name}' " in refused.stdout}

    mpi.conf.write_text(
        "".join(f"# {x}" if x.split()[0] in early else x for x in text.splitlines(True))
    )
    expected = mpi.ranks("*", hosts=[NODE2])[NODE2]
    mpi.conf.write_text("")
    write(mpi.ini, "".join(f"{name} = '{in_rank[name].value}'\n" for name in usable))
    actual = mpi.ranks("*", hosts=[NODE2])[NODE2]

    assert sum(str(mpi.ini) in actual[name].source for name in usable) > 200
    for name in set(usable) - early:
        source = expected[name].source.replace(str(mpi.conf), str(mpi.ini))
        assert (name, *actual[name]) == (name, expected[name].value, source)
    for name in early:
        assert (
            f"'{name}' is read before" not in refused.stdout
            or str(mpi.ini) not in actual[name].source
        )


def test_an_unknown_component_needs_no_parser(mpi, home):
    component = home / ".openmpi/components/mca_btl_demo.so"
    component.parent.mkdir(parents=True)
    compile_with("cc", "demo_component", component, "-shared", "-fPIC", f"-I{SOURCE}/src")
    ini = write(
        mpi.ini,
        f"""
        btl = tcp, self, demo
        [{NODE1}]
        btl_demo_rails = 4
        btl_demo_bandwidth = fab0=25Gbps
        btl_demo_latency = fab0:1=2us
        [{NODE2}]
        btl_demo_bandwidth = 7, fab0=9
    """,
    )
    assert all_values(mpi.ranks(env={"OMPI_MCA_btl": None})) == {
        NODE1: {"rails": "4", "bandwidth": "42", "bandwidth_fab0": "25000", "latency_fab0:1": "2"},
        NODE2: {"rails": "1", "bandwidth": "7", "bandwidth_fab0": "9", "latency_fab0:1": "0"},
    }
    flags = "--ignore=checks-skipped", "--ompi-info", mpi.bin / "ompi_info"
    assert run(LINT, *flags, ini).stdout == ""


@pytest.mark.every_release
def test_a_job_without_an_ini_prints_nothing(mpi):
    job = mpi.mpirun(mpi.program("probe"), "plain")
    assert job.stdout + job.stderr == ""


@pytest.mark.every_release
def test_a_bad_line_stops_only_the_hosts_that_it_is_for(mpi):
    write(mpi.ini, f"[{NODE2}]\nbtl_tcp_bandwidth = 10G\n[{NODE1}]\nbtl_tcp_links = 1\n")
    assert (
        mpi.ranks("btl_tcp_links", hosts=[NODE1])[NODE1]["btl_tcp_links"].source
        == f"file ({mpi.ini}:4)"
    )
    said = mpi.mpirun(mpi.program("probe"), "plain", status="fails").stderr
    assert said.count(f"{mpi.ini}:2:21: '10G' is ambiguous") == 1
    assert f"stopping on {NODE2}" in said

    advice = said.split("INI files, set ")[1].split()[0].rstrip(".")
    mpi.ranks(env=dict([advice.split("=")]))


@pytest.mark.every_release
def test_a_users_variable_wins_over_env(mpi):
    write(mpi.ini, PER_HOST_INI)
    ranks = mpi.ranks("$WHERE", flags=["-x", "WHERE=mine"])
    assert all_values(ranks) == {NODE1: {"$WHERE": "mine"}, NODE2: {"$WHERE": "mine"}}


@pytest.mark.parametrize(("used", "idle"), [("eth0", "ib0"), ("ib0", "eth0")])
def test_env_decides_which_device_ucx_uses(mpi, used, idle):
    write(
        mpi.ini,
        f"""
        pml = ucx
        pml_ucx_tls = any
        pml_ucx_devices = any
        env.UCX_TLS = tcp,self
        [{NODE1}]
        env.UCX_NET_DEVICES = {used}
        [{NODE2}]
        env.UCX_NET_DEVICES = {used.replace("ib0", "myri0")}
    """,
    )
    sent = traffic(mpi, env={"OMPI_MCA_pml": None})
    assert sent[used] > 128 << 20
    assert sent[idle] < 1 << 20


@pytest.mark.usefixtures("scratch")
def test_exec_gives_each_mpich_rank_its_own_value(home):
    name = "MPIR_CVAR_BCAST_MIN_PROCS"
    ini = write(
        home / "mpich.ini",
        f"[{HEAD}]\nenv.{name} = 10\n[{NODE1}]\nenv.{name} = 11\n[{NODE2}]\nenv.{name} = 12\n",
    )
    compile_with("mpicc.mpich", "cvar", home / "cvar")
    command = [
        "env",
        "UCX_TLS=tcp,self",
        "UCX_NET_DEVICES=eth0",
        "mpiexec.mpich",
        "-launcher",
        "rsh",
        "-launcher-exec",
        ON_HOST,
        "-hosts",
        f"{NODE1},{NODE2}",
        "-np",
        2,
        TOOL,
        "exec",
        "--file",
        ini,
        "--",
        home / "cvar",
        name,
    ]
    ranks = by_host(run(ON_HOST, HEAD, shlex.join(map(str, command))))
    assert all_values(ranks) == {NODE1: {name: "11"}, NODE2: {name: "12"}}
