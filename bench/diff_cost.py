"""Usage: diff_cost.py BUILD. How `diff` grows with the sections that it cannot decide."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Command, median_seconds, report

TOOL = Path(sys.argv[1]).resolve() / "tools/mca-params/mca-params"


def rank_header(number: int) -> str:
    return f"local_rank={number}"


def network_header(number: int) -> str:
    return f"network=10.{number // 256}.{number % 256}.0/24"


def one_changed_line(folder: Path, header: Callable[[int], str], sections: int) -> Command:
    old, new = (folder / f"{header.__name__}-{sections}.{age}" for age in ("old", "new"))
    text = "".join(f"[{header(n)}]\nenv.UCX_NET_DEVICES = mlx5_{n}:1\n" for n in range(sections))
    old.write_text(text)
    new.write_text(text.replace("mlx5_7:1", "mlx5_7:2"))
    return [TOOL, "diff", old, new, "--hosts", "node[001-100]"]


def growth(folder: Path, name: str, header: Callable[[int], str], sizes: list[int]) -> None:
    commands = [one_changed_line(folder, header, size) for size in sizes]
    seconds = median_seconds(commands, rounds=11, status=1)
    for size, time in zip(sizes[1:], seconds[1:]):
        report(
            f"diff, {size} / {sizes[0]} {name} sections",
            time / seconds[0],
            15,
            f"{time * 1e3:.1f} ms / {seconds[0] * 1e3:.1f} ms",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        growth(Path(scratch), "local_rank=", rank_header, [16, 64, 128, 160])
        growth(Path(scratch), "network=", network_header, [25, 250])
