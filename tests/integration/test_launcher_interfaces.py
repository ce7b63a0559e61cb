"""Three hosts on which a launcher that knows only one list of interfaces cannot start a job."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import ON_HOST, run, sent_bytes, settle_links, unhurried, write
from linting import lint, live
from slurm import Slurm

pytestmark = [pytest.mark.series(5), pytest.mark.every_release]

# Each host's working interface has the name of another's dead one.
LINKS = {"head": ("eth0", "eth1"), "a1": ("eth1", "eth2"), "b1": ("eth2", "eth0")}
HOSTS = list(LINKS)
GOOD_NETWORK, DEAD_NETWORK = "10.1.0.0/24", "172.17.0.0/16"
SYN_BYTES = 74


def add_host(host, number, good, dead):
    outside = [
        f"netns add {host}",
        # The peer is on no bridge and ARP is off, so the link swallows what it is given.
        f"link add dead{number} type veth peer name {dead} netns {host}",
        f"link set dead{number} up",
        f"link add good{number} type veth peer name {good} netns {host}",
        f"link set good{number} master crossed up",
    ]
    inside = [
        f"link set {dead} addrgenmode none",
        f"address add 172.17.0.{number}/16 dev {dead}",
        f"link set {dead} arp off up",
        f"address add 10.1.0.{number}/24 dev {good}",
        f"link set {good} up",
        "link set lo up",
    ]
    run("ip", "-batch", "-", stdin="\n".join(outside))
    run("ip", "-n", host, "-batch", "-", stdin="\n".join(inside))
    settle_links(host)
    with Path("/etc/hosts").open("a") as names:
        names.write(f"10.1.0.{number} {host}\n")


@pytest.fixture(scope="module", autouse=True)
def crossed_hosts(scratch):
    run("ip", "-batch", "-", stdin="link add crossed type bridge\nlink set crossed up")
    for number, host in enumerate(HOSTS, 1):
        add_host(host, number, *LINKS[host])


@pytest.fixture(scope="module")
def many_hosts(crossed_hosts):
    hosts = [f"many{number}" for number in range(11, 15)]
    for number, host in enumerate(hosts, 11):
        add_host(host, number, "eth0", "eth1")
    return hosts


@pytest.fixture(scope="module")
def crossed_daemons(scratch, crossed_hosts):
    with Slurm(scratch / "crossed", "head", {"a1": "a1", "b1": "b1"}) as slurm:
        yield slurm


@pytest.fixture
def crossed_slurm(crossed_daemons):
    yield crossed_daemons
    crossed_daemons.reset()


def sections(line):
    """The line may name a host's {good} and {dead} interface."""
    return f"btl_tcp_if_include = {GOOD_NETWORK}\n" + "".join(
        f"[{host}]\n{line.format(good=good, dead=dead)}\n" for host, (good, dead) in LINKS.items()
    )


BY_NAME = sections("prte_if_include = {good}")


def dead_bytes():
    return sum(sent_bytes(host)[dead] for host, (_, dead) in LINKS.items())


def job(mpi):
    return [mpi.program("probe"), "collectives"]


def placement():
    return ["--bind-to", "none", "--host", ",".join(HOSTS), "-np", len(HOSTS)]


def mpirun(mpi, *flags, **options):
    return mpi.on("head", mpi.command("mpirun"), *placement(), *flags, *job(mpi), **options)


def check(launch, hosts=HOSTS, is_quiet=True):
    before = dead_bytes()
    result = launch()
    assert [host for host in HOSTS if f"{host} finished=yes" in result.stdout] == hosts
    assert result.stderr == "" if is_quiet else "mca-params" not in result.stderr
    assert dead_bytes() == before


def end_launchers():
    """The daemons have left mpirun's session, but they are in this test's own namespaces."""
    for host in HOSTS:
        for process in run("ip", "netns", "pids", host).stdout.split():
            with suppress(FileNotFoundError, ProcessLookupError):
                if Path(f"/proc/{process}/comm").read_text().startswith("prte"):
                    os.kill(int(process), signal.SIGKILL)


