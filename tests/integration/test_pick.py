"""pick, each, force and items by network, on two hosts whose interfaces share no name or order."""

import json
import os
import shlex
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import (
    HEAD,
    LINT,
    NODE1,
    NODE2,
    ON_HOST,
    TOOL,
    by_host,
    compile_with,
    run,
    sent_bytes,
    settle_links,
    values,
    write,
)

LEFT, RIGHT = HOSTS = ["left", "right"]
# The head node is on the network "switch" too. Both hosts have the same address on "docker".
PREFIXES = {"switch": "10.0.0", "red": "10.8.1", "blue": "10.8.2", "docker": "172.17.0"}
# Each host's interfaces, in the order of its kernel.
INTERFACES = {
    LEFT: {"switch": "mgmt0", "red": "eth1", "blue": "eth2", "docker": "docker0"},
    RIGHT: {"docker": "docker0", "blue": "ens1", "red": "ens2", "switch": "eno1"},
}
FAST = "network=10.8.0.0/16"
INCLUDE = "btl_tcp_if_include"
MEGABYTE = 1 << 20


@pytest.fixture(scope="module", autouse=True)
def unlike_hosts(scratch):
    outside = [f"link add {name} up type bridge" for name in ("red", "blue")]
    outside += [f"netns add {host}" for host in HOSTS]
    run("ip", "-batch", "-", stdin="\n".join(outside))
    for number, host in enumerate(HOSTS, 11):
        outside, inside = [], ["link set lo up"]
        for network, name in INTERFACES[host].items():
            cable = f"{host}-{network}"
            outside += [f"link add {cable} up type veth peer name {name} netns {host}"]
            outside += [] if network == "docker" else [f"link set {cable} master {network}"]
            address = f"{PREFIXES[network]}.{1 if network == 'docker' else number}/24"
            inside += [f"link set {name} addrgenmode none", f"address add {address} dev {name}"]
            inside += [f"link set {name} up"]
        run("ip", "-batch", "-", stdin="\n".join(outside))
        run("ip", "-n", host, "-batch", "-", stdin="\n".join(inside))
        with Path("/etc/hosts").open("a") as names:
            names.write(f"10.0.0.{number} {host}\n")
    settle_links(*HOSTS)


@contextmanager
def unplugged(*cables):
    """The interfaces stay up and keep their addresses, but have no carrier."""

    def set_all(state):
        run("ip", "-batch", "-", stdin="\n".join(f"link set {it} {state}" for it in cables))
        settle_links(*HOSTS)

    set_all("down")
    try:
        yield
    finally:
        set_all("up")


def with_tools(mpi, *command):
    return ["env", f"PATH={mpi.bin}:{os.environ['PATH']}", *command]


def tool_on(mpi, host, *arguments, **options):
    return mpi.on(host, *with_tools(mpi, TOOL, *arguments), **options)


def traffic(mpi, *names):
    """What the ranks hold, and the bytes that the left host has sent into each network."""
    before = sent_bytes(LEFT)
    ranks = mpi.ranks(*names, mode="traffic", hosts=HOSTS)
    after = sent_bytes(LEFT)
    sent = {network: after[name] - before[name] for network, name in INTERFACES[LEFT].items()}
    return [values(ranks[host]) for host in HOSTS], sent


def in_use(sent):
    return {network for network, count in sent.items() if count > MEGABYTE}


def launcher_key(mpi):
    return "oob_tcp_if_include" if mpi.major == 4 else "prte_if_include"


def test_one_line_connects_hosts_whose_interfaces_differ_in_name_and_order(mpi):
    write(mpi.ini, f"pick {INCLUDE} = !network=10.0.0.0/24, !docker*\n")
    ranks, sent = traffic(mpi, INCLUDE)
    assert ranks == [{INCLUDE: "eth1,eth2"}, {INCLUDE: "ens1,ens2"}]
    assert in_use(sent) == {"red", "blue"}


