"""Headers, groups and single terms that do not reach the hosts that they seem to."""

import itertools
import json
import random
from pathlib import Path

import pytest

from harness import TOOL, run, write
from linting import check, lint_alone

X, Y = "btl_tcp_sndbuf = 1", "btl_tcp_sndbuf = 2"
GPUS = "gpu[01-16]"
WARNING, NOTE = " warning in", " note in"


def cases(*rows):
    return pytest.mark.parametrize(("text", "expected"), rows, ids=[row[0] for row in rows])


@pytest.mark.parametrize(
    ("header", "hosts", "expected"),
    [
        (f"{GPUS}, !gpu7", GPUS, [f"1 unmatched-term|'gpu7'|mean 'gpu07'|{WARNING}"]),
        (f"{GPUS}, !gpu07", GPUS, ["1 unmatched-host|on gpu07;"]),
        ("*, !gpu007", GPUS, [f"1 unmatched-term|mean 'gpu07'|{WARNING}"]),
        ("gpu*, !gpu[7-8]", GPUS, [f"1 unmatched-term|mean 'gpu[07-08]'|{WARNING}"]),
        (f"{GPUS}, !gpy07", GPUS, [f"1 unmatched-term|mean 'gpu07'|{WARNING}"]),
        ("gpu*, !gpu-07", GPUS, [f"1 unmatched-term|mean 'gpu07'|{WARNING}"]),
        ("gpu*, gup07", GPUS, [f"1 unmatched-term|mean 'gpu07'|{WARNING}"]),
        (
            "gpu*, logn1",
            f"{GPUS},login1",
            [f"1 unmatched-term|mean 'login1'|{WARNING}", "1 unmatched-host"],
        ),
        (
            "r1n*, r2n5",
            "r1n01,r2n05",
            [f"1 unmatched-term|mean 'r2n05'|{WARNING}", "1 unmatched-host"],
        ),
        ("gpu[1-16]", GPUS, [f"1 unmatched-term|mean '01-16'|{WARNING}", "1 unmatched-host"]),
        (
            "gpu[01-06,7,08-16]",
            "gpu[01-16].site",
            ["1 unmatched-term|'7'|mean '07'", "1 unmatched-host"],
        ),
        ("gpu7", "gpu07", [f"1 unmatched-section|mean 'gpu07'|{WARNING}", "1 unmatched-host"]),
        # These may merely be outside the list.
        ("gpu[01-32], !gpu20", GPUS, [f"1 unmatched-term|'gpu20'|{NOTE}"]),
        (f"{GPUS}, cpu01", GPUS, [f"1 unmatched-term|{NOTE}"]),
        ("node*, gnode01", "node01", [f"1 unmatched-term|{NOTE}"]),
        (f"{GPUS}, a, b, c", GPUS, [f"1 unmatched-term|2 more|{NOTE}"]),
        ("gpu[01-99]", GPUS, []),
        ("n[1-9], n[01-09]", "n[1-9],n[01-09]", []),
    ],
)
def test_each_term_against_a_list(header, hosts, expected):
    check(lint_alone(f"[{header}] / {X}", "--hosts", hosts), expected)


def test_each_term_of_a_group():
    text = f"@gpu = gpu* / @gpu = gpu8 / @spare = gpu01, far1, far2 / [@gpu, @spare] / {X}"
    check(
        lint_alone(text, "--hosts", GPUS),
        [f"2 unmatched-term|mean 'gpu08'|{WARNING}", f"3 unmatched-term|1 more|{NOTE}"],
    )


