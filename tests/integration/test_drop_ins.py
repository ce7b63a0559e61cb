"""mca-params.d, and folders in the place of files."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from harness import LINT, NODE1, NODE2, TOOL, run, values, write

# In a user namespace of its own, even root must obey a file's mode.
UNPRIVILEGED = ["unshare", "--user"]


def test_drop_ins_follow_their_main_file_in_byte_order(mpi, home):
    write(mpi.ini, "btl_tcp_sndbuf = 1\n[@second]\nenv.A = main\nenv.B = main\n[other]")
    write(mpi.drop_ins / "10-a.ini", "btl_tcp_sndbuf = 2\nbtl_tcp_rcvbuf = 2\n[other]\n")
    write(mpi.drop_ins / "9-b.ini", "btl_tcp_sndbuf = 3\n")
    write(mpi.drop_ins / "Z.ini", "[@second]\nenv.B = upper\nenv.C = upper\n")
    write(mpi.drop_ins / "a.ini", "[@second]\nenv.C = lower\nenv.D = system\n")
    write(home / ".openmpi/mca-params.d/0.ini", f"@second = {NODE2}\nenv.D = user\n")
    for name in (".hidden.ini", "b.ini~", "b.ini.rpmsave", "b.INI", "README", "old/b.ini"):
        write(mpi.drop_ins / name, "[broken")
    (mpi.drop_ins / ".#a.ini").symlink_to("someone@somewhere")

    hosts = mpi.ranks("btl_tcp_sndbuf", "btl_tcp_rcvbuf", "$A", "$B", "$C", "$D")
    everywhere = {"btl_tcp_sndbuf": "3", "btl_tcp_rcvbuf": "2", "$D": "user"}
    assert values(hosts[NODE1]) == everywhere
    assert values(hosts[NODE2]) == {**everywhere, "$A": "main", "$B": "upper", "$C": "lower"}
    assert mpi.parameters()["btl_tcp_sndbuf"] == ("3", f"file ({mpi.drop_ins}/9-b.ini:1)")


def test_a_named_folder_is_a_whole_and_a_named_file_stands_alone(mpi, home):
    write(mpi.drop_ins / "default.ini", "[broken")
    main = write(home / "site/mca-params.ini", "btl_tcp_sndbuf = 1\nbtl_tcp_rcvbuf = 1\n")
    write(home / "site/mca-params.d/a.ini", "btl_tcp_sndbuf = 2\nbtl_tcp_rcvbuf = 2\n")
    write(home / "site/stray.ini", "[broken")
    mine = write(home / "mine/mca-params.d/a.ini", "btl_tcp_rcvbuf = 3\n")

    env = {"OMPI_MCA_mca_base_ini_files": f"{home}/mine/, {home}/site"}
    for found in mpi.ranks("btl_tcp_sndbuf", "btl_tcp_rcvbuf", env=env).values():
        assert found["btl_tcp_sndbuf"].value == "2"
        assert found["btl_tcp_rcvbuf"] == ("3", f"file ({mine}:1)")
    assert mpi.parameters(env=env)["btl_tcp_rcvbuf"] == ("3", f"file ({mine}:1)")
    alone = mpi.parameters(env={"OMPI_MCA_mca_base_ini_files": str(main)})
    assert alone["btl_tcp_sndbuf"].value == "1"


def test_a_named_folder_must_hold_something(mpi, home):
    write(home / "mca-params.d/a.ini", "btl_tcp_links = 2\n")
    env = {"OMPI_MCA_mca_base_ini_files": f"{home}/mca-params.d"}
    assert "name the one above it" in mpi.ompi_info(env=env, status=1).stderr


def make_entry(make):
    def in_folder(folder):
        folder.mkdir()
        make(folder / "a.ini")

    return in_folder


FOLDER, FILE = ": cannot read the folder: ", "/a.ini: cannot read the file: "
BROKEN = {
    "file": (lambda path: write(path, "btl_tcp_links = 2\n"), FOLDER + "it is no folder"),
    "fifo": (os.mkfifo, FOLDER + "it is no folder"),
    "dangling": (lambda path: path.symlink_to("gone"), FOLDER + "it is a dangling link"),
    "closed": (lambda path: path.mkdir(0), FOLDER + "Permission denied"),
    "subfolder": (make_entry(os.mkdir), FILE + "it is a directory"),
    "fifo inside": (make_entry(os.mkfifo), FILE + "it is not a regular file"),
    "dangling inside": (make_entry(lambda it: it.symlink_to("gone")), FILE + "it is a dangling"),
    "closed inside": (make_entry(lambda it: it.touch(0)), FILE + "Permission denied"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_nothing_that_may_hold_settings_is_passed_over_in_silence(mpi, home, kind):
    make, cause = BROKEN[kind]
    folder = home / ".openmpi"
    folder.mkdir()
    make(folder / "mca-params.d")
    expected = f"{folder}/mca-params.d{cause}"
    assert expected in run(*UNPRIVILEGED, mpi.bin / "ompi_info", status=1, timeout=30).stderr
    assert expected in run(*UNPRIVILEGED, TOOL, "show", "--file", folder, status=2).stderr
    linted = run(*UNPRIVILEGED, LINT, "--format=gcc", folder, status="fails", timeout=60)
    assert cause.split(": ", 1)[1] in linted.stdout + linted.stderr


def test_a_missing_folder_costs_one_failed_look_up(mpi, home):
    write(mpi.ini, "btl_tcp_links = 2\n")
    trace = ["strace", "-o", home / "trace", "-e", "trace=%file"]
    mpi.on(NODE1, *trace, mpi.program("probe"), "plain")
    calls = re.findall(r'"(.*mca-params\.d.*?)".* = (-?\d+)', Path("trace").read_text())
    assert calls == [(str(mpi.drop_ins), "-1"), (f"{home}/.openmpi/mca-params.d", "-1")]


def deploy(link, number, size):
    """Points the link at a new release, whose files each set a variable to the release's number."""
    release = link.with_name(f"v{number}")
    names = [f"{index}.ini" for index in range(size)]
    if link.name != "mca-params.d":
        names = ["mca-params.ini", *(f"mca-params.d/{name}" for name in names[1:])]
    for index, name in enumerate(names):
        write(release / name, f"env.V{index} = {number}\n")
    link.with_name("next").symlink_to(release.name)
    link.with_name("next").rename(link)