def test_stock_mpirun_hangs_on_a_dead_link(mpi):
    mpi.remove_pmix_plugin()
    write(mpi.ini, BY_NAME)
    before = dead_bytes()
    with ThreadPoolExecutor() as pool:
        launch = pool.submit(mpirun, mpi, status="fails")
        # Both daemons try again and again, for minutes.
        while not launch.done() and dead_bytes() < before + 6 * SYN_BYTES:
            time.sleep(0.2)
        assert not launch.done()
        end_launchers()
        assert "started=yes" not in launch.result().stdout


@pytest.mark.parametrize(
    "line",
    [
        "prte_if_include = {good}",
        "oob_tcp_if_include = {good}",
        'prte_if_include = "lo, absent0, {good}"',
        f"prte_if_include = {GOOD_NETWORK}",
        "prte_if_include = 192.168.7.0/24,10.1.0.9/28,lo",
        "prte_if_exclude = {dead}",
        "oob_tcp_if_exclude = lo,{dead}",
        f"prte_if_exclude = docker0,{DEAD_NETWORK}",
        "prte_if_include = {dead}\nprte_if_exclude = {dead}",
    ],
)
def test_each_form_of_list_starts_the_job_down_a_spawn_tree(mpi, line):
    write(mpi.ini, sections(line))
    check(lambda: mpirun(mpi, *mpi.narrowest_tree))


def test_the_job_starts_over_an_ssh_agent(mpi):
    write(mpi.ini, BY_NAME)
    check(lambda: mpirun(mpi, "--prtemca", "plm_ssh_no_tree_spawn", 1))


def starters(mpi, hosts, *flags):
    """The hosts from which the daemons of a job are started."""
    log = write(Path("starters").resolve(), "")
    agent = write(log.with_name("agent"), f'#!/bin/sh\nuname -n >> {log}\nexec {ON_HOST} "$@"\n')
    agent.chmod(0o755)
    launch = [mpi.command("mpirun"), "--host", ",".join(hosts), *flags, *unhurried("true")]
    mpi.on("head", *launch, env={"PRTE_MCA_plm_ssh_agent": agent})
    return log.read_text().split()


def test_the_tree_is_one(mpi, many_hosts):
    write(mpi.ini, f"prte_if_include = {GOOD_NETWORK}\n")
    radix = mpi.narrowest_tree[-1]
    found = starters(mpi, many_hosts[: radix + 1], *mpi.narrowest_tree)
    assert (found.count("head"), len(found)) == (radix, radix + 1)


@pytest.mark.parametrize("system", ["", "routed_radix = 3\n"], ids=["alone", "over a system value"])
def test_mpiruns_host_decides_the_tree_of_daemons(mpi, many_hosts, system):
    write(mpi.prte_conf, system)
    write(mpi.ini, "prte_if_include = eth0\nrml_base_radix = 8\n[head]\nrml_base_radix = 2\n")
    found = starters(mpi, many_hosts)
    assert (found.count("head"), len(found)) == (2, 4)


@pytest.mark.parametrize("moves_session", [False, True], ids=["plain", "prte_tmpdir_base"])
def test_the_job_starts_with_prte_and_prun(mpi, home, moves_session):
    (home / "scratch").mkdir()
    write(mpi.ini, BY_NAME + moves_session * f"[head]\nprte_tmpdir_base = {home}/scratch\n")

    def launch():
        with mpi.virtual_machine("head", HOSTS) as prun:
            return prun("--personality", "ompi", *placement(), *job(mpi))

    check(launch)


@pytest.mark.parametrize("launcher", ["salloc", "sbatch"])
def test_the_job_starts_under_slurm(mpi, crossed_slurm, launcher):
    write(mpi.ini, BY_NAME)
    check(
        lambda: crossed_slurm.launch(launcher, mpi, *job(mpi), flags=mpi.narrowest_tree),
        hosts=["a1", "b1"],
    )


