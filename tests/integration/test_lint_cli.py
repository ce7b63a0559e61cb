"""How the linter speaks, and --fix."""

import json
import os
import re
from pathlib import Path

import pytest

from harness import BUILD, CLUSTER_INI, LINT, run, write
from linting import NO_OPEN_MPI, saved

QUIET = ["--ignore", "checks-skipped"]


def test_the_default_format():
    write(Path("mca-params.ini"), CLUSTER_INI)
    assert run(LINT, *QUIET, "mca-params.ini", env=NO_OPEN_MPI, status=1).stdout == (
        "mca-params.ini:8:31: warning: interface 'mryi0' is not in btl_tcp_if_include [unknown-interface]\n"
        "    8 | btl_tcp_bandwidth = eth0=1000,mryi0=2000\n"
        "      |                               ^~~~~ did you mean 'myri0'?\n"
        "    7 | btl_tcp_if_include = eth0,myri0\n"
        "      = on compute_nodes02*\n"
    )


def test_the_caret_follows_tabs_and_wide_characters():
    text = "\ufeff\tbtl_tcp_latency = a=1\u00b5s,\tb=x\r\n"
    lines = run(LINT, *QUIET, "-", stdin=text, env=NO_OPEN_MPI, status=1).stdout.splitlines()
    assert lines[1].rindex("x") == lines[2].index("^")


def test_the_gcc_format_has_one_line_for_each_finding():
    result = run(
        LINT, "--format", "gcc", "-", stdin=CLUSTER_INI + "words\n", env=NO_OPEN_MPI, status=1
    )
    pattern = r"<stdin>:(\d+):\d+: (error|warning|note): .* \[([a-z-]+)\]"
    assert [re.fullmatch(pattern, line).groups() for line in result.stdout.splitlines()] == [
        ("8", "warning", "unknown-interface"),
        ("9", "error", "syntax"),
        ("1", "note", "checks-skipped"),
        ("1", "note", "checks-skipped"),
    ]
    assert result.stderr == ""


def test_the_json_format():
    text = "pml = ob1\n[b, interface=ib0]\npml = cm\n--mca btl tcp,self\n"
    flags = [*QUIET, "--format=json", "--hosts=a,b"]
    printed = run(LINT, *flags, "-", stdin=text, env=NO_OPEN_MPI, status=1).stdout
    findings = {it["rule"]: it for it in json.loads(printed)["findings"]}
    assert findings["foreign-syntax"]["fix"] == "btl = tcp,self"
    assert findings["hosts-disagree"] == {
        "file": "<stdin>",
        "line": 3,
        "column": 7,
        "length": 2,
        "severity": "note",
        "rule": "hosts-disagree",
        "message": "pml is 'cm' here but 'ob1' on other hosts, so a job across both can hang or fail",
        "hint": "give all hosts one value, or if no job spans them write '# lint: separate @A, @B'",
        "fix": None,
        "related": {"file": "<stdin>", "line": 1},
        "hosts": "b",
        "hosts_as_in": None,
        "assumed": "interface=ib0",
        "other_hosts": "a,b",
        "other_hosts_as_in": None,
        "other_assumed": None,
        "openmpi": None,
    }


def test_without_open_mpi_a_good_file_gets_only_a_note():
    said = run(
        LINT, "-", stdin="btl_tcp_links = 2 # lint: allow unknown-parameter\n", env=NO_OPEN_MPI
    ).stdout
    assert said.count("[") == 1
    assert "left out the checks of parameter names" in said


@pytest.mark.parametrize(
    ("flags", "env", "colored"),
    [
        ([], {}, True),
        ([], {"NO_COLOR": "1"}, False),
        (["--color=never"], {}, False),
        (["--color", "never"], {}, False),
        (["--color"], {"NO_COLOR": "1"}, True),
    ],
)
def test_color_on_a_terminal(home, flags, env, colored):
    command = " ".join([str(LINT), *flags, str(write(home / "bad.ini", "words\n"))])
    shown = run(
        "script",
        "-qec",
        command,
        "/dev/null",
        env={"TERM": "xterm", "SHELL": "/bin/sh", **env},
        status=1,
    ).stdout
    assert ("\x1b[" in shown) == colored


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["absent.ini"],
        ["--nonsense", "ok.ini"],
        ["--format=xml", "ok.ini"],
        ["--ignore=nonsense", "ok.ini"],
        ["--explain", "nonsense"],
        ["--hosts", "n[2-1]", "ok.ini"],
        ["--hosts=", "ok.ini"],
        ["ok.ini", "--hosts"],
        ["--hostfile", "ok.ini", "ok.ini"],
        ["--registry", "ok.ini", "ok.ini"],
        ["--interfaces", "ok.ini", "ok.ini"],
        ["--ompi-info", "/bin/false", "ok.ini"],
        ["--ompi-info", "/bin/true", "ok.ini"],
        ["--fix", "-"],
        ["--given", "colour=red", "ok.ini"],
        ["--given", "local_rank=0", "--given", "local_rank=1", "ok.ini"],
        ["."],
    ],
    ids=" ".join,
)
def test_it_could_not_run(arguments):
    write(Path("ok.ini"), "btl_tcp_links = 2\n")
    result = run(LINT, *arguments, env=NO_OPEN_MPI, status=2)
    assert result.stdout == ""
    assert result.stderr.startswith("mca-params-lint: ")


