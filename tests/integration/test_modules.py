"""The module file, under the real Lmod, with Open MPIs that hold neither plug-ins nor files."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from harness import HEAD, NODE1, NODE2, SOURCE, by_host, run, values, write
from recipes import blocks

LMOD = Path("/usr/share/lmod/lmod/init/bash")
SNDBUF, RCVBUF = "btl_tcp_sndbuf", "btl_tcp_rcvbuf"
SITE_INI = f"{RCVBUF} = 300000\n[{NODE1}]\n{SNDBUF} = 100000\n[{NODE2}]\n{SNDBUF} = 200000\n"
OBEYED = [["100000", "300000"], ["200000", "300000"]]
LOAD = "module load openmpi/tested mca-params"
OMPI_INFOS = os.environ["MCA_PARAMS_OMPI_INFOS"].split(":")
INSTALL, TURN_ON = blocks("docs/deployment.md", "Many Open MPI builds")[:2]
DOCUMENTED_PREFIX = "/opt/mca-params"

pytestmark = pytest.mark.skipif(not LMOD.exists(), reason="needs Lmod")


@pytest.fixture(scope="module")
def prefix(scratch):
    """One install serves every Open MPI, whichever it was built beside."""
    prefix, folder = scratch / "module", scratch / "module-build"
    folder.mkdir()
    setup, install = INSTALL.replace(DOCUMENTED_PREFIX, str(prefix)).splitlines()
    # These only shorten the build.
    options = [f"-D{feature}=disabled" for feature in ("man", "measure", "tests")]
    options += ["--buildtype=plain"]
    words = setup.replace(" build ", f" build {SOURCE} ").split()
    run(*words, *options, f"-Dompi_info={OMPI_INFOS[0]}", cwd=folder)
    # Staged, so that the install cannot write outside the prefix unseen.
    stage = scratch / "module-stage"
    run(*install.split(), "--destdir", stage, cwd=folder, timeout=1200)
    shutil.move(stage / prefix.relative_to("/"), prefix)
    assert [path for path in stage.rglob("*") if not path.is_dir()] == []
    return prefix


class Login:
    """A user's shell on the head node."""

    def __init__(self, mpi, prefix, home):
        self.mpi = mpi
        self.ini = write(prefix / "etc/mca-params.ini", SITE_INI)
        self.modulepath = f"{prefix}/share/modulefiles:{home}/modules"
        folders = [Path(path).parent for path in OMPI_INFOS]
        other = next((folder for folder in folders if folder != mpi.bin), mpi.bin)
        for name, folder in (("tested", mpi.bin), ("other", other)):
            write(home / "modules/openmpi" / name, f"#%Module1.0\nprepend-path PATH {folder}\n")

    def run(self, modules, *command, env=None, **options):
        script = f". {LMOD}; {modules} && exec {shlex.join(map(str, command))}"
        env = {"MODULEPATH": self.modulepath, **(env or {})}
        return self.mpi.on(HEAD, "bash", "-c", script, env=env, **options)

    def mpirun(self, modules, *command, **options):
        name = self.mpi.command("mpirun").name
        launcher = [name, "--bind-to", "none", "--host", f"{NODE1},{NODE2}"]
        return self.run(modules, *launcher, *command, **options)

    def buffers(self, modules, start=None):
        job = (start or self.mpirun)(modules, self.mpi.program("probe"), "plain", SNDBUF, RCVBUF)
        assert "mca-params" not in job.stderr
        return [list(values(by_host(job)[host]).values()) for host in (NODE1, NODE2)]


@pytest.fixture
def login(mpi, prefix, home):
    mpi.remove_plugin()
    return Login(mpi, prefix, home)


@pytest.mark.every_release
@pytest.mark.parametrize(
    "modules",
    [
        LOAD,
        "module load mca-params openmpi/tested",
        "module load openmpi/other mca-params && module swap openmpi/other openmpi/tested",
    ],
    ids=["after", "before", "across a swap"],
)
def test_ranks_of_mpirun_obey_the_file(login, modules):
    assert login.buffers(modules) == OBEYED


def test_unloading_turns_it_off(login):
    assert login.buffers(f"{LOAD} && module unload mca-params") == [["0", "0"]] * 2


def in_allocation(mpi):
    return ["salloc", "-N2", mpi.command("mpirun").name, "--bind-to", "none", "-N", 1]


@pytest.mark.parametrize("launcher", ["srun", "salloc"])
def test_ranks_under_slurm_obey_the_file(login, mpi, slurm, launcher):
    words = ["srun", "-N2", "--mpi=pmix"] if launcher == "srun" else in_allocation(mpi)

    def start(modules, *command):
        return login.run(modules, *words, *command, env=slurm.environment)

    assert login.buffers(LOAD, start) == OBEYED


def test_the_users_file_still_counts(login, home):
    write(home / ".openmpi/mca-params.ini", f"[{NODE2}]\n{RCVBUF} = 400000\n")
    assert login.buffers(LOAD) == [OBEYED[0], ["200000", "400000"]]


@pytest.mark.every_release
@pytest.mark.parametrize("way", ["ssh", "slurm"])
def test_a_daemon_on_another_host_obeys_the_file(login, mpi, slurm, home, way):
    """Its login has loaded no module."""
    key = "orte_tmpdir_base" if mpi.major == 4 else "prte_tmpdir_base"
    (home / "two").mkdir()
    write(login.ini, f"[{NODE2}]\n{key} = {home}/two\n")
    rank = [mpi.program("probe"), "plain", "$PMIX_SERVER_TMPDIR"]
    if way == "ssh":
        job = login.mpirun(LOAD, *rank)
    else:
        job = login.run(LOAD, *in_allocation(mpi), *rank, env=slurm.environment)
    folders = [by_host(job)[host]["$PMIX_SERVER_TMPDIR"].value for host in (NODE1, NODE2)]
    assert [folder.startswith(f"{home}/two/") for folder in folders] == [False, True]


@pytest.mark.every_release
def test_the_tools_find_the_file_and_status_proves_it(login, mpi, prefix, home):
    typed = "module load openmpi/tested\n" + TURN_ON.replace(DOCUMENTED_PREFIX, str(prefix))
    report = login.run(typed.strip(), "true", env={"MODULEPATH": home / "modules"}).stdout
    assert report.startswith(f"Open MPI {mpi.major}.")
    assert report.endswith(f"  {login.ini}\nok\n")
    assert f"{login.ini}:5" in login.run(LOAD, "mca-params", "show", NODE2).stdout
