"""The linter as a gate: --fail-on, --as, and the Ansible task of docs/deployment.md."""

import os
import textwrap

import pytest

from harness import LINT, TOOL, run, write
from linting import check, lint, lint_path, saved
from recipes import recipe

pytestmark = pytest.mark.one_install

LEVELS = ["note", "warning", "error"]
FILES = {
    "note": "env.OMP_NUM_THREADS = 1\n",
    "warning": "pml = ucx,ob1\n",
    "error": "btl_tcp_lnks = 2\n",
}
GROUPS = "@gpu = gpu[1-4]\n"
GOOD = "[@gpu]\nmpi_yield_when_idle = 1\n"


@pytest.mark.parametrize("worst", LEVELS)
def test_the_status_is_1_from_the_chosen_level_on(mpi, worst):
    def result(*flags):
        return run(LINT, *saved(mpi), *flags, "-", stdin=FILES[worst], status=None)

    usual = result()
    assert f": {worst}: " in usual.stdout
    assert usual.returncode == (worst != "note")
    for level in LEVELS:
        chosen = result("--fail-on", level)
        assert chosen.returncode == (LEVELS.index(worst) >= LEVELS.index(level))
        assert chosen.stdout == usual.stdout


def test_what_is_not_reported_fails_nothing(mpi):
    strict = [LINT, *saved(mpi), "--fail-on=note"]
    run(*strict, "-", stdin="mpi_yield_when_idle = 1\n")
    run(*strict, "--ignore=unknown-parameter", "-", stdin=FILES["error"])


def test_a_check_without_facts_fails_the_strictest_gate(mpi):
    text = "btl_tcp_if_include = eth0\n"
    said = run(LINT, *saved(mpi), "--fail-on=note", "-", stdin=text, status=1).stdout
    assert "mca-params facts" in said


def test_an_unknown_level_is_trouble():
    assert "--fail-on" in run(LINT, "--fail-on=never", "-", status=2).stderr


@pytest.fixture
def drop_ins(home):
    return write(home / "live/mca-params.d/10-groups.ini", GROUPS).parent


def test_a_draft_may_use_a_siblings_group(mpi, drop_ins):
    text = GOOD.strip()
    assert "group" in [it["rule"] for it in lint(text, *saved(mpi))]
    assert lint(text, *saved(mpi), "--as", drop_ins / "20-gpu.ini") == []
    assert os.listdir(drop_ins) == ["10-groups.ini"]


def test_a_draft_takes_the_place_of_the_live_file(mpi, drop_ins):
    path = write(drop_ins / "20-gpu.ini", "broken\n")
    assert lint(GOOD.strip(), *saved(mpi), "--as", path) == []
    findings = lint(GOOD + "btl_tcp_lnks = 2", *saved(mpi), "--as", path)
    check(findings, [f"3 unknown-parameter|in {path};"])


def test_a_draft_that_takes_a_group_away_breaks_its_sibling(mpi, drop_ins):
    sibling = write(drop_ins / "20-gpu.ini", GOOD)
    findings = lint("mpi_yield_when_idle = 0", *saved(mpi), "--as", drop_ins / "10-groups.ini")
    check(findings, [f"1 group|in {sibling};"])


@pytest.mark.parametrize(
    "place",
    ["mca-params.ini", *(f"mca-params.d/{it}.ini" for it in ("05-first", "30-b", "99-last"))],
)
def test_the_findings_are_those_of_the_folder_after_the_copy(mpi, home, place):
    live = home / "live"
    for number, name in enumerate(
        ["mca-params.ini", "mca-params.d/20-a.ini", "mca-params.d/z.ini"]
    ):
        write(live / name, f"btl_tcp_sndbuf = {number}\n")
    draft = write(home / "draft", "btl_tcp_sndbuf = 9\nbtl_tcp_lnks = 2\n")
    before = lint_path(draft, *saved(mpi), "--as", live / place)
    draft.rename(live / place)
    assert before == lint_path(live, *saved(mpi))
    assert len(before) > 1


@pytest.mark.parametrize("name", ["20-gpu.conf", ".20-gpu.ini", "../other.ini"])
def test_a_place_that_ranks_do_not_read_is_trouble(drop_ins, name):
    said = run(LINT, "--as", drop_ins / name, "-", stdin=GOOD, status=2).stderr
    assert "ranks would not read" in said


def test_as_takes_one_draft_and_changes_none(home, drop_ins):
    draft, place = write(home / "draft", GOOD), drop_ins / "20-gpu.ini"
    run(LINT, "--as", place, draft, draft, status=2)
    run(LINT, "--as", place, "--fix", draft, status=2)
    run(LINT, "--as", place, home / "absent", status=2)


def test_the_ansible_task_deploys_a_good_file_and_keeps_a_bad_one_out(mpi, home):
    task = recipe("With Ansible").replace("/etc/openmpi", str(mpi.sysconfdir))
    play = "- hosts: all\n  gather_facts: false\n  tasks:\n" + textwrap.indent(task, "    ")
    write(home / "play.yml", play)
    write(mpi.drop_ins / "10-groups.ini", GROUPS)
    env = {
        "PATH": f"{LINT.parent}:{mpi.bin}:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "ANSIBLE_REMOTE_TMP": str(home / "remote"),
    }

    def deploy(text, **options):
        write(home / "20-gpu.ini", text)
        command = ["ansible-playbook", "--connection=local", "--inventory=localhost,", "play.yml"]
        return run(*command, env=env, **options).stdout

    assert "changed=1" in deploy(GOOD)
    assert "[unknown-parameter]" in deploy(GOOD + "btl_tcp_lnks = 2\n", status=2)
    assert (mpi.drop_ins / "20-gpu.ini").read_text() == GOOD


def test_what_import_writes_passes_the_gate(mpi, home):
    usual = "btl_tcp_sndbuf = 65536\n"
    for host, text in {"n1": usual, "n2": usual, "n3": usual + "btl_tcp_rcvbuf = 4096\n"}.items():
        write(home / f"flat/{host}.conf", text)
    imported = run(TOOL, "import", "flat").stdout
    assert "[n3]" in imported
    run(LINT, *saved(mpi), "--hosts=n[1-3]", "--fail-on=note", "-", stdin=imported)
