"""What the linter says of the launcher's lists of interfaces, held against a real mpirun."""

import pytest

from harness import HEAD, NODE1, NODE2, run
from linting import check, lint, live, saved, write_lines
from test_lint_transport_jobs import bridges, survey

pytestmark = pytest.mark.every_release

# These names serve every series.
INCLUDE, EXCLUDE = "oob_tcp_if_include", "oob_tcp_if_exclude"
PMIX_INCLUDE, PMIX_EXCLUDE = "ptl_base_if_include", "ptl_base_if_exclude"
APART = "no-common-network|the launcher"
NODES = "compute_nodes[0107,0203]"


def cases(*table):
    return pytest.mark.parametrize(("text", "expected"), table, ids=[it[0] for it in table])


def judge(mpi, text, expected, *flags):
    # The ranks' networks are not the subject here, and ompi_info alone knows no key of PRRTE's.
    build = live(mpi) if "prte_" in text or "ptl_" in text else saved(mpi)
    check(lint(text, *build, *survey(), "--ignore=mismatched-networks", *flags), expected)


def launch(mpi, text, start=HEAD, hosts=(NODE1, NODE2), **options):
    """No host has a route beyond its own networks, so a call that cannot succeed fails at once."""
    write_lines(mpi.ini, text)
    mpirun = [mpi.command("mpirun"), "--bind-to", "none", "--host", ",".join(hosts)]
    return mpi.on(start, *mpirun, "-np", len(hosts), mpi.program("probe"), "plain", **options)


def runs_quietly(mpi, text, **options):
    assert launch(mpi, text, **options).stderr == ""


@cases(
    (f"{INCLUDE} = eth0", [f"1 {APART}|on {HEAD};|others {NODES};|warning in"]),
    (f"{INCLUDE} = lo,eth0", [f"1 {APART}"]),
    (f"[{HEAD}] / oob_tcp_include = eth0 / [compute*]", [f"2 {APART}|on {HEAD};"]),
    (f"{EXCLUDE} = eth1", [f"1 {APART}"]),
    (f"{EXCLUDE} = 10.0.0.0/24", [f"1 {APART}"]),
)
def test_daemons_cannot_call_an_mpirun_on_another_network(mpi, text, expected):
    judge(mpi, text, expected)
    launch(mpi, text, status="fails")


@pytest.mark.series(5)
@cases(
    ("prte_if_include = eth0", [f"1 {APART}"]),
    ("prte_if_exclude = eth1", [f"1 {APART}"]),
    (f"[{HEAD}] / [compute*] / prte_if_include = ib0,myri0", [f"3 {APART}|on {NODES};"]),
    (f"{INCLUDE} = 10.0.0.0/24 / [{HEAD}] / prte_if_exclude = eth1 / [compute*]", [f"3 {APART}"]),
)
def test_so_it_is_under_the_names_of_prrte(mpi, text, expected):
    judge(mpi, text, expected)
    launch(mpi, text, status="fails")


@pytest.mark.parametrize(
    "text",
    [
        f"{INCLUDE} = eth1,eth0,lo",
        f"{INCLUDE} = 10.0.0.0/24",
        f"{EXCLUDE} = lo,ib0,myri0,absent0",
        f"{INCLUDE} = eth0 / [{HEAD}] / {INCLUDE} = eth1 / [compute*]",
    ],
)
def test_a_list_that_leaves_a_common_network_is_clean_and_runs(mpi, text):
    judge(mpi, text, [])
    runs_quietly(mpi, text)


def test_mpirun_may_run_on_any_host(mpi):
    text = f"[{HEAD}] / [compute*] / {INCLUDE} = ib0,myri0"
    judge(mpi, text, [f"3 {APART}|on {NODES};|others {HEAD};"])
    launch(mpi, text, start=NODE1, hosts=(HEAD, NODE2), status="fails")


def test_only_open_mpi_4_calls_from_an_interface_that_its_list_leaves_out(mpi):
    text = f"[{NODE1}] / {INCLUDE} = eth0 / [{NODE2}] / {INCLUDE} = myri0"
    judge(mpi, text, [] if mpi.major == 4 else [f"4 {APART}"], "--hosts", f"{NODE1},{NODE2}")
    for start in (NODE1, NODE2):
        launch(mpi, text, start=start, status=0 if mpi.major == 4 else "fails")


def test_only_open_mpi_4_excludes_an_interface_for_its_second_address(mpi):
    text = f"[{HEAD}] / {EXCLUDE} = 192.168.9.0/24 / [compute*]"
    second = ["192.168.9.1/24", "dev", "eth1", "label", "eth1:1"]
    run("ip", "-n", HEAD, "address", "add", *second)
    try:
        judge(mpi, text, [f"2 {APART}"] if mpi.major == 4 else [])
        launch(mpi, text, status="fails" if mpi.major == 4 else 0)
    finally:
        run("ip", "-n", HEAD, "address", "delete", *second)


def test_the_bridge_of_libvirt_is_no_interface_to_a_launcher(mpi):
    text = f"btl_tcp_if_exclude = lo,virbr / [{HEAD}] / [compute*] / {INCLUDE} = virbr0"
    with bridges("virbr0", "10.7.0.1/24", "10.7.0.2/24"):
        judge(mpi, text, [f"4 no-usable-network|'vir'|on {NODES};"])
        launch(mpi, text, status="fails")


@pytest.mark.parametrize(
    "text", [f"{INCLUDE} = 10.77.0.0/24,10.0.0.0/24", f"{EXCLUDE} = 10.77.0.0/24"]
)
def test_only_open_mpi_4_warns_of_an_absent_network(mpi, text):
    judge(mpi, text, ["1 missing-interface|warning in"] if mpi.major == 4 else [])
    assert ("10.77.0.0/24" in launch(mpi, text).stderr) == (mpi.major == 4)


