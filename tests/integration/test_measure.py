"""`mca-params measure` under real launchers. Exact figures are the benchmark's business: here links
are slow and margins wide, so that a busy machine changes nothing."""

import os
import re
import shlex
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import (
    NODE1,
    NODE2,
    ON_HOST,
    SOURCE,
    TOOL,
    by_host,
    run,
    sent_bytes,
    values,
    wait_for,
    write,
)
from measure_hosts import (
    Hosts,
    assert_failed_whole,
    assert_job_runs,
    assert_lints_clean,
    ip,
    left_out,
    said,
    settings,
)

# What does not depend on the launcher runs under one of them.
on_4 = pytest.mark.series(4)
on_5 = pytest.mark.series(5)


@pytest.fixture
def make(mpi):
    made = []

    def make_hosts(*names):
        made.append(Hosts(names))
        return made[-1]

    yield make_hosts
    for hosts in made:
        hosts.close()


def included(mpi, result, hosts):
    """Also lints the file, which must be clean."""
    assert_lints_clean(mpi, result, hosts)
    return [settings(result, host)["btl_tcp_if_include"] for host in hosts]


def assert_rate(result, host, interface, mbps):
    found = settings(result, host)
    assert 0.5 * mbps < int(found[f"btl_tcp_bandwidth_{interface}"]) < 1.3 * mbps, result.stdout
    assert int(found[f"btl_tcp_latency_{interface}"]) > 0


def share_of_eth0(mpi, hosts, ini):
    """How a job splits its large messages between eth0 and eth1."""
    mpi.ini.write_text(ini)
    before = sent_bytes(hosts.names[0])
    hosts.mpirun(mpi, mpi.program("all_pairs"))
    after = sent_bytes(hosts.names[0])
    eth0, eth1 = (after[name] - before[name] for name in ["eth0", "eth1"])
    return eth0 / (eth0 + eth1)


class Run:
    """A run in the background, in which the process of a `held` host starts only when released."""

    def __init__(self, launch, held=None):
        script = f"""
            cd {shlex.quote(os.getcwd())}
            until [ $(uname -n) != '{held}' ] || [ -e released ]; do sleep 0.05; done
            echo $$ > $(uname -n).new && mv $(uname -n).new $(uname -n).pid
            exec {shlex.quote(str(TOOL))} measure
        """
        # A shell reads its script as it goes, so each run has its own.
        path = write(Path(f"start{id(self)}").resolve(), script)
        self.result = ThreadPoolExecutor().submit(launch, "sh", path, status=None).result

    @staticmethod
    def release():
        Path("released").touch()

    @staticmethod
    def pid(host):
        wait_for(Path(f"{host}.pid").exists)
        return int(Path(f"{host}.pid").read_text())

    def ports(self, host):
        table = run(ON_HOST, host, "ss -Hltnp").stdout
        return dict(re.findall(rf"(\S+):(\d+) .*pid={self.pid(host)},", table))

    def wait_for_traffic(self, host, interface):
        table = Path(f"/proc/{self.pid(host)}/net/dev")

        def received():
            return int(re.search(rf"{interface}: *(\d+)", table.read_text())[1])

        before = received()
        wait_for(lambda: received() > before + 300_000)


def start(mpi, hosts, held=None):
    return Run(lambda *command, **options: hosts.mpirun(mpi, *command, **options), held)


@pytest.mark.every_release
def test_two_hosts_with_the_same_docker_address(mpi, make):
    hosts = make("n1", "n2")
    hosts.network("eth0", 1, mbps=40)
    hosts.network("eth1", 2, mbps=160)
    for host in hosts.names:
        hosts.plug(host, "docker0", "172.17.0.1/16")
    result = hosts.mpirun(mpi, TOOL, "measure")

    assert included(mpi, result, hosts.names) == ["eth0,eth1"] * 2
    for host in hosts.names:
        assert_rate(result, host, "eth0", 40)
        assert_rate(result, host, "eth1", 160)
    assert "same address" in left_out(result)["docker0 on n[1-2]"]
    assert said(result).count("measuring eth1 (10.2.0.0/24) on 2 hosts") == 1

    assert 0.1 < share_of_eth0(mpi, hosts, result.stdout) < 0.4
    key = "btl_tcp_bandwidth_eth1"
    ranks = by_host(hosts.mpirun(mpi, mpi.program("probe"), "plain", key))
    assert values(ranks["n2"])[key] == settings(result, "n2")[key]


