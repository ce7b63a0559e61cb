"""`mca-params check` under real launchers, with faults planted in the hosts and their files."""

import json
import os
import re
import shlex
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import NODE1, NODE2, ON_HOST, SOURCE, TOOL, compile_with, run, write
from measure_hosts import Hosts, ip

# A job that runs never waits for its timeout. One that hangs costs all of it.
PATIENT = ["--timeout", 60]
IMPATIENT = ["--timeout", 5]

# The launcher keeps to eth0, so that a fault on eth1 harms only the job.
SOUND = "oob_tcp_if_include = eth0\nbtl_tcp_if_include = eth1\n"
UCX = """\
oob_tcp_if_include = eth0
pml = ucx
pml_ucx_tls = any
pml_ucx_devices = any
env.UCX_TLS = tcp,self
env.UCX_NET_DEVICES = eth1
"""
ONLY_THE_FILE = {"OMPI_MCA_pml": None, "OMPI_MCA_btl": None}


class Cluster(Hosts):
    """Hosts from n1 up, with eth0 on 10.1.0.0/24, eth1 on 10.2.0.0/24, and a sound file."""

    def __init__(self, mpi, count):
        super().__init__(f"n{number}" for number in range(1, count + 1))
        self.mpi = mpi
        self.environment = {}
        self.network("eth0", 1)
        self.network("eth1", 2)
        write(mpi.ini, SOUND)

    def firewall(self, one, other):
        for host, peer in (one, other), (other, one):
            self.block(host, "eth1", f"10.2.0.{peer[1:]}")

    def use_jumbo_frames(self):
        for host in self.names:
            self.set_mtu(host, "eth1", 9000)

    def move_behind_a_trunk(self, hosts, mtu):
        self.join_switches(2, "far", mtu)
        for host in hosts:
            self.move_cable(host, "eth1", "far")

    def at_login(self, host, script):
        """Runs the script before the host's daemon, as a .bashrc would. Its mounts are private."""
        agent = f"""#!/bin/sh
            while [ "${{1#-}}" != "$1" ]; do shift; done
            [ "$1" = {host} ] && shift && set -- {host} {shlex.quote(script + ";")} "$@"
            exec {shlex.quote(str(ON_HOST))} "$@"
        """
        path = write(Path("agent").resolve(), agent)
        path.chmod(0o755)
        name = "OMPI_MCA_plm_rsh_agent" if self.mpi.major == 4 else "PRTE_MCA_plm_ssh_agent"
        self.environment[name] = path

    def launch(self, *command, per_host=1, env=None, **options):
        slots = ",".join(f"{host}:{per_host}" for host in self.names)
        launcher = [self.mpi.command("mpirun"), "--bind-to", "none", "--host", slots]
        env = {**self.environment, **(env or {})}
        return self.mpi.on("n1", *launcher, "-N", per_host, *command, env=env, **options)

    def check(self, *flags, **options):
        return self.launch(TOOL, "check", *flags, **options)

    def passes(self, **options):
        return verdict(self.check("--format=json", *PATIENT, **options))

    def faults(self, timeout=IMPATIENT, **options):
        return verdict(self.check("--format=json", *timeout, status=1, **options))["faults"]


@pytest.fixture
def make(mpi):
    made = []

    def make_cluster(count):
        made.append(Cluster(mpi, count))
        return made[-1]

    yield make_cluster
    for cluster in made:
        cluster.close()


def verdict(result):
    report = json.loads(result.stdout)
    assert report["ok"] == (result.returncode == 0) == (not report["faults"]), report
    return report


def only(findings, kind, hosts):
    """The message of the one finding. A second would send its reader after a false cause."""
    assert [(it["kind"], it["hosts"]) for it in findings] == [(kind, hosts)], findings
    return findings[0]["message"]


def add_stuck_component(home):
    component = home / ".openmpi/components/mca_btl_stuck.so"
    component.parent.mkdir(parents=True)
    compile_with("cc", "stuck_component", component, "-shared", "-fPIC", f"-I{SOURCE}/src")


def release(mpi):
    """A rank knows only the numbers of a version such as 6.0.0rc2."""
    return re.search(r"v([\d.]+)", mpi.ompi_info("--version").stdout)[1]