@pytest.mark.parametrize("is_alone", [True, False], ids=["alone", "beside the system's"])
def test_it_works_from_the_home_folder(mpi, home, is_alone):
    mpi.install_pmix_plugin(home / ".pmix/components")
    if is_alone:
        mpi.remove_pmix_plugin()
    write(home / ".openmpi/mca-params.ini", BY_NAME.replace("= eth", "= lo,eth"))
    check(lambda: mpirun(mpi, *mpi.narrowest_tree))


@pytest.mark.parametrize(
    "system", ["prte_if_include = eth0", "oob_tcp_if_include = eth0", "prte_if_exclude = eth0"]
)
def test_a_list_in_the_system_file_loses_under_any_name(mpi, system):
    write(mpi.prte_conf, system + "\n")
    write(mpi.ini, BY_NAME)
    # A stock PRRTE 5 warns of the old name.
    is_quiet = mpi.major == 5 or system.startswith("prte")
    check(lambda: mpirun(mpi, *mpi.narrowest_tree), is_quiet=is_quiet)


@pytest.mark.parametrize(
    "flag",
    [["--prtemca", "prte_if_include", GOOD_NETWORK], ["--mca", "prte_if_exclude", DEAD_NETWORK]],
    ids=["include", "exclude"],
)
def test_the_users_list_wins_under_any_name(mpi, flag):
    write(mpi.prte_conf, "prte_if_exclude = eth0,eth1,eth2\n")
    write(mpi.ini, sections("oob_tcp_if_include = {dead}"))
    check(lambda: mpirun(mpi, *mpi.narrowest_tree, *flag))


def test_a_choice_of_components_does_not_shut_the_plugin_out(mpi):
    text = "prtereachable = weighted\noob = tcp\nfilem = raw\n"
    write(mpi.ini, text + sections("prte_if_include = lo,{good}"))
    check(lambda: mpirun(mpi, *mpi.narrowest_tree))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "line", ["prte_if_include = absent0", "prte_if_include"], ids=["no interface", "bad line"]
)
def test_a_fault_for_any_host_ends_the_job_with_its_line(mpi, host, line):
    write(mpi.ini, f"{BY_NAME}[{host}]\n{line}\n")
    result = mpi.on(
        "head", mpi.command("mpirun"), *placement(), *mpi.narrowest_tree, "true", status="fails"
    )
    assert result.stderr.count(f"mca-params: {mpi.ini}:9:") == 1
    assert f"stopping on {host}." in result.stderr


@pytest.mark.parametrize("host", ["a1", "b1"])
def test_a_bad_line_ends_the_job_under_slurm(mpi, crossed_slurm, host):
    write(mpi.ini, f"{BY_NAME}[{host}]\nprte_if_include\n")
    result = crossed_slurm.launch("salloc", mpi, "true", flags=mpi.narrowest_tree, status="fails")
    assert f"mca-params: {mpi.ini}:9:" in result.stderr


@pytest.mark.parametrize("launcher", ["ssh", "salloc"])
def test_a_bad_line_ends_the_job_though_its_host_runs_no_rank(mpi, crossed_slurm, launcher):
    def launch(status):
        flags, command = (
            [*mpi.narrowest_tree, "--prtemca", "filem", "raw", "-np", 1],
            unhurried("uname -n"),
        )
        if launcher == "salloc":
            return crossed_slurm.launch(launcher, mpi, *command, flags=flags, status=status)
        mpirun = [mpi.command("mpirun"), "--host", "a1,b1"]
        return mpi.on("head", *mpirun, *flags, *command, status=status)

    write(mpi.ini, BY_NAME)
    assert launch(0).stdout == "a1\n"
    write(mpi.ini, f"{BY_NAME}[b1]\nprte_if_include\n")
    result = launch("fails")
    assert result.stderr.count(f"mca-params: {mpi.ini}:9:") == 1
    assert "a1" not in result.stdout.splitlines()