@pytest.mark.parametrize("cables", [["left-red", "right-red"], ["left-red"]], ids=["both", "one"])
def test_the_next_job_passes_over_a_link_without_carrier(mpi, cables):
    write(mpi.ini, f"pick {INCLUDE} = {FAST}\n")
    with unplugged(*cables):
        ranks, sent = traffic(mpi, INCLUDE)
    assert ranks[0] == {INCLUDE: "eth2"}
    assert in_use(sent) == {"blue"}


def test_with_no_link_left_the_job_ends_with_the_line_and_the_reasons(mpi):
    write(mpi.ini, f"# The fast networks\npick {INCLUDE} = {FAST}\n")
    with unplugged("right-red", "right-blue"):
        job = mpi.mpirun(mpi.program("probe"), "plain", hosts=HOSTS, status="fails")
    assert f"{mpi.ini}:2" in job.stderr
    for word in (RIGHT, "ens1", "ens2", "carrier", "eno1", FAST):
        assert word in job.stderr


@pytest.mark.parametrize(
    ("ini", "flags"),
    [
        (f"[rdma=infiniband]\npick {INCLUDE} = absent*\n", []),
        (f"pick {INCLUDE} = absent*\n[*]\n{INCLUDE} = 10.8.1.0/24\n", []),
        (f"pick {INCLUDE} = absent*\n", ["--mca", INCLUDE, "10.8.1.0/24"]),
    ],
    ids=["header", "later-line", "command-line"],
)
def test_a_pick_that_fits_nothing_is_harmless_unless_it_wins(mpi, ini, flags):
    write(mpi.ini, ini)
    assert list(mpi.ranks(INCLUDE, hosts=[LEFT], flags=flags)) == [LEFT]


def test_the_launcher_and_its_daemon_talk_over_the_picked_network(mpi):
    write(mpi.ini, f"pick {launcher_key(mpi)} = network=10.8.2.0/24\n")
    before = sent_bytes(RIGHT)
    mpirun = [mpi.command("mpirun"), "--host", RIGHT]
    job = mpi.on(LEFT, *mpirun, "sh", "-c", f"head -c {2 * MEGABYTE} /dev/zero | tr '\\0' '\\n'")
    assert len(job.stdout) == 2 * MEGABYTE
    assert in_use({name: n - before[name] for name, n in sent_bytes(RIGHT).items()}) == {"ens1"}


@pytest.mark.parametrize("host", [HEAD, LEFT])
def test_a_launcher_with_nothing_to_pick_names_the_line(mpi, host):
    write(mpi.ini, f"[{host}]\npick {launcher_key(mpi)} = network=10.99.0.0/16\n")
    job = mpi.mpirun("true", hosts=[LEFT], status="fails")
    assert f"{mpi.ini}:2" in job.stderr
    assert "10.99.0.0/16" in job.stderr


def test_one_line_of_bandwidths_by_network_splits_the_traffic(mpi):
    bandwidths = "btl_tcp_bandwidth = 10.8.0.0/16=25Gbps, 10.8.2.0/24=100Gbps"
    write(mpi.ini, f"pick {INCLUDE} = {FAST}\n{bandwidths}\n")
    ranks, sent = traffic(mpi, "btl_tcp_bandwidth_eth2", "btl_tcp_bandwidth_ens2")
    assert ranks == [{"btl_tcp_bandwidth_eth2": "100000"}, {"btl_tcp_bandwidth_ens2": "25000"}]
    assert sent["blue"] / sent["red"] == pytest.approx(4, rel=0.1)


def test_ompi_info_lists_what_was_picked_and_each_interface_by_name(mpi):
    write(mpi.ini, f"pick {INCLUDE} = {FAST}\nbtl_tcp_latency = 10.8.0.0/16=7, ens1=9\n")
    listed = mpi.on(RIGHT, mpi.bin / "ompi_info", "--all", "--parsable").stdout
    for line in (
        "if_include:value:ens1,ens2",
        f"if_include:source:file ({mpi.ini}:1)",
        "latency_ens1:value:9",
        "latency_ens2:value:7",
    ):
        assert f":param:btl_tcp_{line}\n" in listed.replace('"', "")


