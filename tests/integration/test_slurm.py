"""Jobs under a real Slurm, whose node names are not the host names."""

import pytest

from harness import CLUSTER_INI, NODE1, NODE2, by_host, values, write
from slurm import LAUNCHERS


@pytest.mark.every_release
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_each_rank_gets_its_hosts_values(mpi, slurm, launcher):
    write(mpi.ini, CLUSTER_INI)
    names = ["btl_tcp_if_include", "btl_tcp_bandwidth_ib0"]
    job = slurm.launch(launcher, mpi, mpi.program("probe"), "plain", *names, tasks_per_node=3)
    ranks = by_host(job)
    assert values(ranks[NODE1]) == dict(zip(names, ["eth0,ib0", "2000"]))
    assert values(ranks[NODE2]) == {"btl_tcp_if_include": "eth0,myri0"}
    assert job.stdout.count(" btl_tcp_if_include=") == 6


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_the_ranks_form_one_job_and_we_print_nothing(mpi, slurm, launcher):
    write(mpi.ini, CLUSTER_INI + f"[{NODE2}]\nenv.WHERE = two\n")
    job = slurm.launch(launcher, mpi, mpi.program("pairs"), "WHERE")
    assert sorted(job.stdout.splitlines()) == [f"{NODE1} 0 of 2 unset", f"{NODE2} 0 of 2 two"]
    assert "mca-params" not in job.stderr