def test_unequal_latencies_idle_a_link_without_the_line_that_measure_adds(mpi, make):
    hosts = make("n1", "n2")
    hosts.network("eth0", 1)
    hosts.network("eth1", 2)
    ini = "btl_tcp_bandwidth = eth0=500, eth1=500\nbtl_tcp_latency = eth0=200, eth1=20\n"
    assert share_of_eth0(mpi, hosts, ini) < 0.1
    assert share_of_eth0(mpi, hosts, ini + "pml_ob1_use_all_rdma = true\n") > 0.3


def test_three_hosts_with_a_black_hole_and_a_slow_link(mpi, make):
    hosts = make("n1", "n2", "n3")
    hosts.network("eth0", 1, mbps=160)
    hosts.shape("n2", "eth0", 30)
    for number, host in enumerate(hosts.names, 1):
        hosts.plug(host, "docker0", f"172.17.0.{number}/16")
    result = hosts.mpirun(mpi, TOOL, "measure")

    assert included(mpi, result, hosts.names) == ["eth0"] * 3
    for host, mbps in zip(hosts.names, [160, 30, 160]):
        assert_rate(result, host, "eth0", mbps)
    assert left_out(result) == {"docker0 on n[1-3]": "no other host answers on it"}
    assert re.search(r"eth0 \S+ is slow on n2: it sends \d\d Mbps, where \d+ is", result.stderr)
    assert_job_runs(mpi, hosts, result)


@on_5
def test_sixteen_hosts_with_a_dead_link(mpi, make):
    hosts = make(*(f"n{number:02}" for number in range(1, 17)))
    hosts.network("eth0", 1, mbps=30)
    hosts.network("ib0", 2, mbps=80)
    hosts.cut("n07", "ib0")
    result = hosts.mpirun(mpi, TOOL, "measure")

    assert included(mpi, result, hosts.names) == ["eth0,ib0"] * 6 + ["eth0"] + ["eth0,ib0"] * 9
    for host in hosts.names:
        assert_rate(result, host, "eth0", 30)
        if host != "n07":
            assert_rate(result, host, "ib0", 80)
    assert left_out(result) == {"ib0 on n07": "no other host answers on it"}


@on_4
def test_srun_with_two_processes_on_each_host_and_unlike_names(mpi, slurm):
    result = slurm.srun(mpi, TOOL, "measure", tasks_per_node=2)
    assert included(mpi, result, [NODE1, NODE2]) == ["eth0,ib0", "eth0,myri0"]
    assert result.stdout.count("# From mca-params measure") == 1
    assert said(result).count("looking for networks among 2 hosts") == 1


@on_4
def test_a_broken_live_file_does_not_matter(mpi, slurm):
    mpi.ini.write_text("[broken\n")
    result = slurm.srun(mpi, TOOL, "measure")
    mpi.ini.unlink()
    assert included(mpi, result, [NODE1, NODE2]) == ["eth0,ib0", "eth0,myri0"]