@cases(
    (f"[{GPUS}, !gpu7] / {X}", [f"1 unmatched-term|mean 'gpu07'|{WARNING}"]),
    (f"@g = {GPUS} / [@g, !gpu7] / {X}", ["2 unmatched-term|mean 'gpu07'"]),
    (f"[{GPUS}, !gpu[7-12]] / {X}", [f"1 unmatched-term|mean '07-12'|{WARNING}"]),
    (f"[{GPUS}, !gpu7*] / {X}", [f"1 unmatched-term|mean 'gpu07*'|{WARNING}"]),
    (f"[{GPUS}, !gpu17] / {X}", [f"1 unmatched-term|{NOTE}"]),
    (f"[n[50-51], !n[1-50], !*-ib] / {X}", []),
    (f"@g = {GPUS}, !gup07 / [@g] / {X}", ["1 unmatched-term|mean 'gpu07'"]),
    (f"[{GPUS}, !gpu07, !login*, !*-ib] / {X} / [gpu*, !gpu7] / env.A = 1", []),
)
def test_an_exclusion_needs_no_list(text, expected):
    check(lint_alone(text), expected)


@cases(
    *(
        (f"[{word}] / {X}", [f"1 not-a-host|[*]|{WARNING}"])
        for word in ("DEFAULT", "global", "all", "General")
    ),
    (f"[Host gpu*] / {X}", ["1 not-a-host|'Host'|leave this word out"]),
    (f"[gpu* and not gpu07] / {X}", ["1 not-a-host|'and'", "1 not-a-host|'not'|'!'"]),
    (f"@gpu = gpu* / [gpu] / {X}", ["1 unused-group", "2 not-a-host|'@gpu'"]),
    (f"@head = head / [head] / {X} / [@head] / env.A = 1", []),
    (f"[10.77.0.1] / {X}", ["1 not-a-host|'network=10.77.0.1/32'"]),
    (f"[a, 10.77.*] / {X}", ["1 not-a-host|'@NAME = network=10.77.0.0/16'"]),
    (f"[gpu*, local_rank=0,1] / {X}", ["1 not-a-host|a comma ends the condition"]),
    (f"[interface=ib0,ib1] / {X}", ["1 not-a-host|'ib1' is a host name"]),
    (f"[openmpi=4.1,5.0] / {X}", ["1 not-a-host|a comma ends the condition"]),
    (f"@g = 10.77.0.[1-9] / [@g] / {X}", ["1 not-a-host|'network=10.77.0.0/24'"]),
    (f"[host] / {X} / [10-77-0-1, 1a.site, default1] / {Y}", []),
)
def test_words_that_are_no_hosts(text, expected):
    check(lint_alone(text), expected)


def test_a_listed_host_may_have_such_a_name():
    assert lint_alone(f"[default] / {X}", "--hosts", "default") == []


def test_hosts_that_are_listed_by_address():
    flags = ["--hostfile", write(Path("hosts"), "10.77.0.1 slots=2\n10.77.0.2 slots=2\n")]
    said = "1 not-a-host|listed by address|network=10.77.0.1/32"
    check(lint_alone(f"[a] / {X}", *flags), ["1 unmatched-section", f"{said}|{WARNING}"])
    check(lint_alone(f"[network=10.77.0.0/24] / {X}", *flags), [f"{said}|{NOTE}"])


@pytest.mark.parametrize(
    "flags", [[], ["--hosts", "a,n1", "--ignore=unmatched-host,unmatched-term"]], ids=["", "hosts"]
)
@pytest.mark.parametrize(
    "header",
    [
        "a, !a",
        "n[1-4], !n*",
        "n*, !n, !n?*",
        "interface=ib0, !interface=ib0",
        "interface=ib0, !interface=ib*",
        "network=10.0.1.0/24, !network=10.0.0.0/8",
        "local_rank=0, local_rank=1",
        "openmpi=4.1, openmpi=5",
        "openmpi=4.1, !openmpi=4",
        "local_rank=0-3",
        "openmpi=v5",
    ],
)
def test_a_header_that_can_never_apply(header, flags):
    check(lint_alone(f"[{header}] / {X}", *flags), [f"1 never-applies|{WARNING}"])