def under_srun(mpi, slurm, *flags, **options):
    return slurm.srun(mpi, TOOL, "check", "--ompi-info", mpi.bin / "ompi_info", *flags, **options)


@pytest.mark.every_release
@pytest.mark.own_pmix
def test_healthy_hosts(mpi, make):
    assert make(4).check(*PATIENT).stdout.splitlines() == [
        f"Open MPI {release(mpi)} ran 4 ranks on n[1-4]",
        "transport: ob1 over TCP",
        "devices: eth1 on n[1-4]",
        "ok",
    ]


def test_the_devices_are_those_that_carried_the_bytes(mpi, make):
    cluster = make(3)
    cluster.network("eth2", 3, hosts=["n1", "n2"])
    write(mpi.ini, SOUND + "[n[1-2]]\nbtl_tcp_if_include = eth1,eth2\n")
    assert cluster.passes(per_host=2) == {
        "ok": True,
        "open_mpi": release(mpi),
        "ranks": 6,
        "hosts": "n[1-3]",
        "transport": "ob1 over TCP",
        "devices": [
            {"hosts": "n[1-2]", "names": ["eth1", "eth2"]},
            {"hosts": "n3", "names": ["eth1"]},
        ],
        "faults": [],
        "notes": [],
    }


def test_a_healthy_job_on_ucx(mpi, make):
    cluster = make(2)
    write(mpi.ini, UCX)
    report = cluster.passes(env=ONLY_THE_FILE)
    assert report["transport"] == "ucx over TCP"
    assert report["devices"] == [{"hosts": "n[1-2]", "names": ["eth1"]}]


@pytest.mark.parametrize("ranks", [1, 3])
def test_one_host_without_a_file(mpi, make, ranks):
    cluster = make(1)
    mpi.ini.unlink()
    report = cluster.passes(per_host=ranks, env={"OMPI_MCA_btl": None})
    assert (report["ranks"], report["hosts"]) == (ranks, "n1")
    assert report["transport"] == "ob1 within one host"


def test_healthy_hosts_under_srun(mpi, slurm):
    write(mpi.ini, "btl_tcp_if_include = 10.0.1.0/24\n")
    report = verdict(under_srun(mpi, slurm, "--format=json", *PATIENT, tasks_per_node=2))
    assert (report["open_mpi"], report["ranks"]) == (release(mpi), 4)
    assert report["devices"] == [
        {"hosts": NODE1, "names": ["ib0"]},
        {"hosts": NODE2, "names": ["myri0"]},
    ]


def test_no_carrier_on_an_included_link(mpi, make):
    cluster = make(3)
    cluster.pull_cable("n2", "eth1")
    message = only(cluster.faults(), "dead-device", "n2")
    assert re.search("eth1.* no carrier", message)
    assert message.startswith(f"{mpi.ini}:2: ")


def test_no_carrier_on_a_link_that_pick_goes_round(mpi, make):
    cluster = make(2)
    cluster.network("eth2", 3)
    write(mpi.ini, "oob_tcp_if_include = eth0\npick btl_tcp_if_include = eth1, eth2\n")
    cluster.pull_cable("n2", "eth2")
    message = only(cluster.faults(PATIENT), "dead-device", "n2")
    assert message.startswith(f"{mpi.ini}:2: pick passes over eth2")


def test_no_carrier_on_a_link_that_jobs_do_not_use(make):
    cluster = make(2)
    cluster.network("eth2", 3)
    cluster.pull_cable("n2", "eth2")
    assert cluster.passes()["notes"] == []


@pytest.mark.own_pmix
def test_a_firewall_between_one_pair(make):
    cluster = make(5)
    cluster.firewall("n2", "n4")
    (line,) = cluster.check(*IMPATIENT, status=1).stdout.splitlines()
    assert line.startswith("fault: n[2,4]: ")
    assert "10.2.0.0/24" in line


@contextmanager
def firewall_between_the_nodes():
    Hosts.block(NODE1, "ib0", "10.0.1.3")
    try:
        yield
    finally:
        ip("neighbour delete 10.0.1.3 dev ib0", host=NODE1)


def test_a_fault_under_srun(mpi, slurm):
    write(mpi.ini, "btl_tcp_if_include = 10.0.1.0/24\n")
    with firewall_between_the_nodes():
        result = under_srun(mpi, slurm, "--format=json", *IMPATIENT, status=1)
    message = only(verdict(result)["faults"], "unreachable", "compute_nodes[0107,0203]")
    assert "10.0.1.0/24" in message


