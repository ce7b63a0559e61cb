"""Usage: links.py BUILD OMPI_INFO

`mca-params measure` on shaped links, and a job with its file beside stock Open MPI. The hosts are
network namespaces, so this runs itself again in namespaces of its own.
"""

import json
import re
import sys
from pathlib import Path
from statistics import median

from measure import report
from shaped_hosts import ShapedHosts, can_make_hosts, is_in_namespaces, run_in_namespaces

RATES = {"eth0": 100, "eth1": 900}
# Eight pairs at the rates above would measure this machine's processors, not the links.
RATES_OF_MANY = {"eth0": 50, "eth1": 200}


def worst_error(hosts: ShapedHosts, rates: dict[str, int]) -> tuple[float, str]:
    """In percent, with the link that has it."""
    errors = []
    for host in hosts.names:
        shown = json.loads(hosts.run(host, hosts.tool, "show", "--format", "json").stdout)
        values = {setting["key"]: setting["value"] for setting in shown["settings"]}
        for name, rate in rates.items():
            found = int(values[f"btl_tcp_bandwidth_{name}"])
            errors.append((100 * abs(found - rate) / rate, f"{found} Mbps for {rate}"))
    return max(errors)


def measure_once(hosts: ShapedHosts) -> float:
    """Deploys the file, and returns the seconds of the process that ran longest."""
    result = hosts.mpirun("time", "-f", "took %e", hosts.tool, "measure")
    hosts.deploy(result.stdout)
    return max(map(float, re.findall(r"took ([\d.]+)", result.stderr)))


def measure_on(hosts: ShapedHosts, rates: dict[str, int]) -> None:
    label = f"measure, {len(hosts.names)} hosts"
    seconds = median(measure_once(hosts) for _ in range(3))
    detail = f"{seconds:.2f} s / {len(rates)} live networks"
    report(f"{label}, time for a network", seconds / len(rates), 3, detail, " s")
    error, link = worst_error(hosts, rates)
    report(f"{label}, worst error", error, 10, link, "%")


def job_beside_stock(hosts: ShapedHosts) -> None:
    def median_mbps(*flags: str) -> float:
        return median(hosts.job_mbps(*flags) for _ in range(3))

    tuned = median_mbps()
    hosts.deploy("")
    # Left to itself, stock Open MPI would take docker0 too, and hang.
    stock = median_mbps("--mca", "btl_tcp_if_include", ",".join(RATES))
    total = sum(RATES.values())
    shortfall = 100 * (1 - tuned / total)
    report("job, short of the links' sum", shortfall, 15, f"{tuned:.0f} of {total} Mbps", "%")
    report("job, measured / stock", tuned / stock, None, f"{tuned:.0f} Mbps / {stock:.0f} Mbps")


def measure_all(build: Path, ompi_info: Path) -> None:
    for count, rates in [(2, RATES), (3, RATES), (16, RATES_OF_MANY)]:
        hosts = ShapedHosts(build, ompi_info, [f"of{count}n{i + 1:02}" for i in range(count)])
        hosts.add_networks(rates)
        hosts.add_dead_docker_bridges()
        measure_on(hosts, rates)
        if count == 2:
            job_beside_stock(hosts)


def main(build: Path, ompi_info: Path) -> None:
    if is_in_namespaces():
        measure_all(build, ompi_info)
    elif can_make_hosts():
        run_in_namespaces(__file__, build, ompi_info)
    else:
        print("links: left out, since this machine allows no network namespaces")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