@cases(
    (f"@g = a, b / [@g, !@g] / {X}", [f"2 never-applies|{WARNING}"]),
    (f"@g = / [@g] / {X}", [f"2 never-applies|empty|{NOTE}"]),
    (f"[n*, !n?*] / {X}", []),
    (f"[n*, !n[!g]*] / {X}", []),
    (f"[n[1-100000], !n[1-50000], !n[50002-100000]] / {X}", []),
    (f"[interface=ib*, !interface=ib0] / {X}", []),
    (f"[interface=ib0, interface=eth0, openmpi=4, openmpi=4.1] / {X}", []),
    (f"@a = a / @b = b / @c = @b / [@c] / {X}", [f"1 unused-group|'@a'|{WARNING}"]),
    ("@a = a", [f"1 unused-group|{NOTE}"]),
    (f"@a = a / [@b] / {X}", ["2 group"]),
)
def test_groups_and_conditions(text, expected):
    check(lint_alone(text), expected)


@pytest.mark.parametrize(
    ("first", "later", "is_dead"),
    [
        ("node*", ["node[!g]*"], False),
        ("node*", ["node?*"], False),
        ("node*", ["node, node?*"], True),
        ("node[a-k]*", ["node[!g]*", "nodeg*"], True),
        ("n*", ["n, n?, n???*"], False),
        ("n?", ["n[!a]"], False),
        ("n[1-100000]", ["n[1-50000]", "n[50002-100000]"], False),
        ("n[1-100000]", ["n[1-50000]", "n[50001-100000]"], True),
        ("n[095-120]", ["n[0-1][0-9][0-9]"], True),
        ("a", ["a, !*.site"], False),
        ("gpu*", ["*, !login*"], True),
        ("gpu*", ["*, !*-ib"], False),
        ("*", ["interface=ib0"], False),
        ("*", ["interface=ib0", "!interface=ib0"], True),
        ("interface=ib0", ["interface=ib*"], True),
        ("interface=ib*", ["interface=ib0"], False),
        ("a, path=/x", ["*"], True),
        ("*", ["openmpi=4.1", "openmpi=5"], False),
        ("local_rank=[0-3]", ["local_rank=[0-1]", "local_rank=[2-3]"], True),
        ("*", ["local_rank=[0-3]", "local_rank=[4-7]"], False),
    ],
    ids=str,
)
def test_a_line_is_dead_only_with_proof(first, later, is_dead):
    text = " / ".join(f"[{header}] / env.A = {n}" for n, header in enumerate([first, *later]))
    assert [it["line"] for it in lint_alone(text) if it["rule"] == "dead-assignment"] == [
        2
    ] * is_dead


def test_dead_lines_are_those_that_show_gives_to_no_host():
    """Names of up to five characters tell all of these short patterns apart."""
    names = ["".join(it) for n in range(1, 6) for it in itertools.product("ax012", repeat=n)]
    hostfile = write(Path("hosts"), "\n".join(names))
    tokens = ["a", "a", "*", "*", "?", "[!a]", "[0-1]", "[01-02]", "1"]
    rng = random.Random(12)
    losers = missed = 0
    for _ in range(60):
        patterns = ["".join(rng.choices(tokens, k=rng.randint(1, 2))) for _ in range(5)]
        text = " / ".join(f"[{it}] / env.A = v{n}" for n, it in enumerate(patterns))
        dead = {it["line"] for it in lint_alone(text) if it["rule"] == "dead-assignment"}
        shown = run(TOOL, "show", "--file=test.ini", "--hostfile", hostfile, "--format=json").stdout
        shown = json.dumps(json.loads(shown))
        for n in range(len(patterns)):
            wins = f'"v{n}"' in shown
            assert not (wins and 2 * n + 2 in dead), text
            losers += not wins
            missed += not wins and 2 * n + 2 not in dead
    assert losers > 50
    assert missed <= losers / 10