def test_untidy_interfaces(mpi, make):
    hosts = make("a", "b")
    hosts.network("eth0", 1)
    for number, name in enumerate(["eth2", "eth3", "x,y=1]", "10g"], 2):
        hosts.network(name, number)
    for number, host in enumerate(hosts.names, 11):
        hosts.plug(host, "eth1", f"10.1.0.{number}/24", switch=1)
        hosts.plug(host, "spare", None)
    ip("link set eth2 down", host="a")
    hosts.pull_cable("b", "eth3")
    result = hosts.mpirun(mpi, TOOL, "measure")

    assert included(mpi, result, hosts.names) == ["eth0"] * 2
    reasons = left_out(result)
    assert "need a letter first" in reasons.pop("x,y=1], 10g on a,b")
    assert reasons == {
        "eth1 on a,b": "its traffic leaves through another interface on the same subnet",
        "eth2 on a": "down",
        "eth2 on b": "it reaches no other host",
        "eth3 on b": "no carrier",
        "eth3 on a": "it reaches no other host",
        "spare on a,b": "no IPv4 address",
    }
    assert "x,y" not in result.stdout
    assert_job_runs(mpi, hosts, result)


@on_4
def test_an_interface_with_several_addresses_is_left_out(mpi, make):
    hosts = make("a", "b")
    for number in range(4):
        hosts.network(f"eth{number}", number + 1)
    ip("address add 10.1.0.101/24 dev eth0", host="a")
    ip("address add 10.2.0.102/32 dev eth1 label eth1:vip", host="b")
    ip("address add 192.168.5.1/24 dev eth2 label eth2:ipmi", host="b")
    result = hosts.mpirun(mpi, TOOL, "measure")
    assert included(mpi, result, hosts.names) == ["eth3"] * 2
    reasons = left_out(result)
    assert "several addresses" in reasons["eth0 on a"]
    assert "several addresses" in reasons["eth1, eth2 on b"]
    assert "on its network are left out" in reasons["eth0 on b"]
    assert_job_runs(mpi, hosts, result)


@on_5
def test_the_only_network_stays_though_it_has_several_addresses(mpi, make):
    hosts = make("a", "b")
    hosts.network("eth0", 1)
    ip("address add 10.1.0.101/24 dev eth0", host="a")
    result = hosts.mpirun(mpi, TOOL, "measure")
    assert included(mpi, result, hosts.names) == ["eth0"] * 2
    assert re.search("kept eth0 .* on a, .* Open MPI 4.1 can hang", result.stderr)
    assert_job_runs(mpi, hosts, result)


@on_5
def test_two_interfaces_on_one_subnet_count_when_each_has_its_own_routes(mpi, make):
    hosts = make("a", "b")
    hosts.network("eth0", 1, mbps=40)
    for number, host in enumerate(hosts.names, 11):
        hosts.plug(host, "eth1", f"10.1.0.{number}/24", switch="second", mbps=160)
        rule = f"rule add from 10.1.0.{number} table 7"
        ip(rule, "route add 10.1.0.0/24 dev eth1 table 7", host=host)
        run(ON_HOST, host, "echo 1 > /proc/sys/net/ipv4/conf/all/arp_ignore")
    result = hosts.mpirun(mpi, TOOL, "measure")
    assert included(mpi, result, hosts.names) == ["eth0,eth1"] * 2
    assert_rate(result, "a", "eth0", 40)
    assert_rate(result, "a", "eth1", 160)


def test_networks_that_only_some_hosts_have(mpi, make):
    hosts = make("a", "b", "c", "d")
    # Made first, so that the kernel lists it before the network that all hosts have.
    hosts.network("ib0", 2, hosts=["a", "b"])
    hosts.network("myri0", 3, hosts=["c", "d"])
    hosts.network("eth0", 1)
    result = hosts.mpirun(mpi, TOOL, "measure")
    assert included(mpi, result, hosts.names) == ["eth0,ib0", "eth0,ib0", "eth0", "eth0"]
    assert "measure each alone" in left_out(result)["myri0 on c,d"]
    assert_job_runs(mpi, hosts, result)


@on_4
def test_hosts_that_list_their_interfaces_in_different_orders(mpi, make):
    hosts = make("a", "b")
    hosts.network("eth0", 1, hosts=["a"])
    hosts.network("eth1", 2)
    hosts.network("eth2", 3)
    hosts.network("eth0", 1, hosts=["b"])
    result = hosts.mpirun(mpi, TOOL, "measure")
    assert included(mpi, result, hosts.names) == ["eth0,eth1,eth2", "eth1,eth2,eth0"]
    assert_job_runs(mpi, hosts, result)


