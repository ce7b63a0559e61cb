"""Usage: compile_releases.py RELEASES.txt TABLES.h TABLES.c. The text's top explains its form."""

import json
import re
import sys
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

ROW = re.compile(
    r"(?P<names>.+?)(?: -> (?P<value>.+?))?(?: @ (?:ompi|prrte|pmix|ucx) (?P<releases>[\d.-]+))?"
)
BRACES = re.compile(r"\{([^{}]*)\}")
HIGHEST = 999


class Fact(NamedTuple):
    name: str
    value: str
    first: int
    last: int


def version_number(version: str, filler: int) -> int:
    """As release_of() in release.c reads it: 5.0.11 is 5000011."""
    major, minor, patch = [*map(int, filter(None, version.split("."))), filler, filler, filler][:3]
    return (major * 1000 + minor) * 1000 + patch


def expand(name: str, choice: str = "") -> list[tuple[str, str]]:
    """Gives each name, with the choice from its last braces."""
    braces = BRACES.search(name)
    if not braces:
        return [(name, choice)]
    start, end = name[: braces.start()], name[braces.end() :]
    return [each for word in braces[1].split(",") for each in expand(start + word + end, word)]


def read_row(text: str) -> list[Fact]:
    row = ROW.fullmatch(text)
    if not row or "@" in row["names"] + (row["value"] or ""):
        sys.exit(f"cannot read the row: {text}")
    bounds = (row["releases"] or "-").split("-")
    first, last = version_number(bounds[0], 0), version_number(bounds[-1], HIGHEST)
    return [
        Fact(name, (row["value"] or "").replace("{}", choice), first, last)
        for word in row["names"].split()
        for name, choice in expand(word)
    ]


def read_tables(text: str) -> dict[str, list[Fact]]:
    tables: dict[str, list[Fact]] = {}
    for line in re.sub(r"\n +", " ", text).splitlines():
        if line.startswith("["):
            table = tables.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            table.extend(read_row(line))
    return tables


def header(tables: dict[str, list[Fact]]) -> str:
    traits = "".join(f"    TRAIT_{trait.name.upper()},\n" for trait in tables["traits"])
    declarations = "".join(f"extern const struct fact facts_{name}[];\n" for name in tables)
    return f"#pragma once\n\nenum trait {{\n{traits}}};\n\n{declarations}"


def rows_alike(facts: list[Fact]) -> list[int]:
    """The member of that name in struct fact, for the first of these rows."""
    names = [fact.name + "\0" for fact in facts[:255]]

    def count(start: str) -> int:
        return len(list(takewhile(lambda name: name.startswith(start), names)))

    return [count(names[0][: place + 1]) for place in range(8)]


def source(tables: dict[str, list[Fact]]) -> str:
    lines = ['#include "ompi/release.h"']
    for table, facts in tables.items():
        lines.append(f"const struct fact facts_{table}[] = {{")
        for place, (name, value, first, last) in enumerate(facts):
            texts = f"{json.dumps(name)}, {json.dumps(value)}"
            alike = ", ".join(map(str, rows_alike(facts[place:])))
            lines.append(f"    {{{texts}, {{{first}, {last}}}, {{{alike}}}}},")
        lines.append("    {0},\n};")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    all_tables = read_tables(Path(sys.argv[1]).read_text(encoding="utf-8"))
    Path(sys.argv[2]).write_text(header(all_tables), encoding="utf-8")
    Path(sys.argv[3]).write_text(source(all_tables), encoding="utf-8")