def test_a_host_whose_mtu_its_switch_port_does_not_pass(make):
    cluster = make(3)
    cluster.use_jumbo_frames()
    ip(f"link set {cluster.ports['n2', 'eth1']} mtu 1500")
    message = only(cluster.faults(), "mtu", "n2")
    assert "9000" in message


def test_a_small_mtu_between_two_switches(make):
    cluster = make(4)
    cluster.use_jumbo_frames()
    cluster.move_behind_a_trunk(["n3", "n4"], mtu=1500)
    message = only(cluster.faults(), "mtu", "n[1-4]")
    assert "n[1-2]" in message
    assert "n[3-4]" in message


def test_an_mtu_that_tcp_copes_with_is_a_note(make):
    cluster = make(3)
    cluster.use_jumbo_frames()
    ip("link set eth1 mtu 1500", host="n3")
    message = only(cluster.passes()["notes"], "mtu", "n3")
    assert "1500" in message
    assert "9000" in message


def test_lists_in_an_order_that_hangs_only_open_mpi_4(mpi, make):
    cluster = make(2)
    cluster.network("eth2", 3)
    lists = "[n1]\nbtl_tcp_if_include = eth1,eth2\n[n2]\nbtl_tcp_if_include = eth2,eth1\n"
    write(mpi.ini, "oob_tcp_if_include = eth0\n" + lists)
    if mpi.major > 4:
        assert cluster.passes()["notes"] == []
        return
    message = only(cluster.faults(), "interface-order", "n[1-2]")
    assert f"{mpi.ini}:3" in message
    assert f"{mpi.ini}:5" in message


def test_cables_in_each_others_switches(mpi, make):
    cluster = make(3)
    cluster.network("eth2", 3)
    write(mpi.ini, SOUND.replace("eth1", "eth1,eth2"))
    for interface, switch in ("eth1", 3), ("eth2", 2):
        ip(f"link set {cluster.ports['n3', interface]} master {cluster.switch(switch)}")
    # Otherwise Linux answers for an address on any card.
    for host in cluster.names:
        run(ON_HOST, host, "echo 1 > /proc/sys/net/ipv4/conf/all/arp_ignore")
    faults = cluster.faults()
    assert {it["kind"] for it in faults} <= {"unreachable", "crossed-rails"}, faults
    assert all(it["hosts"] == "n3" or re.search(r"\bn3\b", it["message"]) for it in faults), faults


def test_ucx_segment_sizes_that_differ(mpi, make):
    """The job gets wrong data, or the host with the smaller segments crashes."""
    cluster = make(2)
    sizes = "[n2]\nenv.UCX_TCP_TX_SEG_SIZE = 256k\nenv.UCX_TCP_RX_SEG_SIZE = 256k\n"
    write(mpi.ini, UCX + sizes)
    faults = cluster.faults(env=ONLY_THE_FILE)
    blamed = [it["message"] for it in faults if it["kind"] in ("wrong-data", "hosts-disagree")]
    assert any(re.search(rf"SEG_SIZE.*{mpi.ini}:[89]\b", it) for it in blamed), faults


def test_a_job_meant_for_rdma_that_runs_over_tcp(mpi, make):
    cluster = make(2)
    write(mpi.ini, UCX.replace("= eth1", "= mlx5_0:1,eth1"))
    faults = cluster.faults(PATIENT, env=ONLY_THE_FILE)
    message = only(
        [it for it in faults if it["kind"] == "runs-over-tcp"], "runs-over-tcp", "n[1-2]"
    )
    assert "mlx5_0" in message
    assert f"({mpi.ini}:6) is meant for RDMA" in message
    assert f"({mpi.ini}:5) leaves it no RDMA" in message


def test_one_host_with_an_older_file(mpi, make, home):
    cluster = make(3)
    older = write(home / "older.ini", SOUND)
    write(mpi.ini, SOUND + "btl_tcp_sndbuf = 262144\n")
    cluster.at_login("n3", f"mount --bind {shlex.quote(str(older))} {mpi.ini}")
    assert mpi.ini.name in only(cluster.faults(PATIENT), "different-files", "n3")


