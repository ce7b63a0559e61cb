"""Usage: shapes.py BUILD OMPI_INFO. Lint and diff on files that tempt a tool to be quadratic."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import Command, median_seconds, peak_megabytes, report

GROWTH_MAX = 15


@dataclass
class Shape:
    """A file for the hosts n1 to nN, and an edit that changes one of its values."""

    text: str
    host_count: int
    edit: tuple[str, str]
    lint_flags: tuple[str, ...] = ()


def wide_ranges(scale: int) -> Shape:
    """Each range covers half of the hosts, and starts a little after the one before."""
    hosts, count = 10_000 * scale, 100 * scale
    starts = range(1, hosts // 2, hosts // 2 // count)
    text = "".join(
        f"[n[{first}-{first + hosts // 2}]]\nbtl_tcp_sndbuf = {first}\nenv.K{n % 7} = {n}\n"
        for n, first in enumerate(starts)
    )
    return Shape(text, hosts, ("sndbuf = 1\n", "sndbuf = 2\n"))


def global_keys(scale: int) -> Shape:
    hosts = 3_000 * scale
    text = "".join(f"env.K{n} = {n}\n" for n in range(100 * scale))
    text += "".join(f"[n{n}]\nbtl_tcp_sndbuf = {n}\n" for n in range(1, hosts + 1))
    return Shape(text, hosts, ("env.K1 = 1\n", "env.K1 = 2\n"))


def nested_ranges(scale: int) -> Shape:
    hosts = 300 * scale
    text = "".join(f"[n[1-{n}]]\nbtl_tcp_sndbuf = {n}\n" for n in range(hosts, 0, -1))
    return Shape(text, hosts, ("sndbuf = 7\n", "sndbuf = 8\n"))


def own_eager_limits(scale: int) -> Shape:
    """Every finding names the same scattered half of the hosts as the others."""
    hosts = 2_000 * scale
    text = "[*]\nbtl_tcp_eager_limit = 4096\n"
    text += "".join(f"[n{n}]\nbtl_tcp_eager_limit = {8192 + n}\n" for n in range(1, hosts, 2))
    return Shape(text, hosts, ("limit = 4096\n", "limit = 2048\n"), ("--format=json",))


SHAPES: dict[str, Callable[[int], Shape]] = {
    "wide ranges": wide_ranges,
    "global keys": global_keys,
    "nested ranges": nested_ranges,
    "own limits, JSON": own_eager_limits,
}


def write_commands(shape: Shape, stem: Path, build: Path, registry: Path) -> dict[str, Command]:
    old, new = stem.with_suffix(".ini"), stem.with_suffix(".new")
    old.write_text(shape.text)
    new.write_text(shape.text.replace(*shape.edit))
    hosts = f"--hosts=n[1-{shape.host_count}]"
    linter = build / "tools/mca-params-lint/mca-params-lint"
    return {
        "lint": [linter, "--registry", registry, hosts, *shape.lint_flags, old],
        "diff": [build / "tools/mca-params/mca-params", "diff", old, new, hosts],
    }


def compare(name: str, usual: Command, tenfold: Command) -> None:
    results = [subprocess.run(it, capture_output=True, check=False) for it in (usual, tenfold)]
    status = results[0].returncode
    if status > 1:
        raise RuntimeError(results[0].stderr.decode())

    # Ten small runs around each large one, so that both meet the same load for as long.
    times = median_seconds([*[usual] * 5, tenfold, *[usual] * 5], rounds=3, status=status)
    large = times.pop(5)
    small = sum(times) / len(times)
    report(f"{name}, time", large / small, GROWTH_MAX, f"{large:.3f} s / {small:.3f} s")
    small, large = peak_megabytes(usual), peak_megabytes(tenfold)
    report(f"{name}, memory", large / small, GROWTH_MAX, f"{large:.0f} MB / {small:.0f} MB")
    small, large = (len(result.stdout) for result in results)
    report(f"{name}, output", max(large, 1) / max(small, 1), GROWTH_MAX, f"{large} B / {small} B")


def quadratic_shapes(folder: Path, build: Path, registry: Path) -> None:
    """The registry is the saved output of ompi_info --all --parsable."""
    for label, make in SHAPES.items():
        usual, tenfold = (
            write_commands(make(scale), folder / f"{make.__name__}-{scale}", build, registry)
            for scale in (1, 10)
        )
        for tool, command in usual.items():
            compare(f"tenfold {tool}, {label}", command, tenfold[tool])


def main(folder: Path, build: Path, ompi_info: str) -> None:
    registry = folder / "registry"
    listing = subprocess.run([ompi_info, "--all", "--parsable"], check=True, capture_output=True)
    registry.write_bytes(listing.stdout)
    quadratic_shapes(folder, build, registry)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]).resolve(), sys.argv[2])