def test_a_user_may_name_networks_on_the_command_line(mpi):
    flags = ["--mca", "btl_tcp_latency", "10.8.2.0/24=3"]
    rank = mpi.ranks("btl_tcp_latency_ens1", hosts=[RIGHT], flags=flags)[RIGHT]
    assert values(rank) == {"btl_tcp_latency_ens1": "3"}


def test_status_tells_whether_a_pick_fits(mpi):
    write(
        mpi.ini, f"pick {INCLUDE} = {FAST}\neach env.GPU = 0 | 1\nbtl_tcp_latency = 10.8.2.0/24=3\n"
    )
    assert tool_on(mpi, LEFT, "status").stdout.endswith("\nok\n")
    with unplugged("left-red", "left-blue"):
        assert "eth1: it has no carrier" in tool_on(mpi, LEFT, "status", status=1).stdout


@pytest.mark.series(5)
def test_pmix_gets_its_picked_list_in_the_daemon_and_the_rank(mpi):
    write(mpi.ini, f"[{FAST}]\npick ptl_base_if_include = network=10.8.1.0/24\n")
    job = mpi.mpirun(mpi.program("pmix_values"), "ptl_base_if_include", hosts=HOSTS)
    assert [by_host(job)[host]["ptl_base_if_include"].value for host in HOSTS] == ["eth1", "ens2"]


def test_a_file_of_version_2_keeps_its_meaning(mpi):
    write(mpi.ini, "pick = 1\neach = a | b\nforce=2\nenv.TEXT = rdma=infiniband, nearest | x\n")
    shown = tool_on(mpi, LEFT, "show").stdout
    assert {line.split("#")[0].strip() for line in shown.splitlines()} >= {
        "pick = 1",
        "each = a | b",
        "force = 2",
    }
    rank = mpi.ranks("$TEXT", hosts=[LEFT])[LEFT]
    assert values(rank) == {"$TEXT": "rdma=infiniband, nearest | x"}


def places(job):
    """What `pairs` found in each rank, host by host."""
    return [line.split()[-1] for line in sorted(job.stdout.replace("\0", "").splitlines())]


def two_ranks_each(mpi, variable, *flags, under=()):
    hosts = [LEFT, LEFT, RIGHT, RIGHT]
    flags = ["--mca", INCLUDE, "10.8.1.0/24", *flags]
    return mpi.mpirun(*under, mpi.program("pairs"), variable, hosts=hosts, flags=flags)


FORCED = f"[{LEFT}]\nforce each env.GPU = 0,1 | 2,3 | 4,5\n"


@pytest.mark.parametrize("is_under_exec", [False, True], ids=["plug-in", "exec"])
def test_force_each_replaces_a_variable_that_was_set_for_all(mpi, is_under_exec):
    write(mpi.ini, f"{FORCED}[{HEAD}]\nforce env.GPU = head\n")
    under = with_tools(mpi, TOOL, "exec", "--") if is_under_exec else []
    job = two_ranks_each(mpi, "GPU", "-x", "GPU=all", under=under)
    assert places(job) == ["0,1", "2,3", "all", "all"]


def test_each_without_force_yields_to_the_variable(mpi):
    write(mpi.ini, "each env.GPU = 0 | 1\n")
    assert places(two_ranks_each(mpi, "GPU", "-x", "GPU=all")) == ["all"] * 4


def test_each_pick_deals_the_links_out_in_turn(mpi):
    write(mpi.ini, f"each pick env.NCCL_SOCKET_IFNAME = {FAST}\n")
    found = places(two_ranks_each(mpi, "NCCL_SOCKET_IFNAME"))
    assert found == ["=eth1", "=eth2", "=ens1", "=ens2"]