@on_4
def test_racks_that_a_router_joins(mpi, make):
    hosts = make("a", "b", "c", "router")
    hosts.network("eth0", 1, hosts=["a", "b", "router"])
    hosts.network("eth1", 2, hosts=["c", "router"])
    run(ON_HOST, "router", "echo 1 > /proc/sys/net/ipv4/ip_forward")
    for number, (host, rack) in enumerate([("a", 1), ("b", 1), ("c", 2)], 17):
        ip(*(f"route add {to} via 10.{rack}.0.4" for to in ["10.0/14", "172.16/14"]), host=host)
        hosts.plug(host, "docker0", f"172.{number}.0.1/16")
    trace = ["strace", "-ff", "--seccomp-bpf", "-e", "connect", "-o", Path("trace").resolve()]
    result = hosts.mpirun(mpi, *trace, TOOL, "measure", hosts=["a", "b", "c"])

    assert included(mpi, result, ["a", "b", "c"]) == ["eth0", "eth0", "eth1"]
    assert left_out(result) == {"docker0 on a,b,c": "it reaches no other host"}
    traces = "".join(path.read_text() for path in Path().glob("trace.*"))
    called = set(re.findall(r'inet_addr\("(.*?)"', traces)) - {"127.0.0.1"}
    live = {"10.1.0.1", "10.1.0.2", "10.2.0.3"}
    assert live <= called <= live | {"172.17.0.1", "172.18.0.1", "172.19.0.1"}


STRANGER = """
import socket, sys
address = sys.argv[1], int(sys.argv[2])
silent = [socket.create_connection(address) for _ in range(300)]
silent[-1].send(b"half")

def hears_nothing(caller):
    try:
        return caller.recv(1) == b""
    except ConnectionResetError:
        return True

for words in [b"GET / HTTP/1.0\\r\\n\\r\\n", bytes(17), bytes(16) + b"\\3"]:
    caller = socket.create_connection(address)
    caller.send(words)
    assert hears_nothing(caller)
open("released", "w")
assert hears_nothing(silent[-1])
"""
IMPOSTOR = """
import socket, sys
server = socket.create_server(("", int(sys.argv[1])))
open("released", "w")
caller = server.accept()[0]
caller.send(caller.recv(100))
"""


def python_on(host, program, *arguments):
    words = [sys.executable, "-c", program, *arguments]
    return run("ip", "netns", "exec", host, *words)


@on_5
def test_a_stranger_that_calls_gets_nothing_and_harms_nothing(mpi, make):
    hosts = make("a", "b")
    hosts.network("eth0", 1, mbps=40)
    running = start(mpi, hosts, held="a")
    ports = wait_for(lambda: running.ports("b"))
    assert list(ports) == ["10.1.0.2"]
    python_on("a", STRANGER, *ports.popitem())
    assert_rate(running.result(), "b", "eth0", 40)
    assert run(ON_HOST, "b", "ss -Hltn").stdout == ""


@on_4
def test_a_stranger_that_answers_is_not_taken_for_the_peer(mpi, make):
    hosts = make("a", "b", "outsider")
    hosts.network("eth0", 1)
    hosts.network("eth1", 2, hosts=["a"])
    hosts.plug("b", "eth1", "10.2.0.2/24")
    hosts.plug("outsider", "eth1", "10.2.0.2/24", switch=2)
    running = Run(lambda *words, **options: hosts.mpirun(mpi, *words, hosts="ab", **options), "a")
    python_on("outsider", IMPOSTOR, wait_for(lambda: running.ports("b").get("10.2.0.2")))
    result = running.result()
    assert included(mpi, result, ["a", "b"]) == ["eth0"] * 2
    assert "outside this job answers" in left_out(result)["eth1 on a"]


