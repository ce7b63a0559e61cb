"""Runs programs/sweep_job.c on two hosts, and tells a stuck job from one that waits for a busy machine."""

import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from harness import NODE1, NODE2, ON_HOST, write

RANKS = 4
# A step that still moves bytes gets this many times the patience.
BUSY_STEP_FACTOR = 15
# For broadcasts, of any size and on any communicator, the linear algorithm.
TUNED_RULES = "1\n7\n1\n1\n1\n0 1 0 0\n"


def process_ids():
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def queue_times(pids):
    """The seconds for which each thread was ready to run but had no processor."""
    times = {}
    for pid in pids:
        try:
            for task in os.listdir(f"/proc/{pid}/task"):
                fields = Path(f"/proc/{pid}/task/{task}/schedstat").read_text().split()
                times[task] = int(fields[1]) / 1e9
        except (OSError, IndexError):
            continue
    return times


class Stopwatch:
    """The time since a sign of life changed, less the longest that any thread was kept waiting."""

    def __init__(self):
        self.sign, self.start, self.queued = None, 0, {}

    def read(self, sign, queued):
        if sign != self.sign:
            self.sign, self.start, self.queued = sign, time.monotonic(), queued
        lost = max((now - self.queued.get(task, 0) for task, now in queued.items()), default=0)
        return time.monotonic() - self.start - lost


def traffic():
    """The bytes that have crossed the switch, roughly: a keep-alive is no progress."""
    lines = Path("/proc/net/dev").read_text().splitlines()
    return sum(int(line.split(":")[1].split()[0]) for line in lines if "port" in line) // 4096


class Jobs:
    def __init__(self, mpi, busy_step_factor=BUSY_STEP_FACTOR):
        self.mpi, self.busy_step_factor = mpi, busy_step_factor
        self.count = 0
        self.folder = mpi.scratch / "job"
        self.program = mpi.program("sweep_job")

    def command(self):
        """The first host launches, so that a value for both hosts reaches every process."""
        env = self.mpi.launch_environment()
        settings = [f"{k}={v}" for k, v in env.items() if "_agent" in k or "ROOT" in k]
        hosts = f"{NODE1}:{RANKS // 2},{NODE2}:{RANKS // 2}"
        mpirun = [self.mpi.command("mpirun"), "--bind-to", "none", "--host", hosts, "-np", RANKS]
        words = shlex.join(map(str, ["env", *settings, *mpirun, self.program, self.folder]))
        # Whatever a stopped job leaves behind, processes or shared memory, goes with these.
        private = ["unshare", "--pid", "--ipc", "--fork", "--kill-child", "--mount-proc"]
        script = 'mount -t tmpfs tmpfs /dev/shm; "$@"'
        return [*private, "sh", "-ec", script, "sh", ON_HOST, NODE1, "exec", words]

    def is_stuck(self, job, others, patience):
        quiet, same_step = Stopwatch(), Stopwatch()
        while True:
            try:
                job.wait(0.2)
                return False
            except subprocess.TimeoutExpired:
                queued = queue_times(process_ids() - others)
            steps = (self.folder / "steps").stat().st_size
            if (
                quiet.read((steps, traffic(), set(queued)), queued) > patience
                or same_step.read(steps, queued) > patience * self.busy_step_factor
            ):
                return True

    def run(self, ini, flat="", patience=1.5):
        """None if the job ends well, or else what became of it, such as "hangs in bcast"."""
        self.count += 1
        shutil.rmtree(self.folder, ignore_errors=True)
        steps = write(self.folder / "steps", "")
        rules = write(self.folder / "rules", TUNED_RULES)
        write(self.mpi.ini, ini.format(folder=self.folder, rules=rules))
        self.mpi.add_to_conf(flat)
        others = process_ids()
        with (self.folder / "output").open("w") as output:
            job = subprocess.Popen(
                self.command(),
                env={**os.environ, "TMPDIR": str(self.folder), "HOME": str(self.folder)},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            stuck = self.is_stuck(job, others, patience)
        finally:
            job.kill()
            job.wait()
        while process_ids() - others:
            time.sleep(0.05)
        taken = steps.read_text().split()
        if job.returncode == 0 and taken.count("done") == RANKS:
            return None
        if wrong := re.search(rb"wrong data in \w+", (self.folder / "output").read_bytes()):
            return wrong[0].decode()
        return f"{'hangs' if stuck else 'fails'} in {taken[-1] if taken else 'the launch'}"
