"""No file may hang or crash a rank, or be skipped without a word."""

import os
import re
import resource
import threading

import pytest

from harness import CLUSTER_INI, EXAMPLE, LINT, NODE1, TOOL, run, write


def make_unreadable(path):
    write(path, "btl_tcp_links = 2\n").chmod(0)


def make_too_large(path):
    with path.open("wb") as file:
        file.truncate((64 << 20) + 1)


# In a user namespace of its own, even root must obey a file's mode.
UNPRIVILEGED = ["unshare", "--user"]

BROKEN = {
    "fifo": (os.mkfifo, ": cannot read the file: it is not a regular file"),
    "directory": (os.mkdir, ": cannot read the file: it is a directory"),
    "dangling": (
        lambda path: path.symlink_to("gone"),
        ": cannot read the file: it is a dangling link",
    ),
    "loop": (lambda path: path.symlink_to(path.name), ": cannot read the file: Too many levels"),
    "device": (
        lambda path: path.symlink_to("/dev/zero"),
        ": cannot read the file: it is not a regular",
    ),
    "unreadable": (make_unreadable, ": cannot read the file: Permission denied"),
    "large": (make_too_large, ": the file is larger than the limit of 64 MiB"),
    "long": (lambda path: write(path, "[x]\n#" + "x" * (1 << 20)), ":2:1: the line is longer than"),
    "utf16": (lambda path: write(path, "a = 1".encode("utf-16")), ":1:1: the file is in UTF-16"),
    "header": (lambda path: write(path, "[other]\nthird]\n"), ":2:1: the header has no opening"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_rank_stops_with_one_clear_message(mpi, kind):
    make, cause = BROKEN[kind]
    make(mpi.ini)
    rank = mpi.on(NODE1, *UNPRIVILEGED, mpi.program("probe"), "plain", "btl", status=1, timeout=30)
    said = [line for line in rank.stderr.splitlines() if line.startswith("mca-params: ")]
    assert rank.stdout == ""
    assert len(said) == 2
    assert said[0].startswith(f"mca-params: {mpi.ini}{cause}")
    assert "OMPI_MCA_mca_base_ini_files=none" in said[1]


@pytest.mark.parametrize("kind", BROKEN)
def test_the_tools_refuse_the_same_files(home, kind):
    path = home / "broken.ini"
    BROKEN[kind][0](path)
    shown = run(*UNPRIVILEGED, TOOL, "show", "--file", path, status=2, timeout=30)
    linted = run(*UNPRIVILEGED, LINT, path, status="fails", timeout=30)
    assert shown.stdout == ""
    assert str(path) in shown.stderr
    assert str(path) in linted.stdout + linted.stderr


def test_a_broken_file_does_not_stop_the_compiler(mpi):
    write(mpi.ini, "[broken")
    assert "-lmpi" in run(mpi.command("mpicc"), "--showme").stdout


def test_a_named_file_must_exist(mpi, home):
    write(home / "a,b.ini", "btl_tcp_links = 2\n")
    said = mpi.ompi_info(env={"OMPI_MCA_mca_base_ini_files": f"{home}/a,b.ini"}, status=1).stderr
    assert "b.ini: cannot read the file: No such file" in said


def test_a_default_path_may_hold_commas_and_spaces(mpi, home):
    odd = home / "Doe, J and co"
    ini = write(odd / ".openmpi/mca-params.ini", "btl_tcp_links = 2\n")
    assert mpi.parameters(env={"HOME": str(odd)})["btl_tcp_links"] == ("2", f"file ({ini}:1)")


def test_someone_elses_closed_home_is_no_fault(mpi, home):
    (home / "closed").mkdir(0)
    run(*UNPRIVILEGED, mpi.bin / "ompi_info", env={"HOME": str(home / "closed")})


def test_a_file_replaced_by_rename_is_seen_whole(mpi):
    padding = "".join(f"[other{i}]\nbtl_tcp_links = 3\n" for i in range(20000))
    texts = [f"btl_tcp_sndbuf = {n}\n{padding * n}[*]\nbtl_tcp_rcvbuf = {n}\n" for n in (1, 2)]
    write(mpi.ini, texts[0])
    done = threading.Event()

    def keep_replacing():
        while not done.is_set():
            for text in texts:
                write(mpi.ini.with_suffix(".new"), text).rename(mpi.ini)

    replacer = threading.Thread(target=keep_replacing)
    replacer.start()
    seen = set()
    try:
        for attempt in range(40):
            for found in mpi.ranks("btl_tcp_sndbuf", "btl_tcp_rcvbuf").values():
                seen.add((found["btl_tcp_sndbuf"].value, found["btl_tcp_rcvbuf"].value))
            if attempt > 3 and len(seen) > 1:
                break
    finally:
        done.set()
        replacer.join()
    assert seen == {("1", "1"), ("2", "2")}


def test_a_rank_opens_each_ini_once(mpi, home):
    write(mpi.ini, CLUSTER_INI)
    mpi.on(
        NODE1, "strace", "-o", home / "trace", "-e", "trace=%file", mpi.program("probe"), "plain"
    )
    calls = re.findall(
        r'^(\w+)\(.*"(.*mca-params\.ini)"', (home / "trace").read_text(), re.MULTILINE
    )
    assert calls == [("openat", str(mpi.ini)), ("openat", f"{home}/.openmpi/mca-params.ini")]


@pytest.mark.parametrize("program", ["rank", "ompi_info"])
def test_valgrind_finds_nothing_of_ours(mpi, home, program):
    write(
        mpi.ini,
        EXAMPLE.read_text()
        + "[*]\nmpi_leave_pinned = 0\nenv.A = 1\nopal_abort_delay = 1\nif = ^x\n",
    )
    write(
        mpi.drop_ins / "facts.ini",
        "@a = @b, interface=mlx5_*\n@b = network=10.0.0.0/8\n"
        "[!@a, path=/, openmpi=*, !local_rank=9]\nenv.B = 1\n",
    )
    write(mpi.override, "btl_self_latency = 1ms\n")
    command = (
        [mpi.program("probe"), "tool-closed"] if program == "rank" else [mpi.bin / "ompi_info"]
    )
    valgrind = [
        "valgrind",
        "--leak-check=full",
        "--num-callers=50",
        "--keep-debuginfo=yes",
        "--child-silent-after-fork=yes",
        "--xml=yes",
        f"--xml-file={home}/report",
    ]
    mpi.on(NODE1, *valgrind, *command, env={"OMPI_MCA_btl_tcp_latency": "eth0=1ms"}, timeout=400)
    report = (home / "report").read_text()
    assert "FINISHED" in report
    ours = [
        error for error in re.findall("<error>.*?</error>", report, re.DOTALL) if "_ini.so" in error
    ]
    assert ours == []


def within_256_mb():
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


def test_input_past_a_limit_is_refused_within_256_mb(home):
    make_too_large(home / "large")
    write(home / "hosts", "".join(f"n{i}\n" for i in range(2_000_001)))
    for arguments in (
        ["--file", home / "large"],
        ["--file", "/dev/zero"],
        ["--file", EXAMPLE, "--hosts", "n[1-99999999999]"],
        ["--file", EXAMPLE, "--hostfile", home / "hosts"],
    ):
        assert (
            "the limit of"
            in run(TOOL, "show", *arguments, status=2, preexec_fn=within_256_mb).stderr
        )


def test_interfaces_of_too_many_hosts_are_refused_within_256_mb(home):
    listing = write(home / "interfaces", "".join(f"n{i}: eth0\n" for i in range(2_000_001)))
    refused = run(
        LINT,
        "--interfaces",
        listing,
        EXAMPLE,
        env={"PATH": "/nonexistent"},
        status=2,
        preexec_fn=within_256_mb,
    )
    assert "the limit of 2,000,000" in refused.stderr


def test_100000_errors_are_all_reported():
    found = run(
        LINT, "--format=gcc", "--ignore=plugin-missing", "-", stdin="words\n" * 100_000, status=1
    )
    assert found.stdout.count("[syntax]\n") == 100_000


def test_control_characters_never_reach_the_terminal(home):
    text = "[h] # \x1b[2J\na = \x1b]0;x\x07\n\x1b = 1\nb = \u009b\u202e\n"
    path = write(home / "a\x1b[31m.ini", text)
    good = write(home / "b\x1b[31m.ini", "[h] # \x1b[2J\na = 1 # \x07\n")
    outputs = [run(LINT, f"--format={form}", path, status=1) for form in ("text", "gcc", "json")]
    outputs += [
        run(TOOL, "show", "h", "--file", path, status=2),
        run(TOOL, "show", "h", "--trace", "--file", good),
    ]
    outputs += [run(TOOL, "show", "--format=json", "--file", good, "h")]
    for output in outputs:
        assert output.stdout + output.stderr
        assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", output.stdout + output.stderr)
