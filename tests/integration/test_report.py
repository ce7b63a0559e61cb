"""mca_base_ini_report, in real jobs."""

import os
import shlex

import pytest

from harness import HEAD, NODE1, NODE2, ON_HOST, TOOL, compile_with, run, write

ASK = ["--mca", "mca_base_ini_report", 1]


def lines_of(job, host):
    lines = [line for line in job.stderr.splitlines() if line.startswith(f"{host}: ")]
    # The harness sets variables of its own. test_check.py tests these lines.
    lines = [line for line in lines if not line.endswith(" comes from the environment")]
    return [line.removeprefix(f"{host}: ") for line in lines if "mca-params report" not in line]


def under_exec(mpi):
    return ["env", f"PATH={mpi.bin}:{os.environ['PATH']}", TOOL, "exec", "--"]


@pytest.mark.every_release
def test_each_host_says_once_what_its_ranks_got(mpi, home):
    ini = write(
        mpi.ini,
        f"""btl_tcp_links = 1
        btl_tcp_latency = eth0=5
        [{NODE2}]
        env.MINE = file
        env.THEIRS = file
        opal_btl_tcp_sndbuf = 7
        opal_signal = 6
        btl_tcp_latency = unset
        btl_tcp_rcvbuf = 8
        """,
    )
    mine = write(home / ".openmpi/mca-params.conf", "btl_tcp_rcvbuf = 9\n")
    flags = [*ASK, "-x", "THEIRS=user", "--mca", "btl_tcp_sndbuf", 0]
    hosts = [NODE1, NODE1, NODE2, NODE2, NODE2]
    job = mpi.mpirun(mpi.program("probe"), "plain", hosts=hosts, flags=flags)

    given = "the mpirun command line or the environment"
    assert lines_of(job, NODE1) == [
        f"btl_tcp_latency_eth0 = 5 ({ini}:2)",
        f"btl_tcp_links = 1 ({ini}:1)",
    ]
    assert lines_of(job, NODE2) == [
        f"section [{NODE2}] ({ini}:3)",
        f"btl_tcp_latency is unset at {ini}:8",
        f"btl_tcp_latency_eth0 = 5 ({ini}:2) is unset at {ini}:8",
        f"btl_tcp_links = 1 ({ini}:1)",
        f"btl_tcp_rcvbuf = 9 ({mine}:1) overrides {ini}:9",
        f"btl_tcp_sndbuf = 0 ({given}) overrides {ini}:6",
        f"env.MINE = file ({ini}:4)",
        f"env.THEIRS = user ({given}) overrides {ini}:5",
        f"opal_signal = 6 ({ini}:7) has no effect: it is read too early, before any plug-in loads",
    ]
    assert lines_of(job, HEAD) == []


def test_it_is_silent_unless_asked_and_a_section_may_ask(mpi):
    write(mpi.ini, f"btl_tcp_links = 1\n[{NODE2}]\nmca_base_ini_report = true\n")
    job = mpi.mpirun(mpi.program("probe"), "plain")
    assert (len(lines_of(job, NODE1)), len(lines_of(job, NODE2))) == (0, 3)


def test_it_names_what_open_mpi_overrules_and_what_is_only_unset(mpi):
    text = "mpi_leave_pinned = 1\nmpi_leave_pinned_pipeline = 1\nbtl_tcp_links = unset\n"
    ini = write(mpi.ini, text)
    job = mpi.mpirun(mpi.program("probe"), "plain", hosts=[NODE2], flags=ASK)
    assert lines_of(job, NODE2) == [
        f"btl_tcp_links is unset at {ini}:3",
        f"mpi_leave_pinned = 1 ({ini}:1)",
        f"mpi_leave_pinned_pipeline = 1 ({ini}:2) has no effect: Open MPI decides this value itself",
    ]


def test_a_host_without_an_ini_says_so(mpi):
    job = mpi.mpirun(mpi.program("probe"), "plain", flags=ASK)
    assert lines_of(job, NODE2) == ["no line of an INI file applies"]


def test_ranks_that_differ_each_report(mpi):
    ini = write(mpi.ini, "env.DEVICE = first\n[local_rank=[2-3]]\nenv.DEVICE = second\n")
    job = mpi.mpirun(mpi.program("probe"), "plain", hosts=[NODE2] * 4, flags=ASK)
    assert sorted(line for line in lines_of(job, NODE2) if "DEVICE" in line) == [
        f"env.DEVICE = first ({ini}:1)",
        f"env.DEVICE = second ({ini}:3)",
    ]
    assert job.stderr.count("mca-params report from local rank") == 2


def test_long_reports_of_two_hosts_do_not_mix(mpi):
    keys = [f"env.KEY_{number:04}" for number in range(600)]
    ini = write(mpi.ini, "".join(f"{key} = {'v' * 40}\n" for key in keys) + f"env.Z = {'é' * 900}")
    job = mpi.mpirun(mpi.program("probe"), "plain", flags=ASK)
    expected = [f"{key} = {'v' * 40} ({ini}:{line})" for line, key in enumerate(keys, 1)]
    for host in (NODE1, NODE2):
        assert lines_of(job, host)[:-1] == expected
        assert lines_of(job, host)[-1].endswith(f"éé... ({ini}:601)")


@pytest.mark.parametrize("program", ["true", "probe"])
def test_exec_reports_once_even_for_ranks_that_end_at_once(mpi, program):
    ini = write(mpi.ini, "env.A = 1\nopal_signal = 6\n")
    command = [mpi.program("probe"), "plain"] if program == "probe" else ["true"]
    # Each `true` is gone before the next rank looks. 5.0's mpirun may hang if a whole rank is.
    turns = ["sh", "-c", 'sleep "0.$((OMPI_COMM_WORLD_RANK * 4))"; "$@"; sleep 1', "sh"]
    for _ in range(2):
        job = mpi.mpirun(*turns, *under_exec(mpi), *command, hosts=[NODE2] * 3, flags=ASK)
        assert lines_of(job, NODE2) == [f"env.A = 1 ({ini}:1)", f"opal_signal = 6 ({ini}:2)"]


@pytest.mark.usefixtures("scratch")
def test_exec_reports_under_mpich(home):
    ini = write(home / "mpich.ini", f"[{NODE2}]\nenv.A = 1\n")
    compile_with("mpicc.mpich", "cvar", home / "cvar")
    variables = ["OMPI_MCA_mca_base_ini_report=1", "UCX_TLS=tcp,self", "UCX_NET_DEVICES=eth0"]
    launcher = ["mpiexec.mpich", "-launcher", "rsh", "-launcher-exec", ON_HOST, "-hosts", NODE2]
    wrapper = ["sh", "-c", '"$@"; true', "sh"]
    ranks = [
        "-np",
        3,
        *wrapper,
        TOOL,
        "exec",
        "--file",
        ini,
        home / "cvar",
        "MPIR_CVAR_BCAST_MIN_PROCS",
    ]
    job = run(ON_HOST, HEAD, shlex.join(map(str, ["env", *variables, *launcher, *ranks])))
    assert lines_of(job, NODE2) == [f"section [{NODE2}] ({ini}:1)", f"env.A = 1 ({ini}:2)"]
