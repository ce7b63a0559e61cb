"""What a generated file of groups costs a rank. Alone: groups.py BUILD [OMPI_INFO]."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import report
from ranks import Ranks

LINES = 10_000
LINES_PER_SECTION = 100


def like_sinfo(number: int, sections: int) -> str:
    """One host on each line, and the groups in turn."""
    return f"@group{number % sections} = node{number:07}\n"


def with_ranges(number: int, sections: int) -> str:
    """Nine in ten define a rack, and the tenth puts those racks into a group that is in use."""
    if number % 10 < 9:
        return f"@rack{number} = r{number}n[01-32], !r{number}n07\n"
    racks = ", ".join(f"@rack{rack}" for rack in range(number - 9, number))
    return f"@group{number // 10 % sections} = {racks}\n"


def write_file(path: Path, line: Callable[[int, int], str], lines: int) -> Path:
    sections = lines // LINES_PER_SECTION
    text = [line(number, sections) for number in range(lines)]
    text += [
        f"[@group{number}{', !interface=ib0' if number % 2 else ''}]\n"
        f"btl_tcp_bandwidth = eth0={1000 + number}\n"
        for number in range(sections)
    ]
    path.write_text("".join(text))
    return path


def groups_in_a_rank(ranks: Ranks) -> None:
    shapes = {"sinfo": (like_sinfo, "node0009999"), "nested": (with_ranges, "r9998n01")}
    cases = {"without": ranks.environment("without-groups")}
    for name, (line, host) in shapes.items():
        for lines in (LINES, 10 * LINES):
            ini = write_file(ranks.folder / f"groups-{name}-{lines}.ini", line, lines)
            cases[f"{name} {lines}"] = ranks.environment(ini.stem, ini, host)
    runs = [{name: ranks.run(env) for name, env in cases.items()} for _ in range(11)]
    whole = median(run["without"][2] for run in runs)
    for name in shapes:
        small, large = (
            median(run[f"{name} {lines}"][0] for run in runs) for lines in (LINES, 10 * LINES)
        )
        if not small:
            sys.exit("this needs an Open MPI that loads plug-ins")
        detail = f"{small * 1e3:.2f} ms / {whole * 1e3:.0f} ms"
        most = 1.5 if name == "sinfo" else None
        report(f"plug-in / MPI, 10,000 group lines, {name}", 100 * small / whole, most, detail, "%")
        detail = f"{large * 1e3:.1f} ms / {small * 1e3:.2f} ms"
        report(f"tenfold group lines, {name}", large / small, 15, detail)


def main() -> None:
    ompi_info = sys.argv[2] if len(sys.argv) > 2 else shutil.which("ompi_info")
    if len(sys.argv) < 2 or not ompi_info:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        groups_in_a_rank(Ranks(Path(folder), Path(sys.argv[1]).resolve(), Path(ompi_info)))


if __name__ == "__main__":
    main()
