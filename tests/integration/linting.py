"""Runs the linter on small files."""

import json
from pathlib import Path

from harness import LINT, run, write

NO_OPEN_MPI = {"PATH": "/nonexistent"}


def lint_path(path, *flags, status=None, env=None):
    result = run(LINT, "--format=json", *flags, path, status=status, env=env)
    findings = json.loads(result.stdout)["findings"]
    assert result.returncode == any(finding["severity"] != "note" for finding in findings)
    # Most files here would get this note. The fixtures of tests/lint/checks-skipped cover it.
    return [it for it in findings if not it["message"].startswith("for want of facts")]


def write_lines(path, text):
    return write(Path(path), text.replace(" / ", "\n") + "\n")


def lint(text, *flags, **options):
    """The findings for a file whose lines are written with ' / ' between them."""
    return lint_path(write_lines("test.ini", text), *flags, **options)


def lint_alone(text, *flags):
    """As on a machine without Open MPI."""
    return lint(text, "--ignore=checks-skipped", *flags, env=NO_OPEN_MPI)


def live(mpi):
    return ["--ompi-info", mpi.bin / "ompi_info"]


def saved(mpi):
    """A registry of the stock install, which saves running ompi_info for every file."""
    path = mpi.scratch / "registry"
    if not path.exists():
        write(path, mpi.ompi_info("--all", "--parsable").stdout)
    return ["--registry", path]


def check(findings, expected):
    """Each expectation is "LINE rule", and after that texts to be found, with '|' between them."""
    wanted = [expectation.split("|") for expectation in expected]
    assert [f"{finding['line']} {finding['rule']}" for finding in findings] == [
        w[0] for w in wanted
    ], [(it["line"], it["rule"], it["message"]) for it in findings]
    for finding, (_, *texts) in zip(findings, wanted):
        related = finding["related"] or {}
        said = "{message}; {hint}; on {hosts}; others {other_hosts};".format(**finding)
        said += f" see {related.get('file')}:{related.get('line')};"
        said += " {severity} in {file}; if {assumed}; else {other_assumed}; with {openmpi};".format(
            **finding
        )
        for text in texts:
            assert text in said, (text, said)