@pytest.mark.parametrize("before", [[], ["exec", "--"]], ids=["plug-in", "exec"])
def test_what_mpiruns_host_forces_does_not_reach_another(mpi, before):
    write(mpi.ini, f"[{LEFT}]\nforce env.GPU = left\n")
    mpirun = [mpi.command("mpirun"), "--bind-to", "none", "--host", ",".join(HOSTS), "-x", "GPU"]
    command = [*mpirun, "--mca", INCLUDE, "10.8.1.0/24", mpi.program("pairs"), "GPU"]
    job = mpi.on(
        LEFT, *with_tools(mpi, *([TOOL] if before else []), *before), *command, env={"GPU": "all"}
    )
    assert places(job) == ["left", "all"]


def test_a_spawned_rank_on_another_host_does_not_get_the_forced_value(mpi):
    write(mpi.ini, f"pick {INCLUDE} = {FAST}\n[{LEFT}]\nforce env.GPU = left\n")
    mpirun = [mpi.command("mpirun"), "--bind-to", "none", "--host", ",".join(HOSTS), "-np", 1]
    flags = ["-x", "GPU", "-x", f"CHILD_HOST={RIGHT}"]
    job = mpi.on(
        LEFT, *mpirun, *flags, mpi.program("probe"), "spawn", INCLUDE, "$GPU", env={"GPU": "all"}
    )
    child = values(by_host(job)[RIGHT])
    assert child[INCLUDE] == "ens1,ens2"
    # From 5.0 on, -x does not reach a spawned rank.
    assert child.get("$GPU", "all") == "all"


def test_force_each_and_pick_under_srun(mpi, slurm):
    write(mpi.ini, f"pick {INCLUDE} = network=10.0.1.0/24\n[{NODE2}]\nforce each env.GPU = a | b\n")
    command = [mpi.program("pairs"), "GPU", "send"]
    before = sent_bytes(NODE1)["ib0"]
    job = slurm.srun(mpi, *command, tasks_per_node=2, env={"GPU": "all"})
    assert places(job) == ["all", "all", "a", "b"]
    assert sent_bytes(NODE1)["ib0"] - before > 12 * MEGABYTE


def test_under_srun_one_host_with_nothing_to_pick_ends_the_job(mpi, slurm):
    write(mpi.ini, f"pick {INCLUDE} = ib*\n")
    job = slurm.srun(mpi, mpi.program("probe"), "plain", status="fails")
    assert f"{mpi.ini}:1" in job.stderr
    assert "myri0: its name does not match" in job.stderr


