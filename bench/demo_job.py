"""Usage: demo_job.py BUILD OMPI_INFO. The end of scripts/demo: measure, then check."""

import re
import sys
from pathlib import Path

from links import RATES
from shaped_hosts import ShapedHosts, can_make_hosts, is_in_namespaces, run_in_namespaces


def say(text: str) -> None:
    print(text, flush=True)


def stream(hosts: ShapedHosts, *flags: str) -> float:
    """Runs the job, says how it went, and returns its Mbps."""
    say(" ".join(["$ mpirun -N 1", *flags, "stream"]))
    earlier = {name: hosts.sent_bytes(name) for name in RATES}
    mbps = hosts.job_mbps(*flags)
    sent = {name: hosts.sent_bytes(name) - earlier[name] for name in RATES}
    fastest = max(RATES, key=RATES.__getitem__)
    say(f"{mbps:.0f} Mbps, {sent[fastest] / sum(sent.values()):.0%} of it over {fastest}\n")
    return mbps


def flags_for_both_links(hosts: ShapedHosts) -> list[str]:
    """A system's own file may confine TCP, as Debian sid's does to the loopback interface."""
    query = ["--parsable", "--param", "btl", "tcp"]
    listed = hosts.run(hosts.names[0], hosts.bin / "ompi_info", *query).stdout
    is_confined = re.search(r"btl_tcp_if_include:value:.", listed)
    return ["--mca", "btl_tcp_if_include", ",".join(RATES)] if is_confined else []


def before_and_after(hosts: ShapedHosts) -> None:
    hosts.add_networks(RATES)
    links = " and ".join(f"{name} at {mbps} Mbps" for name, mbps in RATES.items())
    say(f"Two hosts, made of network namespaces, are joined by {links}.")
    say("Stock Open MPI cannot tell which is which, and splits each message evenly.\n")
    before = stream(hosts, *flags_for_both_links(hosts))

    say("$ mpirun -N 1 mca-params measure | tee ~/.openmpi/mca-params.ini")
    result = hosts.mpirun(hosts.tool, "measure")
    hosts.deploy(result.stdout)
    say(result.stderr + result.stdout)

    after = stream(hosts)
    say(f"The same job is now {after / before:.1f} times as fast.")


def check(hosts: ShapedHosts, status: int) -> None:
    say("$ mpirun -N 1 mca-params check")
    say(hosts.mpirun(hosts.tool, "check", status=status).stdout)


def name_a_fault(hosts: ShapedHosts) -> None:
    say("\n== check says whether jobs run, and if not, why\n")
    check(hosts, status=0)
    say("Now a firewall drops what node2 sends to node1 over eth1. A job would hang in silence.\n")
    with hosts.firewall("node2", "eth1", "10.2.0.1"):
        check(hosts, status=1)


def main(build: Path, ompi_info: Path) -> None:
    if is_in_namespaces():
        hosts = ShapedHosts(build, ompi_info, ["node1", "node2"])
        before_and_after(hosts)
        name_a_fault(hosts)
    elif can_make_hosts():
        run_in_namespaces(__file__, build, ompi_info)
    else:
        say("This machine allows no network namespaces, so the two-host job is left out.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