def test_every_file_is_checked_even_if_one_is_missing():
    write(Path("bad.ini"), "words\n")
    assert "bad.ini:1:1" in run(LINT, "absent.ini", "bad.ini", env=NO_OPEN_MPI, status=2).stdout


def test_one_table_names_every_rule():
    rules = [line.split()[0] for line in run(LINT, "--list-rules").stdout.splitlines()]
    manual = (BUILD / "man/mca-params-lint.1").read_text()
    for rule in rules:
        assert re.fullmatch("[a-z]+(-[a-z]+)*", rule)
        assert run(LINT, "--explain", rule).stdout.startswith(f"{rule} (")
        assert rule in manual.replace("\\-", "-")
    assert "opal_signal" in run(LINT, "--explain", "not-per-host").stdout


BEFORE = (
    "\ufeff# caf\udce9\r\n"
    "[*]   ; all\r\n"
    "\tmpi_param_check   = off   # why\r\n"
    "  --mca opal_leave_pinned ON\r\n"
    "export OMPI_MCA_btl=tcp,self # pasted\r\n"
    "-x UCX_TLS=rc\r\n"
    "btl_tcp_links: 2\r\n"
    "mpi_warn_on_fork = off # lint: allow invalid-value\r\n"
    "btl_tcp_sndbfu = 1"
)
AFTER = (
    "\ufeff# caf\udce9\r\n"
    "[*]   ; all\r\n"
    "\tmpi_param_check   = false   # why\r\n"
    "  mpi_leave_pinned = true\r\n"
    "btl = tcp,self # pasted\r\n"
    "env.UCX_TLS = rc\r\n"
    "btl_tcp_links = 2\r\n"
    "mpi_warn_on_fork = off # lint: allow invalid-value\r\n"
    "btl_tcp_sndbfu = 1"
)


def test_fix_keeps_all_but_the_mistakes(mpi, home):
    real = write(home / "real.ini", BEFORE.encode(errors="surrogateescape"))
    real.chmod(0o640)
    (home / "link.ini").symlink_to(real)
    with real.open("rb") as reader:
        left = run(LINT, *saved(mpi), "--fix", "--format=gcc", "link.ini", status=1).stdout
        assert reader.read() == BEFORE.encode(errors="surrogateescape")
    assert real.read_bytes() == AFTER.encode(errors="surrogateescape")
    assert real.stat().st_mode & 0o7777 == 0o640
    assert sorted(os.listdir(home)) == ["link.ini", "real.ini"]
    assert re.findall(r"\[(.*)\]$", left, re.MULTILINE) == ["unknown-parameter"]


@pytest.mark.parametrize(
    "text",
    [
        "btl_tcp_bandwidth = 10G\n",
        "export PATH=$PATH:/opt\n",
        "mpi_param_check = flase\n",
    ],
)
def test_fix_never_guesses(mpi, home, text):
    path = write(home / "test.ini", text)
    before = path.stat().st_ino
    run(LINT, *saved(mpi), "--fix", path, status=1)
    assert (path.read_text(), path.stat().st_ino) == (text, before)


def test_a_full_disk_under_fix_loses_nothing(home):
    disk = home / "disk"
    disk.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=128k", "tmpfs", disk)
    try:
        text = "--mca btl tcp,self\n" + "# padding\n" * 9000
        path = write(disk / "test.ini", text)
        assert "No space left" in run(LINT, "--fix", path, env=NO_OPEN_MPI, status=2).stderr
        assert path.read_text() == text
        assert os.listdir(disk) == ["test.ini"]
    finally:
        run("umount", disk)