def test_a_bad_line_ends_the_job_from_a_daemon_that_another_has_started(mpi, many_hosts):
    write(mpi.ini, f"prte_if_include = eth0\n[{many_hosts[-1]}]\nprte_if_include\n")
    launch = [mpi.command("mpirun"), "--host", ",".join(many_hosts), *mpi.narrowest_tree]
    result = mpi.on("head", *launch, "true", status="fails")
    assert result.stderr.count(f"mca-params: {mpi.ini}:3:") == 1


def test_a_bad_line_ends_the_job_under_prun(mpi):
    write(mpi.ini, f"{BY_NAME}[b1]\nprte_if_include\n")
    with mpi.virtual_machine("head", HOSTS) as prun:
        # The prun of 5.0.11 exits with 0 whatever its ranks do.
        result = prun("--personality", "ompi", *placement(), *job(mpi), status=None)
    assert f"mca-params: {mpi.ini}:9:" in result.stderr
    assert "finished" not in result.stdout


@contextmanager
def extra_interface(host, name, address):
    script = [
        f"link add {name} type bridge",
        f"address add {address} dev {name}",
        f"link set {name} up",
    ]
    run("ip", "-n", host, "-batch", "-", stdin="\n".join(script))
    try:
        yield
    finally:
        run("ip", "-n", host, "link", "delete", name)


@pytest.mark.parametrize("host", ["head", "b1"])
@pytest.mark.parametrize(
    "line",
    [
        "prte_if_include = ib0",
        "prte_if_include = virbr0",
        "ptl_base_if_include = absent0",
        "prte_tmpdir_base = /proc/scratch",
        "prte_if_include = lo,ib0",
        "psec = absent",
        "gds = ^hash",
        "state = absent",
        "ptl = ^client",
        "psquash = native",
        "gds = hash,^absent",
        "ptl_base_if_include = lo:1",
        "oob_tcp_dynamic_ipv4_ports = 5000-4000",
        "oob_tcp_static_ipv4_ports = ,",
        "oob_tcp_disable_ipv4_family = 1",
        "ptl_base_disable_ipv4_family = True",
        "bfrops_base_initial_size = 0",
        "bfrops_base_threshold_size = none",
        "prte_tmpdir_base = /run/closed\nprte_no_session_dirs = /nowhere,/run/cl",
    ],
)
def test_a_line_that_its_host_cannot_obey_is_named(mpi, host, line):
    write(mpi.ini, f"{BY_NAME}[{host}]\n{line}\n")
    with extra_interface(host, "ib0", "fe80::1/64"), extra_interface(host, "virbr0", "10.7.0.1/24"):
        result = mpirun(mpi, *mpi.narrowest_tree, status="fails")
    assert f"mca-params: {mpi.ini}:9:" in result.stderr


@pytest.mark.parametrize("host", ["head", "b1"])
def test_a_choice_of_oob_is_blamed_only_where_it_is_a_framework(mpi, host):
    is_framework = "MCA oob:" in run(mpi.bin / "prte_info").stdout
    write(mpi.ini, f"{BY_NAME}[{host}]\noob = ^tcp\n")
    result = mpirun(mpi, *mpi.narrowest_tree, status="fails" if is_framework else 0)
    assert (f"mca-params: {mpi.ini}:9:" in result.stderr) == is_framework


@pytest.mark.parametrize(
    "lines",
    [
        "ptl_base_if_include = ib0",
        "prte_if_include = ib0\noob_tcp_disable_ipv6_family = 1",
        "oob_tcp_disable_ipv4_family = 1\noob_tcp_disable_ipv6_family = 1",
    ],
)
def test_an_address_of_a_disabled_family_does_not_count(mpi, lines):
    write(mpi.ini, lines)
    with extra_interface("head", "ib0", "fd02::1/64 nodad"):
        result = mpi.on("head", mpi.command("mpirun"), "-np", 1, "true", status="fails")
    assert f"mca-params: {mpi.ini}:" in result.stderr


