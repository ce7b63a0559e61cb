"""A network device for each local rank, judged by the bytes that each link carried."""

import pytest

from harness import HEAD, NODE1, NODE2, ON_HOST, TOOL, compile_with, run, sent_bytes, write

DEVICES_INI = f"""\
env.UCX_TLS = tcp,self
env.UCX_NET_DEVICES = eth0
[{NODE1}, local_rank=[1-2]]
env.UCX_NET_DEVICES = ib0
[{NODE2}, local_rank=[1-2]]
env.UCX_NET_DEVICES = myri0
"""
USE_UCX = "pml = ucx\npml_ucx_tls = any\npml_ucx_devices = any\n"
DEVICES = {NODE1: ["eth0", "ib0", "ib0", "eth0"], NODE2: ["eth0", "myri0", "myri0", "eth0"]}
MESSAGE_BYTES = 4 << 20


@pytest.fixture(scope="module", autouse=True)
def links_reach_each_other(scratch):
    """Newer UCX wants a route from a rank's device to every peer, as good as the host's best.

    Each of these stands behind an equal one, so none carries traffic.
    """
    for host, number, second in ((NODE1, 2, "ib0"), (NODE2, 3, "myri0")):
        for device, other_network in (("eth0", "10.0.1"), (second, "10.0.0")):
            for target in (f"{other_network}.0/24", f"{other_network}.{number}/32"):
                run("ip", "-n", host, "route", "add", target, "dev", device, "metric", 100)


def assert_each_rank_names_its_device(job):
    assert sorted(job.stdout.splitlines()) == [
        f"{host} {rank} of 8 {device}"
        for host, devices in DEVICES.items()
        for rank, device in enumerate(devices)
    ]


@pytest.mark.parametrize("launcher", ["mpirun", "srun", "sbatch"])
def test_each_rank_uses_its_link(mpi, slurm, launcher):
    write(mpi.ini, USE_UCX + DEVICES_INI)
    command = [mpi.program("pairs"), "UCX_NET_DEVICES", "send"]
    env = {"OMPI_MCA_pml": None}
    before = sent_bytes(NODE1)
    if launcher == "mpirun":
        job = mpi.mpirun(*command, hosts=[NODE1] * 4 + [NODE2] * 4, env=env)
    else:
        job = slurm.launch(launcher, mpi, *command, tasks_per_node=4, env=env)
    after = sent_bytes(NODE1)

    assert_each_rank_names_its_device(job)
    # Local rank N sends 2^N messages, so each count has one explanation.
    messages = {link: (after[link] - before[link]) // MESSAGE_BYTES for link in ("eth0", "ib0")}
    assert messages == {"eth0": 1 + 8, "ib0": 2 + 4}


@pytest.mark.one_install
@pytest.mark.parametrize("launcher", ["mpiexec", "srun", "sbatch"])
def test_exec_gives_each_mpich_rank_its_device(mpi, slurm, home, launcher):
    compile_with("mpicc.mpich", "pairs", home / "pairs")
    ini = write(home / "devices.ini", DEVICES_INI)
    # These send nothing: after traffic over UCX's TCP, MPICH 4.0 now and then hangs.
    command = [TOOL, "exec", "--file", ini, "--", home / "pairs", "UCX_NET_DEVICES"]
    if launcher == "srun":
        job = slurm.srun(mpi, *command, pmi="pmi2", tasks_per_node=4)
    elif launcher == "sbatch":
        job = slurm.sbatch(mpi, "mpiexec.mpich", *command, tasks_per_node=4)
    else:
        ssh = ["-launcher", "rsh", "-launcher-exec", ON_HOST, "-hosts", f"{NODE1}:4,{NODE2}:4"]
        job = mpi.on(HEAD, "mpiexec.mpich", *ssh, "-n", 8, *command)
    assert_each_rank_names_its_device(job)


@pytest.mark.series(5)
@pytest.mark.every_release
@pytest.mark.parametrize(
    ("flags", "expected"), [([], ["unset"] * 2), (["--personality", "ompi"], ["first", "second"])]
)
def test_a_rank_of_prterun_never_takes_its_daemons_number(mpi, slurm, flags, expected):
    write(mpi.ini, "[local_rank=0]\nenv.PLACE = first\n[local_rank=1]\nenv.PLACE = second\n")
    launch = [mpi.bin / "prterun", *flags, "--bind-to", "none", "-n", 4]
    job = slurm.salloc(mpi, *launch, mpi.program("pairs"), "PLACE", tasks_per_node=2)
    assert [line.split()[-1] for line in sorted(job.stdout.splitlines())] == expected * 2
