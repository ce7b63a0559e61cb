"""Usage: check_cost.py BUILD OMPI_INFO

`mca-params check` on 16 hosts: beside a bare MPI job with the same messages, and the time that it
takes to name a fault. The hosts are network namespaces, so this runs itself again in its own.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import report
from shaped_hosts import ShapedHosts, can_make_hosts, configure, is_in_namespaces, run_in_namespaces

ROUNDS = 5
INI = "oob_tcp_if_include = eth0\nbtl_tcp_if_include = eth1\n"


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def beside_a_bare_job(hosts: ShapedHosts, label: str) -> None:
    bare = hosts.compile("every_pair")
    jobs = [lambda: hosts.mpirun(hosts.tool, "check"), lambda: hosts.mpirun(bare)]
    table = [[seconds(job) for job in jobs] for _ in range(ROUNDS)]
    checked, plain = (median(column) for column in zip(*table))
    report(label, checked / plain, 3, f"{checked:.2f} s / {plain:.2f} s")


def time_to_name(hosts: ShapedHosts, label: str, kind: str) -> None:
    start = time.perf_counter()
    result = hosts.mpirun(hosts.tool, "check", "--format", "json", status=1)
    elapsed = time.perf_counter() - start
    faults = json.loads(result.stdout)["faults"]
    if [fault["kind"] for fault in faults] != [kind]:
        raise RuntimeError(f"{label} is not what check names: {faults}")
    report(f"check, time to name {label}", elapsed, 20, f"{kind}: {faults[0]['hosts']}", " s")


def name_faults(hosts: ShapedHosts) -> None:
    one, other = hosts.names[1], hosts.names[7]
    port = hosts.port(other, "eth1")

    with hosts.firewall(one, "eth1", "10.2.0.8"):
        time_to_name(hosts, "a firewall", "unreachable")

    configure("ip", f"link set {port} down")
    time_to_name(hosts, "a dead link", "dead-device")
    configure("ip", f"link set {port} up")

    for host in hosts.names:
        # With segmentation offload, a veth passes packets of any size.
        configure("ip", "link set eth1 mtu 9000 gso_max_segs 1", host=host)
        configure(
            "ip", f"link set {hosts.port(host, 'eth1')} mtu {1500 if host == other else 9000}"
        )
    time_to_name(hosts, "a small MTU", "mtu")


def measure_all(build: Path, ompi_info: Path) -> None:
    hosts = ShapedHosts(build, ompi_info, [f"n{number:02}" for number in range(1, 17)])
    hosts.add_networks({"eth0": None, "eth1": None})
    hosts.deploy(INI)
    beside_a_bare_job(hosts, "check / a bare job, 16 hosts")
    # A bandwidth makes check time the links. This one is so low that two cores can reach it.
    hosts.deploy(INI + "btl_tcp_bandwidth = eth1=200\n")
    beside_a_bare_job(hosts, "the same, with a bandwidth in the file")
    hosts.deploy(INI)
    name_faults(hosts)


def main(build: Path, ompi_info: Path) -> None:
    if is_in_namespaces():
        measure_all(build, ompi_info)
    elif can_make_hosts():
        run_in_namespaces(__file__, build, ompi_info)
    else:
        print("check: left out, since this machine allows no network namespaces")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
