"""Usage: exec_cost.py BUILD OMPI_INFO. What `mca-params exec` adds to each rank's start."""

import os
import sys
import tempfile
from pathlib import Path

from measure import median_seconds, report

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/mca-params.ini"


def exec_cost(build: Path, ompi_info: Path) -> None:
    """Against asking that ompi_info for its folder. The goal is for builds where that is slow."""
    with tempfile.TemporaryDirectory() as home:
        user_folder = Path(home, ".openmpi")
        user_folder.mkdir()
        (user_folder / "mca-params.ini").write_bytes(EXAMPLE.read_bytes())
        env = ["env", f"HOME={home}", f"PATH={ompi_info.parent}:{os.environ['PATH']}"]
        bare, wrapped, asking = median_seconds(
            [
                [*env, "true"],
                [*env, build / "tools/mca-params/mca-params", "exec", "true"],
                [*env, "ompi_info", "--path", "sysconfdir"],
            ],
            rounds=21,
        )
    ours, theirs = wrapped - bare, asking - bare
    detail = f"{ours * 1e3:.1f} ms / {theirs * 1e3:.1f} ms, {ompi_info}"
    report("exec / ompi_info --path", ours / theirs, 0.05 if theirs > 0.2 else None, detail)


if __name__ == "__main__":
    exec_cost(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
