"""Usage: demo_job.py BUILD OMPI_INFO. The end of scripts/demo: a job before and after measure."""

import sys
from pathlib import Path

from links import RATES
from shaped_hosts import ShapedHosts, can_make_hosts, is_in_namespaces, run_in_namespaces


def say(text: str) -> None:
    print(text, flush=True)


def before_and_after(hosts: ShapedHosts) -> None:
    hosts.add_networks(RATES)
    links = " and ".join(f"{name} at {mbps} Mbps" for name, mbps in RATES.items())
    say(f"Two hosts, made of network namespaces, are joined by {links}.")
    say("Stock Open MPI cannot tell which is which, and splits each message evenly.\n")
    say("$ mpirun -N 1 stream")
    before = hosts.job_mbps()
    say(f"{before:.0f} Mbps\n")

    say("$ mpirun -N 1 mca-params measure | tee ~/.openmpi/mca-params.ini")
    result = hosts.mpirun(hosts.tool, "measure")
    hosts.deploy(result.stdout)
    say(result.stderr + result.stdout)

    say("$ mpirun -N 1 stream")
    after = hosts.job_mbps()
    say(f"{after:.0f} Mbps\n\nThe same job is now {after / before:.1f} times as fast.")


def main(build: Path, ompi_info: Path) -> None:
    if is_in_namespaces():
        before_and_after(ShapedHosts(build, ompi_info, ["node1", "node2"]))
    elif can_make_hosts():
        run_in_namespaces(__file__, build, ompi_info)
    else:
        say("This machine allows no network namespaces, so the two-host job is left out.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
