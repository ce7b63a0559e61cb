"""A whole site: folders, several builds, and the live files."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from conftest import VERSIONS, is_newest_of_its_series
from harness import LINT, OpenMpi, run, write
from linting import NO_OPEN_MPI, check, lint, lint_alone, lint_path, live, saved, write_lines

ERROR, NOTE = " error in", " note in"


def site(main=None, **fragments):
    if main is not None:
        write_lines("site/mca-params.ini", main)
    for name, text in fragments.items():
        write_lines(f"site/mca-params.d/{name}.ini", text)
    return "site"


@pytest.mark.parametrize("part", ["mca-params.ini", "mca-params.d/a.ini"])
def test_one_file_of_a_folder_says_that_there_is_more(mpi, part):
    folder = site("btl_tcp_links = 1", a="btl_tcp_sndbuf = 0")
    check(lint_path(f"{folder}/{part}", *saved(mpi)), ["1 checks-skipped|lint the folder 'site'"])


def test_a_fragment_that_cannot_be_read_is_a_finding(mpi):
    site("btl_tcp_sndbuf = 1", a="btl_tcp_rcvbuf = 1")
    Path("site/mca-params.d/b.ini").symlink_to("gone")
    check(lint_path("site", *saved(mpi)), ["1 unreadable-file|in site/mca-params.d/b.ini;"])


def test_fix_corrects_each_fragment(mpi):
    site("--mca btl tcp,self", a="btl_tcp_sndbuf = 1", b="mpi_param_check = off")
    untouched = Path("site/mca-params.d/a.ini").stat().st_ino
    assert lint_path("site", *saved(mpi), "--fix") == []
    assert Path("site/mca-params.ini").read_text() == "btl = tcp,self\n"
    assert Path("site/mca-params.d/b.ini").read_text() == "mpi_param_check = false\n"
    assert Path("site/mca-params.d/a.ini").stat().st_ino == untouched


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


def test_a_folder_of_drop_ins_behind_a_link_must_be_open_too(mpi):
    flags = saved(mpi)
    release = write(mpi.sysconfdir / "release/a.ini", "btl_tcp_sndbuf = 1\n").parent
    mpi.drop_ins.symlink_to(release)
    assert lint_path(mpi.sysconfdir, *flags) == []
    release.chmod(0o711)
    check(lint_path(mpi.sysconfdir, *flags), [f"1 private-file|{release},|{ERROR}"])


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
    text = f"[{','.join(odd)}] / btl = tcp / btl_tcp_if_exclude = eth0"
    first, second = lint_alone(text, "--hosts", ",".join(odd))
    assert json.loads(first["hosts"][1:]) == list(range(1, 400, 2))
    assert (first["hosts_as_in"], second["hosts_as_in"]) == (None, 0)
    assert second["hosts"] == first["hosts"][:200] + "..."
