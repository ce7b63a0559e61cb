"""Checks what tests/follow-readme has really installed."""

import os
import shutil
import sys
from pathlib import Path

from harness import HEAD, HERE, NODE1, NODE2, ON_HOST, OpenMpi, by_host, make_hosts, run, write

scratch = Path("/run/mca")
scratch.mkdir()
os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), PYTHON=sys.executable)
make_hosts(scratch)
mpi = OpenMpi(shutil.which("ompi_info"), scratch, is_private=False)


def check_a_job(*before, **options):
    rank = mpi.program("probe"), "traffic", "btl_tcp_if_include", "btl_tcp_bandwidth_ib0"
    mpirun = mpi.command("mpirun"), "--bind-to", "none", "--host", f"{NODE1},{NODE2}"
    ranks = by_host(mpi.on(HEAD, *before, *mpirun, *rank, **options))
    assert ranks[NODE1]["btl_tcp_bandwidth_ib0"] == ("2000", f"file ({mpi.ini}:3)"), ranks
    assert ranks[NODE2]["btl_tcp_if_include"] == ("eth0,myri0", f"file ({mpi.ini}:6)"), ranks


check_a_job()
print(f"A job on two hosts obeys {mpi.ini}.")

# The launch node gets a copy of the folder without the INI. The agent leaves that mount behind.
bare = shutil.copytree(mpi.sysconfdir, scratch / "bare", ignore=lambda *_: [mpi.ini.name])
mount = f'mount --bind {bare} {mpi.sysconfdir} && exec "$@"'
leave = f'umount {mpi.sysconfdir} && exec {ON_HOST} "$@"'
agent = write(scratch / "agent", f"#!/bin/sh\nexec unshare -m sh -c '{leave}' sh \"$@\"\n")
agent.chmod(0o755)
agents = dict.fromkeys(["OMPI_MCA_plm_rsh_agent", "PRTE_MCA_plm_ssh_agent"], agent)
check_a_job("sh", "-c", mount, "sh", env=agents)
print("It does so too where the launch node has no INI.")

print(mpi.on(NODE1, "mca-params", "status").stdout, end="")

flags = run("pkg-config", "--cflags", "--libs", "mca-params").stdout.split()
run("cc", HERE / "programs/lookup.c", *flags, "-o", scratch / "lookup")
found = run(scratch / "lookup", mpi.ini, NODE1, "btl_tcp_bandwidth_ib0").stdout
assert found == "2000 from line 3\n", found
print("A program that is built through pkg-config runs.")