def show_command(link):
    named = link.parent if link.name == "mca-params.d" else link
    return [TOOL, "show", "--hosts", "h", "--file", named]


def releases_in(shown):
    return re.findall(r"V\d+ *= *(\d+)", shown)


def run_with_pauses(command, call, when, meanwhile):
    """Runs `meanwhile` while the command is halted after a call: "3" is the third, "1+" each."""
    halt = ["strace", "-f", "-e", f"trace={call}", "-e", f"inject={call}:signal=STOP:when={when}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    trace = ""
    with subprocess.Popen([*halt, "-o", "/dev/stderr", *command], **pipes) as process:
        for line in process.stderr:
            trace += line
            if "--- stopped by SIGSTOP" in line:
                meanwhile()
                os.kill(int(line.split()[0]), signal.SIGCONT)
        return process.stdout.read(), trace


def opens_of_the_release(link):
    """The numbers of the tool's openat() calls, from the two that open the named path on."""
    calls = run("strace", "-e", "trace=openat", *show_command(link)).stderr.splitlines()
    ours = [count for count, call in enumerate(calls, 1) if re.search(r"mca-params\.[di]", call)]
    return range(ours[0] - 2, len(calls))


@pytest.mark.parametrize("deleted", ["all", "one file"])
@pytest.mark.parametrize("name", ["mca-params.d", "current"])
def test_a_link_may_be_swapped_and_its_old_target_deleted_at_any_step(home, name, deleted):
    link = home / "site" / name

    def swap():
        old = link.resolve()
        deploy(link, int(old.name[1:]) + 1, 3)
        if deleted == "all":
            shutil.rmtree(old)
        else:
            max(old.rglob("*.ini")).unlink()

    deploy(link, 0, 3)
    steps = opens_of_the_release(link)
    assert len(steps) > 5
    for old, step in enumerate(steps):
        shown, trace = run_with_pauses(show_command(link), "openat", step, swap)
        assert link.resolve().name == f"v{old + 1}"
        assert releases_in(shown) in ([str(old)] * 3, [str(old + 1)] * 3), trace


@pytest.mark.parametrize("name", ["mca-params.d", "mca-params.ini"])
def test_a_link_that_seems_to_dangle_for_one_call_is_followed_again(home, name):
    """The kernel gives that error if the swap and the deletion fall within the call."""
    write(home / "v0/mca-params.ini", "env.V0 = 7\n")
    link = home / "site" / name
    link.parent.mkdir()
    link.symlink_to(home / ("v0" if name.endswith(".d") else "v0/mca-params.ini"))
    command = show_command(link.with_name("mca-params.d"))
    calls = run("strace", "-e", "trace=openat", *command).stderr.splitlines()
    step = next(n for n, call in enumerate(calls, 1) if re.search(rf'"{name}".* = \d', call))
    shown = run("strace", "-e", f"inject=openat:error=ENOENT:when={step}", *command)
    assert re.search(rf'"{name}".*INJECTED', shown.stderr)
    assert releases_in(shown.stdout) == ["7"]


def test_a_link_that_never_rests_is_a_fault(home):
    link = home / "site/mca-params.d"
    numbers = itertools.count()
    deploy(link, next(numbers), 1)
    shown, trace = run_with_pauses(
        show_command(link), "getdents64", "1+", lambda: deploy(link, next(numbers), 1)
    )
    assert shown == ""
    assert f"{link}: cannot read the folder: it keeps being replaced" in trace
    assert "exited with 2" in trace


@pytest.mark.parametrize("name", ["mca-params.d", "current"])
def test_a_swapped_link_gives_all_old_files_or_all_new_ones(home, name):
    link = home / "site" / name

    def keep_deploying():
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count(1)):
            deploy(link, number, 30)
            shutil.rmtree(link.with_name(f"v{number - 1}"))

    deploy(link, 0, 30)
    done = threading.Event()
    deployer = threading.Thread(target=keep_deploying)
    deployer.start()
    seen = set()
    try:
        while len(seen) <= 100 and deployer.is_alive():
            releases = releases_in(run(*show_command(link)).stdout)
            assert len(releases) == 30
            assert len(set(releases)) == 1
            seen.add(releases[0])
    finally:
        done.set()
        deployer.join()
    assert len(seen) > 100