def test_one_host_without_the_plugin(mpi, make, home):
    cluster = make(3)
    # The job runs all the same, so only a look at the rank can tell.
    mpi.add_to_conf("btl_tcp_if_include = eth1\n")
    bare = home / "bare"
    run("cp", "-a", mpi.pkglibdir, bare)
    for plugin in bare.glob("mca_*_ini.so"):
        plugin.unlink()
    cluster.at_login("n3", f"mount --bind {shlex.quote(str(bare))} {mpi.pkglibdir}")
    only(cluster.faults(PATIENT), "missing-plugin", "n3")


def test_a_harmless_variable_that_overrides_a_line_is_a_note(mpi, make):
    cluster = make(3)
    write(mpi.ini, SOUND + "btl_tcp_sndbuf = 262144\n")
    cluster.at_login("n3", "export OMPI_MCA_btl_tcp_sndbuf=131072")
    message = only(cluster.passes()["notes"], "override", "n3")
    assert "OMPI_MCA_btl_tcp_sndbuf" in message
    assert f"{mpi.ini}:3" in message


def test_a_variable_that_overrides_a_line_and_stops_the_job(mpi, make):
    cluster = make(3)
    cluster.plug("n3", "docker0", "172.17.0.1/16")
    cluster.at_login("n3", "export OMPI_MCA_btl_tcp_if_include=docker0")
    faults = cluster.faults()
    message = only([it for it in faults if it["kind"] == "override"], "override", "n3")
    assert "OMPI_MCA_btl_tcp_if_include" in message
    assert f"{mpi.ini}:2" in message


def test_a_link_at_a_fifth_of_its_bandwidth(mpi, make):
    """The figures are so low that a busy machine can fill the sound links."""
    cluster = make(3)
    write(mpi.ini, SOUND + "btl_tcp_bandwidth = eth1=100\n")
    cluster.shape("n3", "eth1", 100)
    assert cluster.passes()["notes"] == []

    cluster.shape("n3", "eth1", 20)
    message = only(cluster.faults(PATIENT), "slow-link", "n3")
    found, given = sorted(map(int, re.findall(r"(\d+) Mbps", message)))
    assert 0 < found < 35
    assert given == 100
    assert "eth1" in message
    assert message.endswith(f"({mpi.ini}:3)")


@pytest.mark.parametrize(("how", "host"), [("hangs", "n1"), ("hangs", "n3"), ("aborts", "n3")])
def test_an_mpi_init_that_is_stuck_on_one_host(mpi, make, home, how, host):
    cluster = make(3)
    add_stuck_component(home)
    write(mpi.ini, f"{SOUND}[{host}]\nenv.STUCK = {how}\n")
    faults = cluster.faults(env={"OMPI_MCA_btl": "tcp,self,stuck"})
    assert "MPI_Init" in only(faults, "job-fails", host)


@pytest.mark.series(4)
def test_a_progress_thread_that_is_late_in_mpi_finalize_is_no_fault(make):
    library, mark = Path("late_events.so").resolve(), Path("was-late").resolve()
    compile_with("cc", "late_events", library, "-shared", "-fPIC")
    late = ["env", f"LD_PRELOAD={library}", f"LATE_EVENTS_MARK={mark}"]
    assert verdict(make(2).launch(*late, TOOL, "check", "--format=json", *PATIENT))["ok"]
    assert mark.exists()


def test_an_mpi_init_that_gives_up_on_one_host(mpi, make):
    cluster = make(3)
    write(mpi.ini, f"{SOUND}pml = ob1\n[n2]\npml = absent\n")
    faults = cluster.faults(env={"OMPI_MCA_pml": None})
    message = only([it for it in faults if it["kind"] == "job-fails"], "job-fails", "n2")
    assert "in MPI_Init: A requested component was not found" in message


def test_a_bad_line_for_one_host(mpi, slurm):
    """Under srun, since the daemon of an mpirun 5.0 would stop at it before any rank starts."""
    write(mpi.ini, f"[{NODE2}]\nwords\n")
    result = under_srun(mpi, slurm, "--format=json", *IMPATIENT, status=1)
    assert f"{mpi.ini}:2" in only(verdict(result)["faults"], "bad-file", NODE2)


