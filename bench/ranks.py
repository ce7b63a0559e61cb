"""What the plug-in costs inside a rank."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from clusters import Cluster
from measure import report

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parent / "examples/mca-params.ini"


class Ranks:
    """Singleton ranks whose home folder holds the plug-in and an INI, or nothing."""

    def __init__(self, folder: Path, build: Path, ompi_info: Path) -> None:
        self.folder = folder
        self.build = build
        self.program = folder / "rank_cost"
        compilers = (ompi_info.with_name(name) for name in ("mpicc.openmpi", "mpicc"))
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
            shutil.copy(self.build / "src/mca_if_ini.so", components)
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
            bool(re.search(r"mca-params[\w-]*\.(ini|conf|d)", call)) for call in on_disk
        )
        report(
            "file system calls of the plug-in",
            len(on_disk),
            None,
            f"{configuration} on parameter files, the rest the loader's; the whole rank makes {whole.count(chr(10))}",
        )


def in_a_rank(ranks: Ranks, large: Cluster, stars: Cluster) -> None:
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


def many_variables(ranks: Ranks) -> None:
    cases = []
    for count in (2_000, 20_000):
        ini = ranks.folder / f"variables-{count}.ini"
        ini.write_text("".join(f"env.KEY_{number} = {number}\n" for number in range(count)))
        cases.append(ranks.environment(ini.stem, ini))
    runs = [[ranks.run(env) for env in cases] for _ in range(7)]
    for what, column in [("the plug-in's time", 0), ("its heap", 1), ("the rank's time", 2)]:
        small, large = (median(run[case][column] for run in runs) for case in (0, 1))
        report(f"tenfold env. keys, {what}", large / small, 15, f"{large:.3g} / {small:.3g}")