@pytest.mark.series(5)
@cases(
    (f"{PMIX_EXCLUDE} = lo,eth0,eth1,ib0,myri0", ["1 no-usable-network|PMIx|error in"]),
    ("ptl_tcp_if_exclude = 0.0.0.0/0", ["1 no-usable-network"]),
    (f"{PMIX_INCLUDE} = ib0", [f"1 missing-interface|error in|on {NODE2},{HEAD};"]),
)
def test_a_list_that_leaves_pmix_nothing_stops_the_job(mpi, text, expected):
    judge(mpi, text, expected)
    assert f"{mpi.ini}:1:" in launch(mpi, text, status="fails").stderr


@pytest.mark.series(5)
@pytest.mark.parametrize(
    "text", [f"{PMIX_INCLUDE} = ib0,lo", f"{PMIX_EXCLUDE} = eth0,eth1,ib0,myri0"]
)
def test_loopback_is_enough_for_pmix(mpi, text):
    judge(mpi, text, [])
    runs_quietly(mpi, text)


@pytest.mark.series(5)
@pytest.mark.parametrize(
    "text", [f"{PMIX_EXCLUDE} = 10.77.0.0/24", f"{PMIX_INCLUDE} = 10.77.0.0/24,lo"]
)
def test_pmix_warns_of_an_absent_network(mpi, text):
    judge(mpi, text, ["1 missing-interface|no address in 10.77.0.0/24|warning in"])
    assert "10.77.0.0/24" in launch(mpi, text).stderr


@pytest.mark.series(5)
def test_only_the_pmix_of_mpiruns_host_is_heard(mpi):
    text = f"[{HEAD}] / [compute*] / {PMIX_EXCLUDE} = 10.77.0.0/24"
    judge(mpi, text, [f"3 missing-interface|when mpirun runs there|on {NODES};"])
    runs_quietly(mpi, text)
    assert "10.77.0.0/24" in launch(mpi, text, start=NODE1).stderr


def test_loopback_is_enough_for_a_job_on_one_host_and_no_less(mpi):
    enough, less = f"{INCLUDE} = ib0,lo", f"{EXCLUDE} = lo,eth0,eth1"
    judge(mpi, enough, [], "--hosts", HEAD)
    runs_quietly(mpi, enough, hosts=(HEAD,))
    judge(mpi, less, ["1 no-usable-network|loopback"], "--hosts", HEAD)
    launch(mpi, less, hosts=(HEAD,), status="fails")


def test_hosts_without_ipv6_need_ipv4(mpi):
    text = f"[{HEAD}] / [compute*] / oob_tcp_disable_ipv4_family = true"
    judge(mpi, text, [f"3 no-usable-network|this family|on {NODES};|error in"])
    launch(mpi, text, status="fails")


@pytest.mark.series(5)
def test_pmix_has_no_ipv6_to_fall_back_on(mpi):
    text = "ptl_base_disable_ipv4_family = 1"
    judge(mpi, text, ["1 no-usable-network|this family|error in"])
    launch(mpi, text, status="fails")


@pytest.mark.series(5)
def test_an_interface_with_only_ipv6_needs_that_family(mpi):
    text = "oob_tcp_disable_ipv6_family = 1"
    judge(mpi, text, [])
    runs_quietly(mpi, text)
    text += f" / [{HEAD}] / [compute*] / {INCLUDE} = six0"
    with bridges("six0", "fd00::2/64", "fd00::3/64"):
        findings = lint(text, *live(mpi), *survey())
        assert [it["line"] for it in findings if "this family" in it["message"]] == [1]
        assert f"{mpi.ini}:" in launch(mpi, text, status="fails").stderr


STATIC, DYNAMIC = "oob_tcp_static_ipv4_ports", "oob_tcp_dynamic_ipv4_ports"
PMIX_PORT = "ptl_base_ipv4_port"


@pytest.mark.series(5)
@pytest.mark.parametrize(
    ("bad", "good"),
    [
        (f"{STATIC} = 5000", f"{STATIC} = 5001"),
        (f"{STATIC} = 5000-5009", f"{STATIC} = 4999,5000"),
        (f"{DYNAMIC} = 5000", f"{DYNAMIC} = 5000-5009"),
    ],
)
def test_pmix_must_leave_the_launcher_a_port(mpi, bad, good):
    bad, good = (f"{it} / [{HEAD}] / {PMIX_PORT} = 5000 / [compute*]" for it in (bad, good))
    judge(mpi, bad, [f"3 port-conflict|port 5000|on {HEAD};|see test.ini:1;|error in"])
    launch(mpi, bad, status="fails")
    judge(mpi, bad, [], "--hosts", HEAD, "--ignore=unmatched-section")
    runs_quietly(mpi, bad, hosts=(HEAD,))
    judge(mpi, good, [])
    runs_quietly(mpi, good)


def test_mpirun_must_leave_the_ranks_on_its_host_a_port(mpi):
    def ports(count):
        return (
            f"{DYNAMIC} = 7000-7009 / btl_tcp_port_min_v4 = 7000 / btl_tcp_port_range_v4 = {count}"
        )

    judge(mpi, ports(10), ["2 port-conflict|TCP BTL|see test.ini:1;|warning in"])
    assert "no port available" in launch(mpi, ports(10), start=NODE1, status=None).stderr
    judge(mpi, ports(11), [])
    runs_quietly(mpi, ports(11), start=NODE1)