@pytest.mark.parametrize(
    "variable", ["PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "MV2_COMM_WORLD_LOCAL_RANK", "OTHER"]
)
def test_the_local_rank_of_other_launchers(home, variable):
    ini = write(home / "site.ini", "env.GPU = none\neach env.GPU = a | b | c\n")
    printed = run(TOOL, "exec", "--file", ini, "printenv", "GPU", env={variable: "4"}).stdout
    assert printed == ("none\n" if variable == "OTHER" else "b\n")


def test_force_each_under_exec_with_mpich(home):
    compile_with("mpicc.mpich", "pairs", home / "pairs")
    # The job's own links come from a pick too, since no one name fits both hosts.
    ini = write(home / "site.ini", f"pick env.UCX_NET_DEVICES = network=10.8.1.0/24\n{FORCED}")
    wrapper = [TOOL, "exec", "--file", ini, "--"]
    mpiexec = ["mpiexec.mpich", "-launcher", "rsh", "-launcher-exec", ON_HOST]
    mpiexec += ["-hosts", f"{LEFT}:2,{RIGHT}:2", "-n", 4]
    command = [*mpiexec, *wrapper, home / "pairs", "GPU"]
    job = run(ON_HOST, LEFT, "GPU=all UCX_TLS=tcp,self", shlex.join(map(str, command)))
    assert places(job) == ["0,1", "2,3", "all", "all"]


def test_exec_before_a_launcher_leaves_out_what_differs_by_rank_or_host(mpi):
    write(mpi.ini, f"pick env.NCCL_SOCKET_IFNAME = {FAST}\neach env.GPU = 0 | 1\nenv.ALL = 1\n")
    script = "sleep 0.2; echo ${NCCL_SOCKET_IFNAME-none} ${GPU-none} $ALL"
    mpirun = [mpi.command("mpirun"), "--host", LEFT, "sh", "-c", script]
    job = tool_on(mpi, LEFT, "exec", "--", *mpirun)
    assert job.stdout == "none none 1\n"
    assert "left out env.NCCL_SOCKET_IFNAME" in job.stderr
    assert "left out env.GPU" in job.stderr


def test_the_report_gives_the_picked_value_and_what_force_replaced(mpi):
    write(mpi.ini, f"pick {INCLUDE} = {FAST}\nforce env.GPU = mine\n")
    flags = ["--mca", "mca_base_ini_report", 1, "-x", "GPU=all"]
    report = mpi.mpirun(mpi.program("probe"), "plain", hosts=HOSTS, flags=flags).stderr
    assert f"{RIGHT}: {INCLUDE} = ens1,ens2 ({mpi.ini}:1)" in report
    assert f"{LEFT}: env.GPU = mine ({mpi.ini}:2) replaces 'all'" in report


SITE = f"""\
[{FAST}]
pick {INCLUDE} = {FAST}, !docker*
btl_tcp_bandwidth = 10.8.1.0/24=25Gbps
each env.GPU = 0 | 1
"""


def collected_facts(mpi, *flags):
    """What the real clush prints of the two hosts."""
    command = shlex.quote(shlex.join(map(str, with_tools(mpi, TOOL, "facts"))))
    clush = run("clush", "-R", "exec", "-w", ",".join(HOSTS), *flags, ON_HOST, "%h", command)
    return ["--interfaces", write(Path("facts"), clush.stdout)]


def away(mpi, *arguments, **options):
    """Runs the tool on the head node, which has none of the hosts' interfaces."""
    return tool_on(mpi, HEAD, *arguments, **options)


def lines_of(shown):
    return [" ".join(line.split("#")[0].split()) for line in shown.stdout.splitlines()]


@pytest.mark.one_install
class TestTheTools:
    def test_facts_is_one_line_of_json(self, mpi):
        with unplugged("right-red"):
            (line,) = tool_on(mpi, RIGHT, "facts").stdout.splitlines()
        facts = json.loads(line)
        assert (facts["host"], facts["machine"]) == (RIGHT, os.uname().machine)
        assert [(it["name"], it["state"], it["addresses"]) for it in facts["interfaces"][2:4]] == [
            ("ens1", "up", ["10.8.2.12/24"]),
            ("ens2", "no-carrier", ["10.8.1.12/24"]),
        ]

    @pytest.mark.parametrize("flags", [[], ["-b"], ["-N"]], ids=["labels", "blocks", "bare"])
    def test_show_from_afar_gives_what_each_host_gives_itself(self, mpi, flags):
        write(mpi.ini, SITE)
        facts, rank = collected_facts(mpi, *flags), "--given=local_rank=1"
        for host in HOSTS:
            there = lines_of(tool_on(mpi, host, "show", rank))
            assert lines_of(away(mpi, "show", rank, *facts, host)) == there
        assert {f"{INCLUDE} = ens1,ens2", "btl_tcp_bandwidth_ens2 = 25000", "env.GPU = 1"} <= {
            *there
        }

    def test_facts_behind_the_labels_of_srun(self, mpi, slurm):
        """srun cuts a long line into pieces, and labels each with a number."""
        paths = ", ".join(f"path=/nonexistent/{'long' * 50}{n}" for n in range(40))
        write(mpi.ini, f"[{paths}]\nenv.A = 1\n[*]\npick {INCLUDE} = network=10.0.1.0/24\n")
        job = slurm.srun(mpi, *with_tools(mpi, TOOL, "facts"), flags=["--label"])
        assert len(job.stdout.splitlines()) > 2
        facts = ["--interfaces", write(Path("facts"), job.stdout)]
        for host, name in {NODE1: "ib0", NODE2: "myri0"}.items():
            shown = away(mpi, "show", *facts, host)
            assert f"{INCLUDE} = {name}" in lines_of(shown)
            assert shown.stderr == ""

    def test_without_facts_a_pick_is_undecided(self, mpi):
        write(mpi.ini, f"pick {INCLUDE} = {FAST}\n")
        for hosts in ([RIGHT], ["--hosts", RIGHT]):
            shown = away(mpi, "show", *hosts)
            assert f"pick {INCLUDE} = {FAST}" in lines_of(shown)
            assert "undecided" in shown.stdout

    def test_trace_gives_a_reason_for_each_device(self, mpi):
        write(mpi.ini, SITE)
        with unplugged("right-red"):
            trace = tool_on(mpi, RIGHT, "show", "--trace").stdout
        assert "ens1: picked" in trace
        assert "ens2: it has no carrier" in trace
        assert "docker0: !docker* leaves it out" in trace
        assert "eno1: it has no address in the network" in trace

    def test_show_hosts_has_a_table_by_local_rank(self, mpi):
        write(mpi.ini, f"each pick env.NCCL_SOCKET_IFNAME = {FAST}\neach env.GPU = a | b\n")
        shown = away(mpi, "show", *collected_facts(mpi), "--hosts", ",".join(HOSTS))
        rows = [set(line.split()) for line in shown.stdout.splitlines()]
        for row in ("0 a =eth1", "1 b =eth2", "0 a =ens1", "1 b =ens2"):
            assert set(row.split()) in rows

    def test_diff_compares_the_lines_without_facts_and_the_devices_with_them(self, mpi, home):
        old = write(home / "old.ini", f"{INCLUDE} = eth1,eth2\n")
        new = write(home / "new.ini", f"pick {INCLUDE} = {FAST}\n")
        command = ["diff", old, new, "--hosts", ",".join(HOSTS)]
        assert f"+ pick {INCLUDE} = {FAST}" in lines_of(away(mpi, *command, status=1))
        changed = away(mpi, *command, *collected_facts(mpi), status=1)
        assert f"+ {INCLUDE} = ens1,ens2" in lines_of(changed)
        assert LEFT not in changed.stdout

    def test_the_linter_finds_the_host_on_which_nothing_fits(self, mpi, home):
        ini = write(home / "new.ini", f"pick {INCLUDE} = network=10.8.1.0/24\n")
        lint = with_tools(mpi, LINT, "--format=json", "--hosts", ",".join(HOSTS), ini)
        assert json.loads(run(*lint, *collected_facts(mpi)).stdout)["findings"] == []
        with unplugged("right-red"):
            found = json.loads(run(*lint, *collected_facts(mpi), status=1).stdout)["findings"]
        assert [(it["rule"], it["hosts"]) for it in found] == [("nothing-fits", RIGHT)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("nccl.conf", "# Rail {0}\nNCCL_IB_HCA==mlx5_{0}:1\nNCCL_DEBUG=WARN\n"),
        ("nccl.sh", "#!/bin/sh\nexport NCCL_IB_HCA='=mlx5_{0}:1'\nexport NCCL_DEBUG=\"WARN\"\n"),
    ],
    ids=["nccl.conf", "export"],
)
def test_import_takes_files_of_variables(home, name, text):
    for number in (1, 2):
        write(home / f"in/n{number}" / name, text.format(number))
    assert run(TOOL, "import", home / "in").stdout == (
        "env.NCCL_DEBUG = WARN\n\n"
        "[n1]\nenv.NCCL_IB_HCA = =mlx5_1:1\n\n"
        "[n2]\nenv.NCCL_IB_HCA = =mlx5_2:1\n"
    )