def test_the_other_family_is_enough(mpi):
    write(mpi.ini, f"oob_tcp_disable_ipv6_family = 1\nptl_base_disable_ipv6_family = 1\n{BY_NAME}")
    check(lambda: mpirun(mpi, *mpi.narrowest_tree))


@pytest.mark.parametrize(
    ("host", "item"),
    [
        ("head", "172.17.0.1"),
        ("head", "172.17/16"),
        ("a1", "172.17.0.0/255.255.0.0"),
        ("b1", "bond*"),
    ],
)
def test_a_malformed_item_of_an_exclude_list_is_named_and_the_job_goes_on(mpi, host, item):
    write(mpi.ini, f"{BY_NAME}[{host}]\nprte_if_exclude = {DEAD_NETWORK},,{item}\n")
    result = mpirun(mpi)
    assert result.stdout.count("finished=yes") == 3
    (warning,) = result.stderr.splitlines()
    assert warning.startswith(f"mca-params: {mpi.ini}:9: prte_if_exclude: '{item}' is no")
    assert warning.endswith(f" on {host}")


@contextmanager
def taken_port(host, port):
    script = f"import socket; s = socket.create_server(('', {port})); print(flush=True); input()"
    command = ["ip", "netns", "exec", host, sys.executable, "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"\n"
        try:
            yield
        finally:
            holder.kill()


@pytest.mark.parametrize("line", ["static_ipv4_ports = 5100,5101", "dynamic_ipv4_ports = 5100"])
def test_a_port_of_mpiruns_that_is_in_use_is_blamed_only_for_a_job_that_needs_it(mpi, line):
    write(mpi.ini, f"{BY_NAME}[head]\noob_tcp_{line}\n")
    with taken_port("head", 5100):
        assert f"mca-params: {mpi.ini}:9:" in mpirun(mpi, status="fails").stderr
        local = mpi.on("head", mpi.command("mpirun"), "-np", 1, *unhurried("true"), status=None)
    # From PRRTE 4 on, mpirun needs its port for any job.
    assert ("mca-params" in local.stderr, local.returncode != 0) == (mpi.major > 5,) * 2


def test_a_port_of_a_daemons_that_is_in_use_is_named_where_it_stops_the_job(mpi):
    write(mpi.ini, f"{BY_NAME}[b1]\noob_tcp_dynamic_ipv4_ports = 5400\n")
    with taken_port("b1", 5400):
        result = mpirun(mpi, status=None)
    assert (f"mca-params: {mpi.ini}:9:" in result.stderr) == (result.returncode != 0)


def test_a_failed_launch_is_not_blamed_on_a_range_with_a_free_port(mpi):
    # The next release's test must not meet this one's closing connections.
    port = 5200 + 2 * int(mpi.scratch.name)
    write(mpi.ini, f"{BY_NAME}[head]\noob_tcp_dynamic_ipv4_ports = {port}-{port + 1}\n")
    with taken_port("head", port):
        failed = mpirun(mpi, "--prtemca", "plm_ssh_agent", "false", status="fails")
        assert "mca-params" not in failed.stderr
        check(lambda: mpirun(mpi))


@pytest.mark.parametrize("host", ["head", "b1"])
def test_a_port_of_pmixs_that_is_in_use_is_named(mpi, host):
    write(mpi.ini, f"{BY_NAME}[{host}]\nptl_base_ipv4_port = 5300\n")
    # The second job meets the first one's closing connections.
    for _ in range(2):
        check(lambda: mpirun(mpi, *mpi.narrowest_tree))
    with taken_port(host, 5300):
        assert (
            f"mca-params: {mpi.ini}:9:" in mpirun(mpi, *mpi.narrowest_tree, status="fails").stderr
        )


def test_pmix_takes_a_list_of_ports_where_the_linter_passes_it(mpi):
    line = "ptl_base_ipv4_ports = 5500-5501"
    is_passed = lint(line, *live(mpi)) == []
    write(mpi.ini, line + "\n")
    with taken_port("head", 5500):
        launch = [mpi.command("mpirun"), "-np", 1, *unhurried("printenv PMIX_SERVER_URI41")]
        result = mpi.on("head", *launch, status=None)
    assert result.stdout.endswith(":5501\n") == is_passed
    assert is_passed or mpi.major == 5


def test_one_good_range_of_ports_is_enough(mpi):
    write(mpi.ini, f"{BY_NAME}[b1]\noob_tcp_dynamic_ipv4_ports = 9-1,7000-7099\n")
    assert mpirun(mpi, *mpi.narrowest_tree).stdout.count("finished=yes") == 3


@pytest.mark.parametrize("line", ["psec = absent", "gds = ^hash", "state = absent"])
def test_a_needed_component_that_a_line_takes_away_is_named_under_slurm(mpi, crossed_slurm, line):
    write(mpi.ini, f"{BY_NAME}[b1]\n{line}\n")
    result = crossed_slurm.launch("salloc", mpi, "true", status="fails")
    assert f"mca-params: {mpi.ini}:9:" in result.stderr


def test_a_component_that_the_build_lacks_may_stand_beside_one_that_it_has(mpi):
    write(mpi.ini, f"psec = absent,native\n{BY_NAME}")
    assert mpirun(mpi).stdout.count("finished=yes") == 3


def test_the_loopback_interface_is_blamed_only_for_a_job_across_hosts(mpi):
    write(mpi.ini, "prte_if_include = lo,ib0\n")
    for failing in (
        ["-np", 1, *unhurried("false")],
        ["-np", 9999, "true"],
        ["/absent"],
        ["--map-by", "absent", "true"],
    ):
        result = mpi.on("head", mpi.command("mpirun"), *failing, status="fails")
        assert "mca-params" not in result.stderr


def test_a_line_that_cuts_mpirun_off_is_named_over_ssh(mpi):
    write(mpi.ini, f"{BY_NAME}[head]\nprte_if_include = lo\n")
    assert f"mca-params: {mpi.ini}:9:" in mpirun(mpi, status="fails").stderr


@pytest.mark.parametrize("line", ["prte_if_include = lo", "oob_tcp_static_ipv4_ports = 5100"])
def test_a_line_that_cuts_mpirun_off_is_named_under_slurm(mpi, crossed_slurm, line):
    write(mpi.ini, f"{BY_NAME}[head]\n{line}\n")
    with taken_port("head", 5100):
        result = crossed_slurm.launch("salloc", mpi, "true", status="fails")
    assert f"mca-params: {mpi.ini}:9:" in result.stderr


def test_prte_names_its_own_hosts_line_before_it_closes_its_output(mpi):
    write(mpi.ini, "prte_if_include = absent0\n")
    result = mpi.on("head", mpi.bin / "prte", "--daemonize", status="fails")
    assert f"mca-params: {mpi.ini}:1:" in result.stderr


def test_excluding_the_network_of_a_second_address_keeps_the_first(mpi):
    write(mpi.ini, sections("prte_if_exclude = {dead}, 192.168.9.0/24"))
    second = ["192.168.9.2/24", "dev", "eth1", "label", "eth1:1"]
    run("ip", "-n", "a1", "address", "add", *second)
    try:
        check(lambda: mpirun(mpi, *mpi.narrowest_tree))
    finally:
        run("ip", "-n", "a1", "address", "delete", *second)


@pytest.mark.parametrize("line", ["prte_if_include = absent0", "plm = rsh"])
def test_mpirun_tells_its_version_without_what_a_job_needs(mpi, home, line):
    write(mpi.ini, f"{line}\nprte_tmpdir_base = {home}/sessions\n")
    assert "Open MPI" in mpi.on("head", mpi.command("mpirun"), "--version").stdout
    assert not (home / "sessions").exists()
