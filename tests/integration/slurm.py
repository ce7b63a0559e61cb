"""A real Slurm on test hosts that already exist and know each other's names."""

import shlex
import subprocess
import time

import pytest

from harness import ON_HOST, compile_with, run, write

CONF = """\
ClusterName=test
SlurmctldHost={controller}
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
# The default adds three seconds to each batch job.
SchedulerParameters=batch_sched_delay=0,sched_interval=1
# A busy machine is no reason to give up.
MessageTimeout=100
BatchStartTimeout=100
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
"""
CPUS = 8
# `sbatch --wait` looks after 2, 10 and 42 seconds.
SBATCH_AND_WAIT = """
rm -f "$0.status"
job=$(sbatch --parsable --output="$0.out" --error="$0.err" "$@")
while [ "$(squeue -h -j "$job")" ]; do sleep 0.1; done
cat "$0.out"
cat "$0.err" >&2
read -r status <"$0.status"
exit "$status"
"""


class Slurm:
    """Runs until the end of a `with` block.

    `nodes` maps Slurm's node names to host names. `partitions` maps names to lists of node names,
    beside the default partition, `all`. Keep `folder` short, since sockets go below it.

    The methods that start a job take an `OpenMpi` first, and the options of `OpenMpi.on` last.
    """

    def __init__(self, folder, controller, nodes, partitions=None):
        self.folder = folder
        self.controller = controller
        self.nodes = nodes
        self.daemons = []
        lines = [f"NodeName={name} NodeHostname={host} CPUs={CPUS}" for name, host in nodes.items()]
        lines.append("PartitionName=all Nodes=ALL Default=YES")
        for name, members in (partitions or {}).items():
            lines.append(f"PartitionName={name} Nodes={','.join(members)}")
        text = CONF.format(controller=controller, folder=folder) + "\n".join(lines) + "\n"
        self.environment = {"SLURM_CONF": str(write(folder / "slurm.conf", text))}
        write(folder / "cgroup.conf", "CgroupPlugin=cgroup/v1\n")

    def __enter__(self):
        compile_with("cc", "no_setgroups", self.folder / "no_setgroups")
        self._start(self.controller, "slurmctld", "-D")
        for name, host in self.nodes.items():
            (self.folder / name).mkdir()
            # Without this, a stock 5.0 cannot start a third rank on a node that has two names.
            self._start(host, f"PMIX_HOSTNAME={name}", "slurmd", "-D", "-N", name)
        self.wait_until_idle()
        return self

    def __exit__(self, *_):
        for daemon in self.daemons:
            daemon.kill()
            daemon.wait()

    def _shell_command(self, *command):
        words = ["env", *(f"{k}={v}" for k, v in self.environment.items()), *command]
        return "exec " + shlex.join(map(str, words))

    def _start(self, host, *command):
        words = [ON_HOST, host, self._shell_command(self.folder / "no_setgroups", "env", *command)]
        with open(self.folder / f"{host}.log", "a") as log:
            self.daemons.append(
                subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/")
            )

    def logs(self):
        return "".join(f"{log}:\n{log.read_text()[-3000:]}" for log in self.folder.glob("*.log"))

    def wait_until_idle(self):
        deadline = time.monotonic() + 120
        while self.run("sinfo", "-h", "-o", "%T", status=None).stdout.split() != ["idle"]:
            assert all(daemon.poll() is None for daemon in self.daemons), self.logs()
            assert time.monotonic() < deadline, self.logs()
            time.sleep(0.1)

    def reset(self):
        """Frees the nodes, so that a job that hung fails only its own test."""
        self.run("scancel", "--user=root", "--signal=KILL", "--full", status=None)
        self.run("scancel", "--user=root")
        self.wait_until_idle()

    def run(self, *command, **options):
        """Runs a command such as `sinfo` on the controller."""
        return run(ON_HOST, self.controller, self._shell_command(*command), **options)

    def _submit(self, mpi, client, *arguments, tasks_per_node=1, env=None, **options):
        size = [f"--nodes={len(self.nodes)}", f"--ntasks-per-node={tasks_per_node}"]
        env = {**self.environment, **(env or {})}
        return mpi.on(self.controller, *client, *size, *arguments, env=env, **options)

    def require(self, pmi):
        if pmi not in self.run("srun", "--mpi=list").stdout.split():
            pytest.skip(f"this Slurm was built without {pmi}")

    def srun(self, mpi, *command, pmi="pmix", flags=(), **options):
        self.require(pmi)
        return self._submit(mpi, ["srun"], f"--mpi={pmi}", *flags, *command, **options)

    def salloc(self, mpi, *command, **options):
        """The command runs once, on the controller."""
        return self._submit(mpi, ["salloc", "--quiet"], *command, **options)

    def sbatch(self, mpi, *command, **options):
        """The command runs once, on the first node. The result holds its output and status."""
        script = f"#!/bin/sh\n{shlex.join(map(str, command))}\necho $? >{self.folder}/batch.status"
        client = ["sh", "-ec", SBATCH_AND_WAIT, self.folder / "batch"]
        return self._submit(mpi, client, stdin=script, **options)

    def launch(self, launcher, mpi, *command, flags=(), **options):
        """Starts ranks on every node in one of the LAUNCHERS' ways. `flags` go to srun or mpirun."""
        if launcher == "srun":
            return self.srun(mpi, *command, flags=flags, **options)
        allocate = {"salloc": self.salloc, "sbatch": self.sbatch}[launcher]
        mpirun = [mpi.command("mpirun"), "--bind-to", "none", *flags]
        return allocate(mpi, *mpirun, *command, **options)


# `srun --mpi=pmix`, and `mpirun` inside each kind of allocation.
LAUNCHERS = ["srun", "salloc", "sbatch"]
