"""mca-params status, on real hosts with real installs."""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest

from harness import BUILD, CLUSTER_INI, HEAD, NODE1, NODE2, TOOL, run, unhurried, write
from recipes import recipe
from slurm import Slurm

VERSION = run(TOOL, "--version").stdout.split()[1]
SOUND = CLUSTER_INI.replace("mryi0", "myri0")


def status(mpi, *flags, host=NODE1, env=None, **options):
    env = {"PATH": f"{mpi.bin}:{os.environ['PATH']}", **(env or {})}
    return mpi.on(host, TOOL, "status", *flags, env=env, **options)


def problems(mpi, **options):
    result = status(mpi, "--format=json", status=None, **options)
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"]) == ((1, False) if report["problems"] else (0, True))
    return [(it["kind"], it["message"]) for it in report["problems"]]


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.every_release
def test_healthy_hosts_print_the_same_bytes(mpi):
    write(mpi.ini, "mpi_abort_delay = 1\nbtl = tcp,self\nno_such_parameter = 1\n" + SOUND)
    extra = write(mpi.drop_ins / "10.ini", "[compute*]\noob_tcp_if_include = eth0\ngds = hash\n")
    version = re.search(r"v([\d.]+)", mpi.ompi_info("--version").stdout)[1]
    expected = [
        f"Open MPI {version}",
        f"Open MPI plug-in {VERSION}",
        *[f"PMIx plug-in {VERSION}"] * (mpi.major >= 5),
        f"{sha256(mpi.ini)}  {mpi.ini}",
        f"{sha256(extra)}  {extra}",
        "ok",
    ]
    for host in (HEAD, NODE2):
        result = status(mpi, host=host)
        assert (result.stdout.splitlines(), result.stderr) == (expected, "")
    assert json.loads(status(mpi, "--format=json").stdout) == {
        "ok": True,
        "open_mpi": version,
        "plugins": dict.fromkeys(["open_mpi", "pmix"][: mpi.major - 3], VERSION),
        "files": [{"file": str(path), "sha256": sha256(path)} for path in (mpi.ini, extra)],
        "problems": [],
    }


def test_the_plugins_are_proved_without_a_file_too(mpi):
    assert status(mpi).stdout.splitlines()[-2:] == ["no INI files", "ok"]
    mpi.remove_plugin()
    assert [kind for kind, _ in problems(mpi)] == ["missing-plugin"] * min(mpi.major - 3, 2)
    assert "problem: the Open MPI plug-in is missing" in status(mpi, status=1).stdout


@pytest.mark.series(5)
@pytest.mark.usefixtures("no_stock_lines")
def test_a_missing_pmix_plugin(mpi):
    mpi.remove_plugin()
    mpi.install_plugin(mpi.pkglibdir)
    assert problems(mpi) == [
        ("missing-plugin", f"the PMIx plug-in is missing: {mpi.bin}/prte_info does not load it")
    ]


def test_a_plugin_that_is_there_but_does_not_load(mpi):
    mpi.add_to_conf("mca_base_component_path = /nowhere\n")
    assert problems(mpi)[0][0] in ("missing-plugin", "open-mpi-fails")


@pytest.mark.parametrize(
    ("old", "new", "version"),
    [(f"{VERSION}\0", "0.0.9\0", "0.0.9"), ("ini_version\0", "ini_unknown\0", "0.1.0")],
    ids=["lower", "none, as in the first release"],
)
def test_an_outdated_plugin(mpi, old, new, version):
    built = (BUILD / "src/mca_if_ini.so").read_bytes()
    older = built.replace(old.encode(), new.encode().ljust(len(old), b"\0"))
    (mpi.pkglibdir / "mca_if_ini.so").write_bytes(older)
    message = f"the Open MPI plug-in is outdated: it is {version}, and mca-params is {VERSION}"
    assert problems(mpi) == [("outdated-plugin", message)]


def test_a_bad_line_counts_for_its_hosts_and_any_of_their_ranks(mpi):
    write(mpi.ini, f"[{NODE1}]\nwords\n[{NODE2}, local_rank=3]\nwords\n")
    for host, line in ((NODE1, 2), (NODE2, 4)):
        ((kind, message),) = problems(mpi, host=host)
        assert kind == "bad-file"
        assert f"{mpi.ini}:{line}:1: " in message
    assert problems(mpi, host=HEAD) == []


