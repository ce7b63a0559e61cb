"""Usage: benchmark.py BUILD OMPI_INFO. docs/performance.md explains the figures."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from clusters import Cluster, glob_section, mixed_section, star_section
from measure import Command, median_seconds, peak_megabytes, report, seconds_once

HERE = Path(__file__).resolve().parent
BUILD, OMPI_INFO = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
TOOL = BUILD / "tools/mca-params/mca-params"
LINT = BUILD / "tools/mca-params-lint/mca-params-lint"
EXAMPLE = HERE.parent / "examples/mca-params.ini"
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


class Ranks:
    """Singleton ranks whose home folder holds the plug-in and an INI, or nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.program = folder / "rank_cost"
        compilers = (OMPI_INFO.with_name(name) for name in ("mpicc.openmpi", "mpicc"))
        compiler = next(path for path in compilers if path.exists())
        flags = ["-D_GNU_SOURCE", "-O2", "-rdynamic", "-o", str(self.program)]
        subprocess.run(
            [compiler, HERE / "rank_cost.c", *flags],
            check=True,
            env={**os.environ, "OMPI_CC": "cc"},
        )

    def environment(self, name: str, ini: Path | None = None, host: str = "") -> dict[str, str]:
        components = self.folder / name / ".openmpi/components"
        components.mkdir(parents=True)
        if ini:
            shutil.copy(BUILD / "src/mca_if_ini.so", components)
            shutil.copy(ini, components.parent / "mca-params.ini")
        # The made-up hosts' interfaces do not exist here.
        return {
            **os.environ,
            "HOME": str(self.folder / name),
            "OMPI_MCA_mca_base_ini_hostname": host,
            "OMPI_MCA_btl": "self",
        }

    def run(self, env: dict[str, str], *wrapper: str | Path) -> list[float]:
        output = subprocess.run(
            [*wrapper, self.program], env=env, check=True, stdout=subprocess.PIPE
        )
        return [float(word) for word in output.stdout.split()]

    def count_file_calls(self, env: dict[str, str]) -> None:
        trace = self.folder / "trace"
        self.run(env, "strace", "-y", "-o", trace, "-e", "trace=%file,read,pread64")
        whole = trace.read_text()
        calls = whole.split("/rank-cost-mark")[1].splitlines()[1:-1]
        on_disk = [call for call in calls if "memfd:" not in call and "/proc/self" not in call]
        configuration = sum(
            bool(re.search(r"mca-params[\w-]*\.(ini|conf)", call)) for call in on_disk
        )
        report(
            "file system calls of the plug-in",
            len(on_disk),
            None,
            f"{configuration} on parameter files, the rest the loader's; the whole rank makes {whole.count(chr(10))}",
        )


def in_a_rank(folder: Path, large: Cluster, stars: Cluster) -> None:
    ranks = Ranks(folder)
    cases = {
        "without": ranks.environment("without"),
        "the example": ranks.environment("example", EXAMPLE, "gpu01"),
        "the large file": ranks.environment("large", large.ini, large.last_host),
        "the large file, '*' first": ranks.environment("stars", stars.ini, stars.last_host),
        "one section": ranks.environment("small", large.write_last_section(), large.last_host),
    }
    runs = [{name: ranks.run(env) for name, env in cases.items()} for _ in range(21)]
    seconds, heap, whole = (
        {name: median(run[name][i] for run in runs) for name in cases} for i in range(3)
    )
    if seconds["without"] or not seconds["the example"]:
        sys.exit("this needs an Open MPI that loads plug-ins, and does not have ours installed")

    for name, most in [
        ("the example", 0.5),
        ("the large file", 1.5),
        ("the large file, '*' first", 1.5),
    ]:
        detail = f"{seconds[name] * 1e3:.2f} ms / {whole['without'] * 1e3:.0f} ms"
        report(f"plug-in / MPI, {name}", 100 * seconds[name] / whole["without"], most, detail, "%")
    kept, least = heap["the large file"] / 1024, heap["one section"] / 1024
    report(
        "heap kept, large file - one section",
        kept - least,
        16,
        f"{kept:.1f} KB - {least:.1f} KB",
        " KB",
    )
    ranks.count_file_calls(cases["the large file"])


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
    report("lint / nodeset -f", ours / theirs, 0.25, f"{ours:.2f} s / {theirs:.2f} s")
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
    in_a_rank(folder, mixed, stars)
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
