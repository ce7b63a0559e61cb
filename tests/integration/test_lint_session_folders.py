"""What the linter says of forbidden session folders, held against a real mpirun."""

import pytest

from harness import HEAD, NODE1, unhurried, write
from linting import check, lint, live, write_lines

pytestmark = pytest.mark.every_release


def judge(mpi, home, text, env=None):
    """The findings, and whether a job runs. A key gets "orte" or "prte" before its "_"."""
    project = "orte" if mpi.major == 4 else "prte"
    text = " / ".join(project + it if it[0] == "_" else it for it in text.split(" / "))
    text = text.replace("~", str(home))
    findings = lint(text, *live(mpi), "--hosts", f"{HEAD},{NODE1}")
    write_lines(mpi.ini, text)
    job = mpi.mpirun(*unhurried("echo ran"), hosts=[HEAD, NODE1], env=env, status=None)
    write(mpi.ini, "")
    return findings, job.returncode == 0 and job.stdout.split() == ["ran", "ran"]


@pytest.mark.parametrize("key", ["_tmpdir_base", "_local_tmpdir_base", "_remote_tmpdir_base"])
def test_a_folder_is_forbidden_by_the_start_of_its_path(mpi, home, key):
    findings, runs = judge(mpi, home, f"_no_session_dirs = /nowhere,~/scr / {key} = ~/scratch")
    assert runs == (mpi.major == 4 and key == "_remote_tmpdir_base")
    fault = "2 invalid-value|forbids the session folder|see test.ini:1; error in"
    check(findings, [] if runs else [fault])
    allowed = f"_no_session_dirs = ,~/scratch/ / {key} = ~/scratch"
    assert judge(mpi, home, allowed) == ([], True)


def test_a_host_that_forbids_tmp_needs_another_folder(mpi, home):
    findings, runs = judge(mpi, home, "_no_session_dirs = /tmp", env={"TMPDIR": "/tmp"})
    check(findings, ["1 invalid-value|unless TMPDIR names another|warning in"])
    assert not runs
    chosen = "_no_session_dirs = /tmp / _tmpdir_base = ~/scratch"
    assert judge(mpi, home, chosen, env={"TMPDIR": "/tmp"}) == ([], True)
