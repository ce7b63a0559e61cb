"""A whole site: folders, facts that are known or not, several builds, and the live files."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from conftest import VERSIONS, is_newest_of_its_series
from harness import LINT, OpenMpi, run, write
from linting import NO_OPEN_MPI, check, lint, lint_alone, lint_path, live, saved, write_lines

INCLUDE, EXCLUDE = "btl_tcp_if_include", "btl_tcp_if_exclude"
ERROR, WARNING, NOTE = " error in", " warning in", " note in"
AB = ["--hosts", "a,b"]


def site(main=None, **fragments):
    if main is not None:
        write_lines("site/mca-params.ini", main)
    for name, text in fragments.items():
        write_lines(f"site/mca-params.d/{name}.ini", text)
    return "site"


def test_a_conflict_between_two_fragments(mpi):
    folder = site("@gpu = gpu*", a=f"# /  / {EXCLUDE} = lo", b=f"[@gpu] / {INCLUDE} = ib0")
    check(
        lint_path(folder, *saved(mpi)),
        ["2 include-exclude-conflict|in site/mca-params.d/b.ini;|see site/mca-params.d/a.ini:3;"],
    )
    assert run(LINT, *saved(mpi), folder, status=1).stdout.splitlines()[3:] == [
        f"      = site/mca-params.d/a.ini:3: {EXCLUDE} = lo",
        "      = on gpu*",
    ]


@pytest.mark.parametrize("part", ["mca-params.ini", "mca-params.d/a.ini"])
def test_one_file_of_a_folder_says_that_there_is_more(mpi, part):
    folder = site("btl_tcp_links = 1", a="btl_tcp_sndbuf = 0")
    check(lint_path(f"{folder}/{part}", *saved(mpi)), ["1 checks-skipped|lint the folder 'site'"])


def test_findings_come_in_the_order_of_the_files(mpi):
    folder = site("# / # / btl_tcp_sndbuf = 1", a="# / words", b="btl_tcp_sndbuf = 2 / btl = tcp")
    check(
        lint_path(folder, *saved(mpi)),
        [
            "3 dead-assignment|in site/mca-params.ini;|see site/mca-params.d/b.ini:1;",
            "2 syntax|in site/mca-params.d/a.ini;",
            "2 missing-self|in site/mca-params.d/b.ini;",
        ],
    )


def test_a_suppression_counts_in_its_own_fragment(mpi):
    allow = "# lint: allow hosts-disagree"
    folder = site(a=f"[a] / pml = ob1 {allow}", b="[b] / pml = ^ob1", c=f"[c] / pml = ob1 {allow}")
    check(lint_path(folder, *saved(mpi)), ["2 unused-suppression|in site/mca-params.d/c.ini;"])


def test_a_folder_is_empty_only_as_a_whole(mpi):
    check(lint_path(site("# nothing", a=""), *saved(mpi)), ["1 empty-file|in site;"])
    assert lint_path(site(b="btl_tcp_sndbuf = 1"), *saved(mpi)) == []


def test_a_fragment_that_cannot_be_read_is_a_finding(mpi):
    site("btl_tcp_sndbuf = 1", a="")
    Path("site/mca-params.d/b.ini").symlink_to("gone")
    check(lint_path("site", *saved(mpi)), ["1 unreadable-file|in site/mca-params.d/b.ini;"])


def test_fix_corrects_each_fragment(mpi):
    site("--mca btl tcp,self", a="btl_tcp_sndbuf = 1", b="mpi_param_check = off")
    untouched = Path("site/mca-params.d/a.ini").stat().st_ino
    assert lint_path("site", *saved(mpi), "--fix") == []
    assert Path("site/mca-params.ini").read_text() == "btl = tcp,self\n"
    assert Path("site/mca-params.d/b.ini").read_text() == "mpi_param_check = false\n"
    assert Path("site/mca-params.d/a.ini").stat().st_ino == untouched


UNKNOWN_FACTS = [
    (f"[interface=ib0] / {INCLUDE} = ib0 / [!interface=ib0] / {EXCLUDE} = lo", []),
    (f"{INCLUDE} = eth0 / [interface=ib0] / {INCLUDE} = ib0", []),
    ("[openmpi=4.1] / pml = ob1 / [openmpi=5] / pml = ^ob1", []),
    ("[local_rank=0] / env.A = 1 / [local_rank=1] / env.A = 2", []),
    # These lines are wrong wherever they count.
    (
        f"{EXCLUDE} = lo / [interface=ib0] / {INCLUDE} = ib0",
        [f"3 include-exclude-conflict|if interface=ib0;|{ERROR}"],
    ),
    ("btl = tcp / [path=/x] / btl = tcp,self", [f"1 missing-self|{ERROR}"]),
    ("[local_rank=3] / btl = tcp", [f"2 missing-self|if local_rank=3;|{ERROR}"]),
    # No host may have both, and all may have the same.
    (
        f"[path=/x] / {EXCLUDE} = lo / [interface=ib0] / {INCLUDE} = ib0",
        [f"4 include-exclude-conflict|{NOTE}"],
    ),
    ("pml = ob1 / [interface=ib0] / pml = ^ob1", [f"3 hosts-disagree|if interface=ib0;|{NOTE}"]),
    # No outcome mends these.
    (
        "[a] / pml = ob1 / [b] / pml = ^ob1 / [interface=ib0] / env.A = 1",
        [f"4 hosts-disagree|if None;|{WARNING}"],
    ),
    (
        "pml = ob1 / [local_rank=[2-3]] / pml = ^ob1",
        [f"3 hosts-disagree|if local_rank=2;|else local_rank=0;|{WARNING}"],
    ),
    ("pml = ob1 / [path=/x, local_rank=1] / pml = ^ob1", [f"3 hosts-disagree|{WARNING}"]),
]


@pytest.mark.parametrize("flags", [[], AB], ids=["", "hosts"])
@pytest.mark.parametrize(("text", "expected"), UNKNOWN_FACTS, ids=[it[0] for it in UNKNOWN_FACTS])
def test_both_outcomes_of_an_unknown_fact(text, expected, flags):
    check(lint_alone(text, *flags), expected)


def test_given_decides_a_fact():
    text = f"[path=/x] / {EXCLUDE} = lo / [interface=ib0] / {INCLUDE} = ib0"
    check(
        lint_alone(text, *AB, "--given", "path=/x", "--given", "interface=ib0"),
        [f"4 include-exclude-conflict|on a,b;|if None;|{ERROR}"],
    )
    assert lint_alone(text, *AB, "--given", "!path=/x") == []


def test_given_makes_no_line_dead():
    text = "env.A = 1 / [local_rank=0] / env.A = 2 / [local_rank=1] / env.A = 3"
    assert lint_alone(text, *AB, "--given", "local_rank=0") == []


def test_interfaces_decide_a_fact():
    text = "pml = ob1 / [interface=ib0] / pml = ^ob1"
    mixed = write(Path("mixed"), "a: eth0\nb: eth0\nb: ib0\n")
    check(lint_alone(text, "--interfaces", mixed), [f"3 hosts-disagree|on b;|others a;|{WARNING}"])
    alike = write(Path("alike"), "a: eth0\nb: eth0\n")
    check(
        lint_alone(text, "--interfaces", alike),
        ["2 unmatched-section|'interface=ib0' holds on none"],
    )


def test_sample_hosts_come_from_groups():
    text = "@gpu = gpu[01-04], !gpu02 / @all = @gpu, cpu* / [@all] / btl = self,tcp / [@gpu] / btl = tcp"
    check(lint_alone(text), ["6 missing-self|on gpu[01,03-04];"])


def test_a_version_that_nobody_named_is_a_guess():
    text = f"{EXCLUDE} = lo / [a] / {INCLUDE} = ib0 / [a, openmpi=5] / {EXCLUDE} = unset"
    check(lint_alone(text), [f"3 include-exclude-conflict|{NOTE}"])
    check(lint_alone(text, "--given", "openmpi=4.1"), [f"3 include-exclude-conflict|{ERROR}"])
    assert lint_alone(text, "--given", "openmpi=5.0") == []


@pytest.fixture(name="builds")
def both_series(scratch, prepared):
    """The newest Open MPI 4 and 5."""
    found = {}
    for path in filter(is_newest_of_its_series, VERSIONS):
        if path not in prepared:
            prepared[path] = OpenMpi(path, scratch / str(len(prepared)))
        prepared[path].reset()
        found[prepared[path].major] = prepared[path]
    if not {4, 5} <= set(found):
        assert not os.environ.get("CI"), "CI needs both Open MPI 4.1 and 5.0"
        pytest.skip("needs both Open MPI 4.1 and 5.0")
    return found[4], found[5]


FOR_BOTH = (
    "btl_tcp_sndbuf = 1 / btl_vader_eager_limit = 4k / "
    "[openmpi=4.1] / btl_vader_single_copy_mechanism = none / btl_tcp_sndbuf = 2 / "
    "[openmpi=5] / smsc = ^cma / btl_tcp_sndbuf = 3"
)


def test_one_file_is_clean_for_each_build_and_for_both(builds):
    old, new = (saved(mpi) for mpi in builds)
    for flags in (old, new, old + new):
        assert lint(FOR_BOTH, *flags) == []
        assert lint(FOR_BOTH, *flags, *AB) == []


def test_each_build_is_checked_and_no_finding_repeats(builds):
    old, new = builds
    text = "btl_vader_single_copy_mechanism = none / smsc = ^cma / btl = tcp / btl_tcp_sndbfu = 1"
    findings = lint(text, *live(old), *live(new))
    assert [(it["line"], [v[0] for v in it["openmpi"]]) for it in findings] == [
        (1, ["5"]),
        (2, ["4"]),
        (3, ["4", "5"]),
        (4, ["4", "5"]),
    ]
    said = run(LINT, *saved(old), *live(new), "--format=gcc", "test.ini", status=1).stdout
    assert re.search(r"^test.ini:2:.* \(with Open MPI 4[\d.]+\)", said, re.MULTILINE)


def test_a_suppression_that_one_build_needs_is_used(builds):
    old, new = (saved(mpi) for mpi in builds)
    text = "smsc = ^cma # lint: allow absent-component"
    assert lint(text, *old, *new) == []
    check(lint(text, *new), ["1 unused-suppression"])
    assert lint(f"[openmpi=4.1] / {text}", *new) == []


def test_names_are_one_only_in_the_builds_where_they_are(builds):
    old, new = (saved(mpi) for mpi in builds)
    text = "[a] / btl_vader_eager_limit = 4k / [*] / btl_sm_eager_limit = 8k"
    check(lint(text, *new), ["2 dead-assignment"])
    assert "dead-assignment" not in [it["rule"] for it in lint(text, *old, *new)]


def test_given_must_fit_the_build(builds):
    flags = ["--given", "openmpi=5", "-"]
    assert "rules out" in run(LINT, *saved(builds[0]), *flags, status=2).stderr
    on_path = {"PATH": str(builds[0].bin)}
    check(lint("smsc = ^cma", "--given", "openmpi=5", env=on_path), ["1 checks-skipped"])


@pytest.mark.parametrize("mode", [0o600, 0o640], ids=oct)
@pytest.mark.parametrize("source", [live, saved])
def test_a_live_file_that_others_cannot_read(mpi, source, mode):
    flags = source(mpi)
    write(mpi.ini, "btl_tcp_sndbuf = 1\n").chmod(mode)
    check(lint_path(mpi.ini, *flags), [f"1 private-file|jobs stop|{ERROR}"])
    mpi.ini.chmod(0o644)
    assert lint_path(mpi.ini, *flags) == []


def test_a_live_file_is_known_without_its_open_mpi(mpi):
    write(mpi.ini, "btl_tcp_sndbuf = 1\n").chmod(0o600)
    check(lint_path(mpi.ini, env=NO_OPEN_MPI), [f"1 private-file|{ERROR}", "1 checks-skipped"])


def test_closed_folders_on_the_way_to_a_live_file(mpi, home):
    flags = saved(mpi)
    write(mpi.drop_ins / "a.ini", "btl_tcp_sndbuf = 1\n")
    write(mpi.drop_ins / "b.ini", "btl_tcp_rcvbuf = 1\n")
    mpi.drop_ins.chmod(0o711)
    check(lint_path(mpi.sysconfdir, *flags), [f"1 private-file|mca-params.d,|{ERROR}"])

    shutil.rmtree(mpi.drop_ins)
    target = write(home / "closed/site.ini", "btl_tcp_sndbuf = 1\n")
    target.parent.chmod(0o700)
    mpi.ini.symlink_to(target)
    assert f"{target.parent}," in lint_path(target, *flags)[0]["message"]


def test_a_draft_or_a_users_own_file_may_be_private(mpi, home):
    for name, expected in [
        ("draft.ini", [f"1 private-file|{NOTE}"]),
        (".openmpi/mca-params.ini", []),
    ]:
        path = write(home / name, "btl_tcp_sndbuf = 1\n")
        path.chmod(0o600)
        check(lint_path(path, *saved(mpi)), expected)


def test_a_drop_in_folder_that_anyone_can_write(mpi):
    site(a="btl_tcp_sndbuf = 1")
    os.chmod("site/mca-params.d", 0o1777)
    check(lint_path("site", *saved(mpi)), ["1 world-writable|mca-params.d"])


def test_json_gives_a_long_list_of_hosts_whole_once():
    odd = [f"n{i}" for i in range(1, 400, 2)]
    text = f"[{','.join(odd)}] / btl = tcp / {EXCLUDE} = eth0"
    first, second = lint_alone(text, "--hosts", ",".join(odd))
    assert json.loads(first["hosts"][1:]) == list(range(1, 400, 2))
    assert (first["hosts_as_in"], second["hosts_as_in"]) == (None, 0)
    assert second["hosts"] == first["hosts"][:200] + "..."