@pytest.mark.series(5)
def test_a_list_that_leaves_the_launcher_no_interface(mpi):
    write(mpi.ini, "prte_if_exclude = eth0,ib0\n")
    ((kind, message),) = problems(mpi)
    assert kind == "bad-file"
    assert f"daemons stop at {mpi.ini}:1: prte_if_exclude" in message
    assert problems(mpi, host=NODE2) == []


@pytest.mark.series(5)
def test_a_list_that_leaves_the_daemon_no_port(mpi):
    write(mpi.ini, "oob_tcp_dynamic_ipv4_ports = 5000-4000\n")
    kind, message = problems(mpi)[0]
    assert kind == "bad-file"
    assert f"daemons stop at {mpi.ini}:1: oob_tcp_dynamic_ipv4_ports" in message


@pytest.mark.series(5)
@pytest.mark.every_release
@pytest.mark.parametrize(
    "line",
    ["gds = ^hash", "psec = absent", "state = dvm", "prte_tmpdir_base = /proc/scratch"],
)
def test_a_line_at_which_daemons_stop(mpi, line):
    write(mpi.ini, f"[{NODE1}]\n{line}\n")
    assert f"{mpi.ini}:2:" in mpi.mpirun("true", status="fails").stderr
    kind, message = problems(mpi)[0]
    assert kind == "bad-file"
    assert f"{mpi.ini}:2: {line} " in message
    assert problems(mpi, host=NODE2) == []


@pytest.mark.series(5)
def test_a_line_that_the_override_file_masks_stops_no_daemon(mpi):
    write(mpi.ini, "prte_tmpdir_base = /proc/scratch\n")
    write(mpi.pmix_override, "prte_tmpdir_base = /run\n")
    assert problems(mpi) == []


@pytest.mark.series(5)
def test_the_sites_session_folder_must_serve_all_users(mpi, home):
    (home / "scratch").mkdir(0o755)
    write(home / ".openmpi/mca-params.ini", f"prte_tmpdir_base = {home}/scratch\n")
    assert problems(mpi) == []
    write(mpi.ini, (home / ".openmpi/mca-params.ini").read_text())
    (home / ".openmpi/mca-params.ini").unlink()
    assert [kind for kind, _ in problems(mpi)] == ["bad-file"]
    (home / "scratch").chmod(0o1777)
    assert problems(mpi) == []


@pytest.mark.series(5)
def test_an_install_of_one_user_may_have_that_users_own_session_folder(mpi, home):
    (home / "scratch").mkdir(0o700)
    write(mpi.ini, f"prte_tmpdir_base = {home}/scratch\n")
    assert [kind for kind, _ in problems(mpi)] == ["bad-file"]

    # In there, the caller and all that was root's belong to one plain user.
    as_owner = ["unshare", "--map-user=1000"]
    env = {"PATH": f"{mpi.bin}:{os.environ['PATH']}"}
    assert mpi.on(NODE1, *as_owner, TOOL, "status", env=env).stdout.endswith("\nok\n")
    rank = unhurried("echo $PMIX_SERVER_TMPDIR")
    job = mpi.on(NODE1, *as_owner, mpi.command("mpirun"), "-np", 1, *rank)
    assert job.stdout.startswith(f"{home}/scratch/")


def test_a_daemons_list_under_a_local_rank_is_no_problem(mpi):
    write(mpi.ini, "[local_rank=0]\noob_tcp_if_include = absent0\n")
    assert mpi.mpirun(*unhurried("true")).stderr == ""
    assert problems(mpi) == []


def test_one_interface_of_the_launchers_list_is_enough(mpi):
    write(mpi.ini, "oob_tcp_if_include = eth0,eth1\n")
    assert problems(mpi) == []
    assert mpi.mpirun(*unhurried("true")).stderr == ""


