"""mca-params.d, and folders in the place of files."""

import os
import re
import shutil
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


def test_a_swapped_link_gives_all_old_files_or_all_new_ones(home):
    def deploy(number):
        for name in range(30):
            write(home / f"v{number}/{name}.ini", f"env.V{name} = {number % 2}\n")
        (home / "link").symlink_to(f"v{number}")
        (home / "link").rename(home / "mca-params.d")
        shutil.rmtree(home / f"v{number - 1}", ignore_errors=True)

    def keep_deploying():
        number = 0
        while not done.is_set():
            deploy(number := number + 1)

    deploy(0)
    done = threading.Event()
    deployer = threading.Thread(target=keep_deploying)
    deployer.start()
    seen = set()
    try:
        for attempt in range(2000):
            shown = run(TOOL, "show", "--hosts", "h", "--file", home).stdout
            seen.add("".join(re.findall(r"V\d+ *= *(\d)", shown)))
            if attempt > 100 and len(seen) > 1:
                break
    finally:
        done.set()
        deployer.join()
    assert seen == {"0" * 30, "1" * 30}
