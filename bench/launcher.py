"""Usage: launcher.py BUILD OMPI_INFO. What the PMIx plug-in adds to a two-host mpirun on 5.0."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from measure import Command, report, seconds_once
from two_hosts import ON_HOST, make_hosts, start_sshd

HERE = Path(__file__).resolve().parent
INTEGRATION = HERE.parent / "tests/integration"
ROUNDS = 99
EMPTY_PROGRAM = "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return MPI_Finalize(); }\n"
LAUNCHER_LINES = """
[head]
prte_if_include = eth0
[node]
prte_if_include = eth1
prte_tmpdir_base = /run
"""
LINE_FOR_RANKS = "gds = hash\n"


class Jobs:
    """Jobs whose home folder holds the INI and the Open MPI plug-in, and maybe the PMIx one."""

    def __init__(self, folder: Path, build: Path, programs: Path) -> None:
        self.folder = folder
        self.build = build
        self.mpirun = programs / "mpirun"
        self.log = folder / "log"
        # All jobs have one user and one path, since a login's time depends on the user's name.
        self.home = folder / "home"
        self.variables = [
            f"LD_PRELOAD={folder}/meter.so",
            f"COST_LOG={self.log}",
            f"TMPDIR={folder}",
        ]
        (folder / "empty.c").write_text(EMPTY_PROGRAM)
        meter = ["-D_GNU_SOURCE", "-O2", "-shared", "-fPIC", "-o", str(folder / "meter.so")]
        subprocess.run(["cc", HERE / "launcher_cost.c", *meter], check=True)
        subprocess.run(
            [programs / "mpicc", folder / "empty.c", "-o", folder / "empty"],
            check=True,
            env={**os.environ, "OMPI_CC": "cc"},
        )

    def make_home(self, name: str, lines: str, has_plugin: bool) -> Path:
        home = self.folder / name
        for components in (".openmpi/components", ".pmix/components"):
            (home / components).mkdir(parents=True)
        shutil.copy(self.build / "src/mca_if_ini.so", home / ".openmpi/components")
        example = (HERE.parent / "examples/mca-params.ini").read_text()
        (home / ".openmpi/mca-params.ini").write_text(example + lines)
        if has_plugin:
            shutil.copy(
                self.build / "src/plugins/pmix/pmix_mca_pif_ini.so", home / ".pmix/components"
            )
        if self.loads_plugin(home) != has_plugin:
            sys.exit("this needs a PMIx that loads plug-ins, and does not have ours installed")
        return home

    def loads_plugin(self, home: Path) -> bool:
        listing = subprocess.run(
            [self.mpirun.parent / "prte_info", "--all"],
            env={**os.environ, "HOME": str(home)},
            check=True,
            capture_output=True,
            text=True,
        )
        return "mca_base_ini_version" in listing.stdout

    def agent_without_login(self) -> str:
        variables = " ".join([f"HOME={self.home}", *self.variables])
        agent = self.folder / "agent"
        agent.write_text(f'#!/bin/sh\nshift\nexec {ON_HOST} node "export {variables}; $*"\n')
        agent.chmod(0o755)
        return str(agent)

    def command(self, agent: str) -> Command:
        flags = ["--allow-run-as-root", "--bind-to", "none", "--host", "head,node"]
        flags += ["--prtemca", "plm_ssh_agent", agent, "--mca", "btl", "tcp,self"]
        return [
            "env",
            f"HOME={self.home}",
            *self.variables,
            self.mpirun,
            *flags,
            self.folder / "empty",
        ]

    def run(self, command: Command, home: Path) -> tuple[float, float]:
        """The seconds of the job, and those for which it waited on the timed frameworks."""
        self.home.unlink(missing_ok=True)
        self.home.symlink_to(home)
        self.log.write_text("")
        whole = seconds_once(command)
        launchers = 0.0
        ranks: defaultdict[str, float] = defaultdict(float)
        for program, process, seconds in map(str.split, self.log.read_text().splitlines()):
            if program == "empty":
                ranks[process] += float(seconds)
            else:
                launchers += float(seconds)
        # mpirun, the daemon and the ranks start in turn, but the ranks side by side.
        return whole, launchers + max(ranks.values())

    def run_each(self, command: Command, homes: list[Path]) -> dict[int, tuple[float, float]]:
        """By index. They run in a random order, so that none gains from its place."""
        order = random.sample(range(len(homes)), len(homes))
        return {index: self.run(command, homes[index]) for index in order}


def compare(jobs: Jobs, agent: str, homes: list[Path], how: str) -> None:
    runs = [jobs.run_each(jobs.command(agent), homes) for _ in range(ROUNDS)]
    without = median(run[0][0] for run in runs)
    for case, what in enumerate([f"PMIx plug-in / mpirun {how}", "  with a line for ranks"], 1):
        added = median(run[case][1] - run[0][1] for run in runs)
        detail = f"{added * 1e3:.2f} ms / {without * 1e3:.0f} ms"
        report(what, 100 * added / without, 1 if how == "over ssh" else None, detail, "%")
    ratio, control = (median(run[case][0] / run[0][0] for run in runs) for case in (1, 3))
    report("  the whole job, with it / without", ratio, None, f"without / without: {control:.2f}")


def measure_in_namespaces(folder: Path, build: Path, ompi_info: Path) -> None:
    os.environ.update(PYTHON=sys.executable, TMPDIR=str(folder))
    make_hosts(folder)
    jobs = Jobs(folder, build, ompi_info.parent)
    homes = [
        jobs.make_home("without", LAUNCHER_LINES, False),
        jobs.make_home("launcher", LAUNCHER_LINES, True),
        jobs.make_home("ranks", LAUNCHER_LINES + LINE_FOR_RANKS, True),
        jobs.make_home("control", LAUNCHER_LINES, False),
    ]
    compare(jobs, start_sshd(folder, jobs.home, " ".join(jobs.variables)), homes, "over ssh")
    compare(jobs, jobs.agent_without_login(), homes, "with no login")


def in_a_launcher(build: Path, ompi_info: Path) -> None:
    """Does nothing for an Open MPI before 5.0."""
    version = subprocess.run([ompi_info, "--version"], check=True, capture_output=True, text=True)
    if int(version.stdout.split(" v")[1].split(".")[0]) >= 5:
        inside = ["unshare", "--uts", sys.executable, "-B", __file__, str(build), str(ompi_info)]
        subprocess.run([INTEGRATION / "in-namespaces", *inside], check=True)


if __name__ == "__main__":
    BUILD, OMPI_INFO = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).absolute()
    if "MCA_PARAMS_IN_NAMESPACES" in os.environ:
        measure_in_namespaces(Path(tempfile.mkdtemp(dir="/run")), BUILD, OMPI_INFO)
    else:
        in_a_launcher(BUILD, OMPI_INFO)