def test_a_peer_that_dies(mpi, make):
    hosts = make("a", "b")
    hosts.network("eth0", 1, mbps=10)
    running = start(mpi, hosts)
    running.wait_for_traffic("b", "eth0")
    os.kill(running.pid("b"), signal.SIGKILL)
    assert_failed_whole(running.result())


def stop(running, victim):
    running.wait_for_traffic(victim, "eth0")
    os.kill(running.pid(victim), signal.SIGSTOP)
    return running


def start_and_stop(mpi, make, victim):
    hosts = make("a", "b", "c")
    hosts.network("eth0", 1, mbps=10)
    return stop(start(mpi, hosts), victim)


def assert_named(result, victim):
    assert_failed_whole(result)
    assert f"not every process reported within 12 s; no answer from {victim}" in said(result)


@on_4
def test_a_peer_that_stops_is_named_under_mpirun_and_srun(mpi, make, slurm):
    """Both runs only wait, so they share the time. If rank 0 is the one, another must speak."""
    under_mpirun = start_and_stop(mpi, make, "a")
    under_srun = stop(Run(lambda *words, **options: slurm.srun(mpi, *words, **options)), NODE2)
    assert_named(under_mpirun.result(), "a")
    assert_failed_whole(under_srun.result())
    assert said(under_srun.result())[-1].endswith(f"no answer from {NODE2}")


@on_5
def test_a_peer_that_stops_is_named_and_a_link_that_dies_is_left_out(mpi, make):
    """Both runs only wait, so they share the time."""
    with_lost_peer = start_and_stop(mpi, make, "c")
    hosts = make("d", "e")
    hosts.network("eth0", 1)
    hosts.network("eth1", 2, mbps=10)
    running = start(mpi, hosts)
    running.wait_for_traffic("e", "eth1")
    hosts.cut("e", "eth1")
    result = running.result()
    assert_named(with_lost_peer.result(), "c")
    assert included(mpi, result, hosts.names) == ["eth0"] * 2
    assert "did the link die" in left_out(result)["eth1 on d,e"]


@on_4
def test_hosts_with_no_usable_network_get_no_file(mpi, make):
    hosts = make("a", "b")
    hosts.network("10g", 1)
    result = hosts.mpirun(mpi, TOOL, "measure", status=2)
    assert_failed_whole(result)
    assert list(left_out(result)) == ["10g on a,b"]
    assert said(result)[-1] == "no network joins all hosts; cut off: a,b"


def test_one_host_is_refused_once(mpi):
    result = mpi.mpirun(TOOL, "measure", hosts=[NODE1, NODE1], status=2)
    assert said(result) == [f"measure needs at least two hosts, and runs only on {NODE1}"]
    assert_failed_whole(result)


def test_without_a_launcher():
    result = run(TOOL, "measure", status=2)
    assert "mpirun -N 1 mca-params measure" in result.stderr
    assert result.stdout == ""
    assert "no operands" in run(TOOL, "measure", "n1", status=2).stderr


def test_only_measure_needs_libpmix():
    listed = re.findall(r"libpmix\.so\.2 .*=> (.*)", run("ldconfig", "-p").stdout)
    hide = "".join(f"mount --bind /dev/null {shlex.quote(path)}; " for path in listed)
    without = ["unshare", "--mount", "sh", "-ec", hide + 'exec "$@"', "sh", TOOL]
    ini = write(Path("a.ini"), "pml = ob1\n")
    assert "ob1" in run(*without, "show", "--file", ini).stdout
    result = run(*without, "measure", env={"PMIX_NAMESPACE": "job"}, status=2)
    assert "cannot load the PMIx library" in result.stderr


def test_a_build_without_pmix_says_so():
    run(
        "meson",
        "setup",
        "bare",
        SOURCE,
        "-Dmeasure=disabled",
        "-Dtests=disabled",
        "-Dbuildtype=plain",
    )
    run("ninja", "-C", "bare", "tools/mca-params/mca-params", timeout=900)
    assert (
        "-Dmeasure=enabled" in run("bare/tools/mca-params/mca-params", "measure", status=2).stderr
    )