def test_a_value_that_open_mpi_does_not_take(mpi, home):
    lines = ["btl_tcp_sndbuf = 1", "btl_tcp_rcvbuf = 1"]
    lines += ["coll_tuned_bcast_algorithm = best", "mpi_have_sparse_group_storage = 1"]
    write(mpi.ini, "\n".join(lines))
    write(home / ".openmpi/mca-params.conf", "btl_tcp_sndbuf = 2\n")
    write(mpi.override, "btl_tcp_rcvbuf = 2\n")
    said = "a rank of mpirun did not take"
    assert problems(mpi) == [
        ("value-not-taken", f"{mpi.ini}:3: {said} {lines[2]}: it calls the value invalid"),
        ("value-not-taken", f"{mpi.ini}:4: {said} {lines[3]}: it gives the source as default"),
    ]


def test_files_that_are_turned_off(mpi):
    write(mpi.ini, SOUND)
    mpi.add_to_conf("mca_base_ini_files = none\n")
    assert [kind for kind, _ in problems(mpi)] == ["turned-off"]


@pytest.mark.series(4)
def test_what_only_root_can_read(mpi, home):
    def unreadable():
        return [message for kind, message in problems(mpi) if kind == "unreadable"]

    write(home / ".openmpi/mca-params.ini", "").chmod(0o600)
    write(mpi.ini, SOUND).chmod(0o600)
    mpi.drop_ins.mkdir(mode=0o711)
    (mpi.pkglibdir / "mca_if_ini.so").chmod(0o700)
    assert unreadable() == [
        f"other users cannot read {mpi.drop_ins} (mode 0711)",
        f"other users cannot read {mpi.ini} (mode 0600)",
        f"other users cannot read {mpi.pkglibdir}/mca_if_ini.so (mode 0700)",
    ]
    mpi.reset()
    mpi.ini.symlink_to(write(home / "private/site/all.ini", SOUND))
    (home / "private").chmod(0o750)
    assert f"other users cannot enter {home}/private (mode 0750)" in unreadable()


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        (CLUSTER_INI, ["mryi0"]),
        ("btl_tcp_if_include = eth0,ib0,10.0.1.0/24,10.7.0.0/16", ["ib0", "10.7.0.0/16"]),
        ("oob_tcp_if_include = 10.0.0.0/24,10.7.0.0/16\nbtl_tcp_if_exclude = lo,ib9", []),
        ("btl_tcp_latency_ib0 = 1\n[local_rank=2]\nenv.UCX_NET_DEVICES = eth0,x9", ["ib0", "x9"]),
        ("env.NCCL_SOCKET_IFNAME = ib,eth\nenv.NCCL_IB_HCA = nothing", ["nothing"]),
        ("btl_tcp_if_include = ib0\nbtl_tcp_if_include = myri0", []),
    ],
)
@pytest.mark.series(4)
def test_interfaces_that_the_host_lacks(mpi, text, lacking):
    write(mpi.ini, text)
    found = problems(mpi, host=NODE2)
    assert [(kind, re.search("'(.*)'", message)[1]) for kind, message in found] == [
        ("missing-interface", name) for name in lacking
    ]


def named(mpi):
    return [TOOL, "status", "--ompi-info", mpi.bin / "ompi_info"]


def write_sound_file(mpi):
    write(mpi.ini, "env.WHERE = here\ngds = hash\n" + SOUND)


@pytest.mark.every_release
def test_an_empty_environment_and_a_named_open_mpi(mpi):
    write_sound_file(mpi)
    result = mpi.on(NODE1, "env", "-i", "--chdir=/", *named(mpi))
    assert (result.stdout, result.stderr) == (status(mpi).stdout, "")


def test_a_named_open_mpi_that_is_not_there(mpi):
    result = status(mpi, "--ompi-info", "/nowhere/ompi_info", status=1)
    assert "problem: cannot run /nowhere/ompi_info" in result.stdout


