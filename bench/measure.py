"""Times whole processes, in turns, so that a change in the machine's load hits all alike."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

Command = Sequence[str | Path]


def seconds_once(command: Command, status: int = 0, stdin: Path = Path(os.devnull)) -> float:
    files = [
        (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
        # It discards output too. With /dev/null, grep would stop at the first match.
        (os.POSIX_SPAWN_OPEN, 1, "/dev/zero", os.O_WRONLY, 0),
    ]
    if status:  # Such a command's complaints are expected.
        files.append((os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0))
    start = time.perf_counter()
    process = os.posix_spawnp(command[0], tuple(command), os.environ, file_actions=files)
    result = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    elapsed = time.perf_counter() - start
    if result != status:
        raise RuntimeError(f"{command} gave {result}, not {status}")
    return elapsed


def median_seconds(
    commands: Sequence[Command], rounds: int, status: int = 0, stdin: Path = Path(os.devnull)
) -> list[float]:
    table = [[seconds_once(command, status, stdin) for command in commands] for _ in range(rounds)]
    return [median(column) for column in zip(*table)]


def peak_megabytes(command: Command) -> float:
    """Through time(1): a child of ours would count this process's memory as its own."""
    result = subprocess.run(
        ["time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=False,
    )
    return int(result.stderr.split()[-1]) / 1024


def report(what: str, figure: float, most: float | None, detail: str, unit: str = "") -> None:
    goal = "" if most is None else f"{'within' if figure <= most else 'MISSES'} {most:g}{unit}"
    print(f"{what:<44} {figure:7.2f}{unit:<3} {goal:<14} {detail}", flush=True)
