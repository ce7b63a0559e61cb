"""Made-up clusters of any size: one section for every ten hosts."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Section = tuple[str, list[str]]


def glob_section(number: int) -> Section:
    return f"rack{number:06}n*", [f"rack{number:06}n{i:02}" for i in range(10)]


def mixed_section(number: int) -> Section:
    """A glob, a range whose prefix all others share, an exclusion, or a class."""
    first = number * 10
    kinds = [
        glob_section(number),
        (f"node[{first:07}-{first + 9:07}]", [f"node{first + i:07}" for i in range(10)]),
        (f"gpu{number}-[01-11], !gpu{number}-11", [f"gpu{number}-{i:02}" for i in range(1, 11)]),
        (f"c{number}[a-b]n?", [f"c{number}{row}n{i}" for row in "ab" for i in range(5)]),
    ]
    return kinds[number % len(kinds)]


def star_section(number: int) -> Section:
    """A suffix, a piece from the middle, or a range, each after a '*'."""
    first = number * 10
    kinds = [
        (f"*-r{number:06}", [f"n{i}-r{number:06}" for i in range(10)]),
        (f"*-g{number:06}-*", [f"n-g{number:06}-{i}" for i in range(10)]),
        (f"*x[{first:07}-{first + 9:07}]", [f"nx{first + i:07}" for i in range(10)]),
    ]
    return kinds[number % len(kinds)]


def body(number: int) -> str:
    return (
        "btl_tcp_if_include = eth0,ib0\n"
        f"btl_tcp_bandwidth = eth0=1000,ib0={2000 + number}\n"
        f"btl_tcp_latency = {1 + number % 50}\n"
    )


@dataclass
class Cluster:
    folder: Path
    sections: list[Section]

    @classmethod
    def write(cls, folder: Path, kind: Callable[[int], Section], size: int) -> "Cluster":
        cluster = cls(folder, [kind(number) for number in range(size)])
        folder.mkdir()
        text = "".join(f"[{it[0]}]\n{body(n)}" for n, it in enumerate(cluster.sections))
        cluster.ini.write_text(text)
        cluster.edited.write_text(text.replace("latency = 7\n", "latency = 70\n"))
        cluster.hostfile.write_text(
            "".join(f"{host}\n" for _, hosts in cluster.sections for host in hosts)
        )
        return cluster

    @property
    def ini(self) -> Path:
        return self.folder / "mca-params.ini"

    @property
    def edited(self) -> Path:
        return self.folder / "edited.ini"

    @property
    def hostfile(self) -> Path:
        return self.folder / "hosts"

    @property
    def last_host(self) -> str:
        return self.sections[-1][1][0]

    def write_last_section(self) -> Path:
        path = self.folder / "one-section.ini"
        path.write_text(f"[{self.sections[-1][0]}]\n{body(len(self.sections) - 1)}")
        return path

    def write_ssh_config(self) -> Path:
        path = self.folder / "ssh_config"
        blocks = (
            f"Host {header}\n  User u{n}\n  Port {2000 + n}\n  ConnectTimeout {1 + n % 50}\n"
            for n, (header, _) in enumerate(self.sections)
        )
        path.write_text("".join(blocks))
        return path

    def write_flat_files(self) -> Path:
        """A file for each host; those of one section are hard links, to spare the disk."""
        folder = self.folder / "flat"
        folder.mkdir()
        for number, (_, hosts) in enumerate(self.sections):
            first = folder / f"{hosts[0]}.conf"
            first.write_text(body(number))
            for host in hosts[1:]:
                os.link(first, f"{folder}/{host}.conf")
        os.sync()  # or the disk would still be busy while we measure
        return folder
