"""--hostfile takes the files that Open MPI and the batch systems write."""

from pathlib import Path

import pytest

from harness import HEAD, LINT, NODE1, NODE2, by_host, run, write
from linting import lint_alone


def hosts_in(text):
    """A finding that touches every host names them all."""
    hostfile = write(Path("hosts"), text)
    findings = lint_alone("btl = tcp", "--hostfile", hostfile)
    return next(it["hosts"] for it in findings if it["rule"] == "missing-self")


@pytest.mark.parametrize(
    "text",
    [
        "a slots=4 max_slots=8\nb slots = 2 # c\n",
        "me@a\nb username=me port=22\nc\n^c\n",
        "rank 0=a slot=0\nrank 1 = me@b slot=1:0-2\nrank 2=a slot=0,1\n",
        "a 4\nb 16\n",
        "a 4 b 2",
        "a 0,1,2 0 1\nb 0-3\n",
        "a 4 all.q@a UNDEFINED\nb 2 all.q@b 0,0:0,1\n",
        "a np=4 bigmem\nb np=2\n",
        "a:4\nb:2 binding=user:0,1\n",
        "a:4,b:2\n",
        "a:4:ifhn=a-ib\nb:ifhn=b-ib\n",
        "a*4,b*2\n",
        "4*a\n2*b\n",
        "      4 a\n      2 b\n",
        "// c\na // d\nb// e\n",
        "/* c\n d # */ a /* e */\n/** f **/ b /*\n*/",
        "# /*\na\n// /*\nb\n",
        "\ufeffa 4\r\n\r\n\tb\t4\r\n",
        "a\na\nb\na\n",
        "a b\n",
    ],
)
def test_two_hosts(text):
    assert hosts_in(text) == "a,b"


def test_a_host_may_be_called_rank():
    assert hosts_in("rank slots=2\nrank0\n") == "rank,rank0"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\n/* b\nc\n", "hosts:2:1: the comment is never closed"),
        ("rank 0=+n0 slot=0\n", "allocation"),
        ("[compute]\na\n", "heading"),
        ("fd00::1 slots=2\n", "network="),
        ("slots=4\n", "hosts:1:"),
        ("a*\n", "pattern"),
        ("// a\n", "names no host"),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    hostfile = write(Path("hosts"), text)
    assert cause in run(LINT, "--hostfile", hostfile, "-", stdin="", status=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        f"{NODE1} 4 // spare\n/* gone\n*/\n{NODE2} 4\n",
        f"rank 0={NODE1} slot=0\nrank 1={NODE2} slot=0\n",
    ],
    ids=["comments", "rankfile"],
)
def test_mpirun_finds_the_same_hosts(mpi, text):
    assert hosts_in(text) == hosts_in(f"{NODE1}\n{NODE2}\n")
    flags = ["--hostfile", Path("hosts").resolve(), "--map-by", "ppr:1:node"]
    job = mpi.on(HEAD, mpi.command("mpirun"), *flags, mpi.program("probe"), "plain", "pml")
    assert sorted(by_host(job)) == [NODE1, NODE2]