@pytest.mark.every_release
def test_a_cause_that_only_ranks_meet(mpi, home):
    """The site's wrapper around each rank hides the files, and ompi_info never passes through it."""
    agent = write(home / "agent", '#!/bin/sh\nOMPI_MCA_mca_base_ini_files=none exec "$@"\n')
    agent.chmod(0o755)
    write(mpi.ini, "btl_tcp_links = 2\n")
    env = {"OMPI_MCA_orte_fork_agent": agent}
    if mpi.major >= 5:
        env = {"PRTE_MCA_odls_base_exec_agent": agent, "PRTE_MCA_prte_fork_agent": agent}
    assert [kind for kind, _ in problems(mpi, env=env)] == ["value-not-taken"]


@pytest.mark.series(5)
def test_ranks_that_lose_the_plugin_while_ompi_info_has_it(mpi):
    """As on Debian 13, whose mpirun hands PMIx's own folder of plug-ins to each rank."""
    write(mpi.pmix_conf, f"mca_base_component_path = {mpi.pmix_plugindir}\n")
    write(mpi.ini, "btl_tcp_links = 2\n")
    assert problems(mpi) == []
    mpi.remove_pmix_plugin()
    assert mpi.parameters()["btl_tcp_links"].value == "2"
    ranks_obey = mpi.ranks("btl_tcp_links")[NODE1]["btl_tcp_links"].value == "2"
    # PMIx 7 keeps the line to itself.
    assert any("a rank of mpirun" in message for _, message in problems(mpi)) != ranks_obey


@pytest.mark.every_release
def test_a_default_hostfile_of_other_hosts(mpi, home):
    project = "orte" if mpi.major == 4 else "prte"
    write(mpi.ini, f"{project}_default_hostfile = {write(home / 'hosts', NODE2)}\n")
    job = mpi.on(NODE1, mpi.command("mpirun"), "-np", 1, *unhurried("uname -n"))
    assert job.stdout.split() == [NODE2]
    assert problems(mpi) == []


@pytest.mark.every_release
def test_in_a_rank_of_a_job_that_holds_the_fixed_ports(mpi):
    write(mpi.ini, "oob_tcp_static_ipv4_ports = 5100\nptl_base_ipv4_port = 5101\n" + SOUND)
    job = mpi.mpirun(*named(mpi), hosts=[HEAD, NODE1])
    assert sorted(job.stdout.splitlines()) == sorted(status(mpi).stdout.splitlines() * 2)


@pytest.mark.parametrize("start", ["srun", "salloc", "sbatch"])
def test_inside_an_allocation(mpi, slurm, start):
    write_sound_file(mpi)
    job = getattr(slurm, start)(mpi, *named(mpi))
    reports = status(mpi).stdout.splitlines() * (2 if start == "srun" else 1)
    assert sorted(job.stdout.splitlines()) == sorted(reports)


@pytest.fixture
def slurm_with_prolog(mpi, scratch, home):
    """Its prolog leaves each node's report in the home folder."""
    script = recipe("A prolog or health check").replace("/usr/local/bin/mca-params", str(TOOL))
    script = script.replace("/usr/bin/ompi_info", f"{mpi.bin}/ompi_info")
    script = script.replace("/var/log/mca-params.status", f"{home}/$SLURMD_NODENAME")
    prolog = write(home / "prolog", script)
    prolog.chmod(0o755)
    folder = scratch / f"prolog{mpi.major}"
    slurm = Slurm(folder, HEAD, {"cloud1": NODE1, "cloud2": NODE2})
    conf = Path(slurm.environment["SLURM_CONF"])
    # The usual Slurm of the tests may hold the default ports.
    conf.write_text(f"Prolog={prolog}\nSlurmctldPort=7817\nSlurmdPort=7818\n{conf.read_text()}")
    with slurm:
        yield slurm


def test_as_a_prolog_it_drains_only_a_node_that_is_at_fault(mpi, slurm_with_prolog, home):
    slurm = slurm_with_prolog
    write_sound_file(mpi)
    slurm.srun(mpi, "true")
    assert [(home / node).read_text() for node in slurm.nodes] == [status(mpi).stdout] * 2

    write(mpi.drop_ins / "bad.ini", f"[{NODE2}]\nwords\n")
    slurm.srun(mpi, "true", status="fails")
    assert "bad.ini:2:" in (home / "cloud2").read_text()
    assert slurm.run("sinfo", "-h", "-N", "--states=drain", "-o", "%N").stdout == "cloud2\n"
