"""Keys that exclude each other, of which a stock Open MPI lets a job die."""

import os

import pytest

from harness import NODE1, NODE2, TOOL, by_host, sent_bytes, values, write

INCLUDE, EXCLUDE = "btl_tcp_if_include", "btl_tcp_if_exclude"
# Each list leaves the job one link, so the traffic tells which of the two is in force.
LISTS = {INCLUDE: "10.0.1.0/24", EXCLUDE: "lo,10.0.1.0/24"}
LINKS = {INCLUDE: ["ib0"], EXCLUDE: ["eth0"]}
both_ways = pytest.mark.parametrize(("higher", "lower"), [(INCLUDE, EXCLUDE), (EXCLUDE, INCLUDE)])


def line(key):
    return f"{key} = {LISTS[key]}\n"


def links_used(launch, mpi, **options):
    before = sent_bytes(NODE1)
    launch(mpi.program("probe"), "traffic", **options)
    after = sent_bytes(NODE1)
    return [link for link in ("eth0", "ib0") if after[link] - before[link] > 1 << 20]


@both_ways
@pytest.mark.every_release
def test_a_flag_withdraws_the_inis_list(mpi, higher, lower):
    write(mpi.ini, line(lower))
    assert links_used(mpi.mpirun, mpi, flags=["--mca", higher, LISTS[higher]]) == LINKS[higher]


@both_ways
def test_the_users_flat_file_withdraws_the_inis_list(mpi, home, higher, lower):
    write(mpi.ini, line(lower))
    write(home / ".openmpi/mca-params.conf", line(higher))
    assert links_used(mpi.mpirun, mpi) == LINKS[higher]


@both_ways
@pytest.mark.parametrize("copied", [False, True], ids=["plain", "OMPIHOME"])
def test_the_ini_withdraws_the_system_files_list(mpi, copied, higher, lower):
    write(mpi.ini, line(higher))
    mpi.add_to_conf(line(lower))
    env = {"OMPIHOME": mpi.bin.parent} if copied else {}
    assert links_used(mpi.mpirun, mpi, env=env) == LINKS[higher]


@both_ways
def test_a_later_line_withdraws_an_earlier_list(mpi, higher, lower):
    write(mpi.ini, f"{line(lower)}[compute*]\n{line(higher)}")
    assert links_used(mpi.mpirun, mpi) == LINKS[higher]


@both_ways
def test_a_variable_withdraws_the_inis_list_under_srun(mpi, slurm, higher, lower):
    def srun(*command):
        slurm.srun(mpi, *command, env={f"OMPI_MCA_{higher}": LISTS[higher]})

    write(mpi.ini, line(lower))
    assert links_used(srun, mpi) == LINKS[higher]


@both_ways
def test_exec_yields_to_a_flag_without_a_plugin(mpi, higher, lower):
    def under_exec(*command):
        path = f"PATH={mpi.bin}:{os.environ['PATH']}"
        mpi.mpirun("env", path, TOOL, "exec", *command, flags=["--mca", higher, LISTS[higher]])

    mpi.remove_plugin()
    write(mpi.ini, line(lower))
    assert links_used(under_exec, mpi) == LINKS[higher]


@both_ways
def test_what_exec_exported_withdraws_the_system_files_list(mpi, home, higher, lower):
    def under_exec(*command):
        path = f"PATH={mpi.bin}:{os.environ['PATH']}"
        mpi.mpirun("env", path, TOOL, "exec", "--file", home / "mine.ini", *command)

    write(home / "mine.ini", line(higher))
    mpi.add_to_conf(line(lower))
    assert links_used(under_exec, mpi) == LINKS[higher]


def test_without_a_line_for_either_the_job_dies_as_on_a_stock_open_mpi(mpi):
    write(mpi.ini, "btl_tcp_links = 1\n")
    mpi.add_to_conf(line(INCLUDE))
    flags = ["--mca", EXCLUDE, LISTS[EXCLUDE]]
    job = mpi.mpirun(mpi.program("probe"), "traffic", flags=flags, status="fails")
    assert "mutually-exclusive" in job.stderr


OTHER_PAIRS = [
    ("mtl_ofi_provider_include", "btl_ofi_provider_exclude"),
    ("btl_usnic_if_include", "btl_usnic_if_exclude"),
    ("btl_openib_if_include", "btl_openib_if_exclude"),
    ("btl_openib_ipaddr_include", "btl_openib_ipaddr_exclude"),
]


@pytest.mark.parametrize("step", [1, -1], ids=["the INI includes", "the INI excludes"])
def test_the_lists_of_other_transports(mpi, step):
    """No test host has their hardware, so the real ompi_info says what they would get."""
    stock = values(mpi.parameters())
    pairs = [pair[::step] for pair in OTHER_PAIRS if set(pair) <= set(stock)]
    assert pairs
    for ours, users in pairs:
        write(mpi.ini, f"{ours} = ours\n")
        found = values(mpi.parameters(env={f"OMPI_MCA_{users}": "users"}))
        assert (found[ours], found[users]) == (stock[ours], "users")


@pytest.mark.every_release
@pytest.mark.parametrize("step", [1, -1], ids=["one way", "the other"])
@pytest.mark.parametrize(
    "pair",
    [
        [("oob_tcp_if_include", "10.0.0.0/24"), ("oob_tcp_if_exclude", "ib0,myri0")],
        [("oob_tcp_static_ipv4_ports", "5100"), ("oob_tcp_dynamic_ipv4_ports", "5200-5300")],
    ],
    ids=["interfaces", "ports"],
)
def test_a_flag_withdraws_the_launchers_list(mpi, pair, step):
    ours, users = pair[::step]
    write(mpi.ini, " = ".join(ours))
    job = mpi.mpirun(mpi.program("probe"), "plain", "btl", flags=["--mca", *users])
    assert (sorted(by_host(job)), job.stderr) == ([NODE1, NODE2], "")
