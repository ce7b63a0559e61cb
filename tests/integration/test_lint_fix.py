"""--fix never changes which hosts a line reaches, or what it sets."""

import json
import os
import random
from pathlib import Path

import pytest

from harness import LINT, TOOL, run, write
from linting import NO_OPEN_MPI, check, lint, saved, write_lines


def fixed(text, *flags):
    path = write_lines("test.ini", text)
    run(LINT, "--fix", *flags, path, env=NO_OPEN_MPI, status=None)
    return path.read_text().rstrip("\n").replace("\n", " / ")


@pytest.mark.parametrize(
    "text",
    [
        "gpu01: /   btl_tcp_if_include: ib0",
        "gpu01: /   - --mca btl tcp /   export A=1",
        "hosts: /   gpu01: /     btl: tcp,self /   gpu02: /     btl: self",
        "btl: tcp,self / hosts: gpu01",
        "- host: gpu01 /   btl: tcp,self",
        "gpu01: btl=tcp,self",
        'if [ "$(hostname)" = gpu01 ]; then / export UCX_TLS=rc / fi',
        "case $HOSTNAME in / gpu*) / export OMPI_MCA_btl=tcp,self / ;; / esac",
        "Host gpu01 /   -x UCX_TLS=rc",
        "{% if gpu %} / btl: tcp,self / {% endif %}",
    ],
)
def test_lines_below_another_languages_hosts_stay(text):
    assert fixed(text) == text


def test_yaml_is_shown_its_ini_form():
    check(
        lint("gpu01: /   btl_tcp_if_include: ib0", "--ignore=checks-skipped", env=NO_OPEN_MPI),
        ["1 foreign-syntax|'[gpu01]'", "2 foreign-syntax|'btl_tcp_if_include = ib0'"],
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("export http_proxy=x", "env.http_proxy = x"),
        ("export no_proxy=a,b / -x ftp_proxy=y", "env.no_proxy = a,b / env.ftp_proxy = y"),
        ("export PATH=$PATH:/opt / export A=1", "export PATH=$PATH:/opt / env.A = 1"),
        ("gpu01: / [a] / btl: tcp,self", "gpu01: / [a] / btl = tcp,self"),
    ],
)
def test_plain_lines_are_corrected(before, after):
    assert fixed(before) == after


def test_an_old_name_is_corrected_beside_the_new_one(mpi):
    text = "[*] / mpi_leave_pinned = false / [a] / opal_leave_pinned = true"
    assert fixed(text, *saved(mpi)) == text.replace("opal_", "mpi_")


# What an author means, and ways to write it.
SPELLINGS = [
    ("btl = tcp,self", ["--mca btl tcp,self", "export OMPI_MCA_btl=tcp,self", "btl: tcp,self"]),
    ("btl = self,tcp", ["-mca btl 'self,tcp'", "-x OMPI_MCA_btl=self,tcp"]),
    ("mpi_leave_pinned = true", ["opal_leave_pinned = true", "--mca opal_leave_pinned ON"]),
    ("mpi_leave_pinned = false", ["mpi_leave_pinned = off", "mpi_leave_pinned: false"]),
    ("mpi_leave_pinned = unset", ["opal_leave_pinned = unset"]),
    ("env.http_proxy = x", ["export http_proxy=x", "-x http_proxy=x"]),
    ("env.A = 'a b'", ["export A='a b'", 'export A="a b" # why']),
    ("env.A = 'unset'", ["export A='unset'", "export A=unset"]),
]
HEADERS = ["*", "a", "b", "[a-c], !b", "@g", "!a"]
OTHER_HEADERS = ["{}:", "Host {}", "if [ $h = {} ]; then", "- hosts: {}"]


def random_file(rng):
    """The lines as written, and as meant."""
    pairs = [("@g = a, c", "@g = a, c")]
    for _ in range(rng.randint(1, 4)):
        if rng.random() < 0.25:
            host = rng.choice("abc")
            pairs.append((rng.choice(OTHER_HEADERS).format(host), f"[{host}]"))
        else:
            pairs.append((f"[{rng.choice(HEADERS)}]",) * 2)
        for meant, spellings in rng.choices(SPELLINGS, k=rng.randint(1, 3)):
            pairs.append((rng.choice([meant, *spellings]), meant))
    return pairs


def shown(lines):
    path = write(Path("shown.ini"), "\n".join(lines) + "\n")
    flags = ["--file", path, "--hosts=a,b,c,d", "--format=json"]
    return json.loads(run(TOOL, "show", *flags).stdout)


def test_a_corrected_line_does_what_its_author_meant(mpi):
    """Each corrected line, with the others left out, against the same line as it was meant."""
    rng = random.Random(8)
    corrections = 0
    for _ in range(60):
        pairs = random_file(rng)
        after = fixed(" / ".join(written for written, _ in pairs), *saved(mpi)).split(" / ")
        assert len(after) == len(pairs)
        got, wanted = [], []
        for line, (written, meant) in zip(after, pairs):
            is_structure = meant[0] in "[@"
            assert line == written or not is_structure
            corrections += line != written
            if " = " in written and not is_structure:
                # It was INI already, so it stays where it is, whatever stands above it.
                assert line in (written, meant)
                continue
            got.append(line if line != written or (is_structure and written == meant) else "")
            wanted.append(meant if line != written or is_structure else "")
        assert shown(got) == shown(wanted), pairs
    assert corrections > 100


@pytest.mark.parametrize("cause", ["read-only", "hard link"])
def test_a_protected_file_is_left_alone(home, cause):
    path = write(home / "test.ini", "--mca btl tcp,self\n")
    if cause == "read-only":
        path.chmod(0o444)
    else:
        os.link(path, home / "other.ini")
    before = path.stat()
    assert os.geteuid() == 0
    result = run(LINT, "--fix", path, env=NO_OPEN_MPI, status=2)
    assert cause in result.stderr
    assert "[foreign-syntax]" in result.stdout
    assert (path.read_text(), path.stat().st_ino) == ("--mca btl tcp,self\n", before.st_ino)


def test_a_protected_file_without_mistakes_is_no_trouble(home):
    path = write(home / "test.ini", "btl = tcp,self\n")
    path.chmod(0o444)
    assert run(LINT, "--fix", path, env=NO_OPEN_MPI).stderr == ""
