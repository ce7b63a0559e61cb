"""Usage: basics.py BUILD OMPI_INFO. One host, one rank, and a cluster at two sizes."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from clusters import Cluster, glob_section, mixed_section, star_section
from measure import Command, median_seconds, peak_megabytes, report, seconds_once
from ranks import Ranks, in_a_rank, many_variables

BUILD, OMPI_INFO = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
TOOL = BUILD / "tools/mca-params/mca-params"
LINT = BUILD / "tools/mca-params-lint/mca-params-lint"
SECTIONS = 10_000


def show_one_host(cluster: Cluster) -> None:
    host = cluster.last_host
    ours, ssh, grep = median_seconds(
        [
            [TOOL, "show", "--file", cluster.ini, host],
            ["ssh", "-G", "-T", "-F", cluster.write_ssh_config(), host],
            ["grep", "-c", r"^\[", cluster.ini],
        ],
        rounds=101,
    )
    report("show HOST / ssh -G", ours / ssh, 0.25, f"{ours * 1e3:.1f} ms / {ssh * 1e3:.1f} ms")
    report("show HOST / grep -c", ours / grep, None, f"{ours * 1e3:.1f} ms / {grep * 1e3:.1f} ms")


def cluster_commands(cluster: Cluster, registry: Path) -> dict[str, Command]:
    hosts: Command = ["--hostfile", cluster.hostfile]
    return {
        "lint": [LINT, "--registry", registry, *hosts, cluster.ini],
        "show --hosts": [TOOL, "show", "--file", cluster.ini, *hosts],
        "diff": [TOOL, "diff", cluster.ini, cluster.edited, *hosts],
    }


def lint_beside_nodeset(cluster: Cluster, registry: Path) -> None:
    lint = cluster_commands(cluster, registry)["lint"]
    (ours,) = median_seconds([lint], rounds=5)
    theirs = seconds_once(["nodeset", "-f"], stdin=cluster.hostfile)
    report("lint / nodeset -f", ours / theirs, 0.1, f"{ours:.2f} s / {theirs:.2f} s")
    report("lint, peak memory", peak_megabytes(lint), 256, "", " MB")


def growth(name: str, usual: Command, tenfold: Command) -> None:
    # Ten small runs around each large one, so that both meet the same load for as long.
    times = median_seconds(
        [*[usual] * 5, tenfold, *[usual] * 5], rounds=3, status=int(name.startswith("diff"))
    )
    large = times.pop(5)
    small = sum(times) / len(times)
    report(f"tenfold {name}, time", large / small, 15, f"{large:.2f} s / {small:.2f} s")
    small, large = peak_megabytes(usual), peak_megabytes(tenfold)
    report(f"tenfold {name}, memory", large / small, 15, f"{large:.0f} MB / {small:.0f} MB")


def main(folder: Path) -> None:
    os.environ["HOME"] = str(folder)
    registry = folder / "registry"
    registry.write_bytes(
        subprocess.run([OMPI_INFO, "--all", "--parsable"], check=True, capture_output=True).stdout
    )
    mixed = Cluster.write(folder / "mixed", mixed_section, SECTIONS)
    stars = Cluster.write(folder / "starry", star_section, SECTIONS)

    show_one_host(Cluster.write(folder / "globs", glob_section, SECTIONS))
    ranks = Ranks(folder, BUILD, OMPI_INFO)
    in_a_rank(ranks, mixed, stars)
    many_variables(ranks)
    lint_beside_nodeset(mixed, registry)
    for label, usual, kind in [("", mixed, mixed_section), (", '*' first", stars, star_section)]:
        tenfold = Cluster.write(folder / f"tenfold-{kind.__name__}", kind, 10 * SECTIONS)
        larger = cluster_commands(tenfold, registry)
        for name, command in cluster_commands(usual, registry).items():
            growth(name + label, command, larger[name])
        if usual is mixed:
            growth(
                "import",
                [TOOL, "import", usual.write_flat_files()],
                [TOOL, "import", tenfold.write_flat_files()],
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