def test_a_bad_line_for_one_host_under_mpirun(mpi, make):
    cluster = make(3)
    write(mpi.ini, SOUND + "[n2]\nwords\n")
    result = cluster.check(*IMPATIENT, status="fails")
    assert f"{mpi.ini}:4" in result.stdout + result.stderr
    assert "ok" not in result.stdout.splitlines()


@pytest.mark.parametrize(
    "words", [[], ["n1"], ["--timeout", "0"], ["--timeout", "soon"], ["--format", "xml"]], ids=str
)
def test_misuse(words):
    result = run(TOOL, "check", *words, status=2)
    assert result.stdout == ""
    assert ("mpirun -N 1 mca-params check" in result.stderr) == (not words)


@pytest.mark.own_pmix
def test_status_names_each_unplugged_link_of_a_network(mpi, make):
    cluster = make(2)
    cluster.network("eth2", 3)
    write(mpi.ini, "btl_tcp_if_include = 10.0.0.0/8\n")
    cluster.pull_cable("n2", "eth1")
    cluster.pull_cable("n2", "eth2")
    env = {"PATH": f"{mpi.bin}:{os.environ['PATH']}"}
    printed = mpi.on("n2", TOOL, "status", env=env, status=1).stdout
    assert re.findall(r"includes (\w+), which has no carrier", printed) == ["eth1", "eth2"]


@pytest.mark.own_pmix
def test_status_calls_an_included_link_without_a_carrier_a_problem(mpi, make):
    def problems(host, status):
        env = {"PATH": f"{mpi.bin}:{os.environ['PATH']}"}
        result = mpi.on(host, TOOL, "status", "--format=json", env=env, status=status)
        return json.loads(result.stdout)["problems"]

    cluster = make(2)
    cluster.network("eth2", 3)
    cluster.pull_cable("n1", "eth2")
    cluster.pull_cable("n2", "eth1")
    assert problems("n1", 0) == []
    (problem,) = problems("n2", 1)
    assert problem["kind"] == "dead-device"
    assert re.search("eth1.* no carrier", problem["message"])
    assert f"{mpi.ini}:2" in problem["message"]


def test_the_report_lists_variables_from_elsewhere(mpi, make):
    cluster = make(2)
    write(mpi.ini, SOUND + "env.UCX_LOG_LEVEL = error\nmca_base_ini_report = true\n")
    stale = ["FI_PROVIDER=tcp", "NCCL_DEBUG=WARN", "OMPI_MCA_btl_tcp_links=1", "UCX_TLS=tcp,self"]
    cluster.at_login("n2", f"export EDITOR=ed {' '.join(stale)}")
    said = cluster.launch(mpi.program("probe"), "plain").stderr

    def from_elsewhere(host):
        return set(re.findall(f"^{host}: (.*) comes from the environment$", said, re.MULTILINE))

    # What the launcher sets for its own ends is left out. These are the tests' own.
    usual = {f"{name}={value}" for name, value in mpi.launch_environment().items()}
    usual |= {f"{name}={value}" for name, value in cluster.environment.items()}
    assert from_elsewhere("n1") - usual == set()
    assert from_elsewhere("n2") - usual == set(stale)


@pytest.mark.parametrize("line", ["pml = absent", "env.STUCK = hangs"])
def test_an_mpi_init_that_fails_on_one_host_under_srun(mpi, slurm, home, line):
    add_stuck_component(home)
    write(mpi.ini, f"pml = ob1\n[{NODE2}]\n{line}\n")
    env = {"OMPI_MCA_pml": None, "OMPI_MCA_btl": "tcp,self,stuck"}
    result = under_srun(mpi, slurm, "--format=json", *IMPATIENT, env=env, status=1)
    failures = [it for it in verdict(result)["faults"] if it["kind"] == "job-fails"]
    assert "MPI_Init" in only(failures, "job-fails", NODE2)


@pytest.mark.one_install
def test_progress_shows_on_a_terminal_and_is_wiped(mpi, make):
    make(2)
    job = [mpi.command("mpirun"), "--host", "n1,n2", "--bind-to", "none", TOOL, "check", *PATIENT]
    shown = mpi.on("n1", "script", "-qec", shlex.join(map(str, job)), "/dev/null").stdout
    progress, _, report = shown.rpartition("\x1b[K")
    assert "rank 0 has been in" in progress
    assert report.split()[-1] == "ok"
