"""The PMIx plug-in in 5.0's mpirun, daemons and ranks: whose value counts, and where it goes."""

import os
import re
from functools import partial
from itertools import combinations
from pathlib import Path

import pytest

from harness import HEAD, NODE1, NODE2, ON_HOST, TOOL, by_host, unhurried, values, write
from launching import (
    HOSTS,
    SAVE_ENVIRONMENT,
    environments,
    folder,
    pmix_values,
    prte_info,
    saved_environments,
    session_bases,
    tmpdir,
)

pytestmark = [pytest.mark.series(5), pytest.mark.every_release]

TUNED_SNDBUF = "--mca btl_tcp_sndbuf 3\n"


def test_each_daemon_takes_its_own_hosts_values(mpi):
    lines = [
        f"[{host}]\n{tmpdir(host)}ptl_tcp_ipv4_port = {7000 + i}\n" for i, host in enumerate(HOSTS)
    ]
    write(mpi.ini, "".join(lines))
    found = environments(mpi)
    assert session_bases(found) == HOSTS
    ports = [env["PMIX_SERVER_URI41"].rsplit(":")[-1] for env in found.values()]
    assert ports == ["7000", "7001", "7002"]


LAUNCH_NODE_ONLY = """\
gds = hash
ptl_base_if_include = lo,telltale0
pnet_base_verbose = 0
prte_if_exclude = telltale1
odls_base_cutoff = 31
rmaps_default_inherit = false
pstat_base_verbose = 0
filem = raw
filem_raw_flatten_directory_trees = false
pmdl = ompi
"""


@pytest.mark.parametrize("system", ["", "gds = ^telltale\n"], ids=["alone", "over a system value"])
@pytest.mark.parametrize("launcher", ["mpirun", "prun"])
def test_no_value_of_the_launch_node_reaches_another_host(mpi, launcher, system):
    def remote():
        if launcher == "mpirun":
            return environments(mpi)[NODE2]
        with mpi.virtual_machine(HEAD, HOSTS) as prun:
            prun("--personality", "ompi", "--map-by", "ppr:1:node", *SAVE_ENVIRONMENT)
        return saved_environments()[NODE2]

    def parameters(env):
        return {name: value for name, value in env.items() if "_MCA_" in name}

    write(mpi.pmix_conf, system)
    write(mpi.ini, "")
    before = remote()
    write(mpi.ini, f"[{HEAD}]\n{tmpdir('telltale')}{LAUNCH_NODE_ONLY}")
    after = remote()
    assert parameters(after) == parameters(before)
    assert after["PMIX_GDS_MODULE"] == before["PMIX_GDS_MODULE"] != "hash"
    assert "telltale" not in after["PMIX_SERVER_TMPDIR"]


def test_no_value_is_on_a_daemons_command_line(mpi, home):
    real_agent = mpi.launch_environment()["PRTE_MCA_plm_ssh_agent"]
    agent = write(home / "agent", f'#!/bin/sh\necho "$@" >> ~/commands\nexec {real_agent} "$@"\n')
    agent.chmod(0o755)
    write(mpi.ini, f"[{HEAD}, {NODE1}]\n{tmpdir('telltale')}{LAUNCH_NODE_ONLY}")
    environments(mpi, env={"PRTE_MCA_plm_ssh_agent": agent})
    commands = (home / "commands").read_text()
    assert commands.count("prte_hnp_uri") == 2
    assert not re.search("telltale|gds|cutoff|inherit", commands)


def test_each_step_beats_all_below_it(mpi, home):
    flags, env = [*mpi.narrowest_tree], {}
    steps = {
        "pmix-system": lambda line: write(mpi.pmix_conf, line),
        "prte-system": lambda line: write(mpi.prte_conf, line),
        "system-ini": lambda line: write(mpi.ini, line),
        "user-ini": lambda line: write(home / ".openmpi/mca-params.ini", line),
        "pmix-user": lambda line: write(home / ".pmix/mca-params.conf", line),
        "prte-user": lambda line: write(home / ".prte/mca-params.conf", line),
        "environment": lambda line: env.update(PRTE_MCA_prte_tmpdir_base=line.split()[-1]),
        "flag": lambda line: flags.extend(["--mca", *line.split()[::2]]),
        "override": lambda line: write(mpi.pmix_override, line),
    }
    if mpi.major > 5:
        # A stock PRRTE 5 lets its system file beat the user's.
        del steps["prte-user"]
    for name, add in steps.items():
        add(tmpdir(name))
        mpi.mpirun(*SAVE_ENVIRONMENT, hosts=HOSTS, flags=flags, env=env)
        assert session_bases(saved_environments()) == [name] * 3


@pytest.mark.parametrize("key", ["prte_tmpdir_base", "prte_remote_tmpdir_base"])
def test_the_system_file_still_serves_hosts_without_a_line(mpi, key):
    write(mpi.prte_conf, tmpdir("system", key))
    # PRRTE 5 passes over the second key.
    without_ini = session_bases(environments(mpi))[2]
    assert without_ini == "system" or (mpi.major > 5 and "remote" in key)
    write(mpi.ini, f"[{NODE1}]\n{tmpdir('ini')}")
    assert session_bases(environments(mpi))[1:] == ["ini", without_ini]


@pytest.mark.parametrize("launcher", ["salloc", "sbatch"])
def test_the_order_holds_under_slurm(mpi, slurm, launcher):
    write(mpi.prte_conf, tmpdir("system"))
    write(mpi.ini, f"[{NODE2}]\n{tmpdir('ini')}")
    assert slurm.launch(launcher, mpi, *SAVE_ENVIRONMENT).stderr == ""
    assert session_bases(saved_environments([NODE1, NODE2])) == ["system", "ini"]


def test_the_order_holds_though_the_launch_node_has_no_ini(mpi, home):
    write(mpi.prte_conf, tmpdir("system"))
    write(mpi.pmix_conf, "gds = ^system\n")
    conf = write(home / "prefix/etc/openmpi-mca-params.conf", "btl_tcp_sndbuf = 3\n")
    write(home / ".openmpi/mca-params.ini", f"{tmpdir('ini')}gds = hash\nbtl_tcp_sndbuf = 2\n")
    agent = write(home / "agent", f'#!/bin/sh\nHOME={home} exec {ON_HOST} "$@"\n')
    agent.chmod(0o755)
    env = {"HOME": folder("bare"), "PRTE_MCA_plm_ssh_agent": agent, "OMPIHOME": home / "prefix"}

    def in_rank(*command):
        return values(by_host(mpi.mpirun(*command, hosts=[NODE2], env=env))[NODE2])

    assert in_rank(mpi.program("pmix_values"), "gds") == {"gds": "hash"}
    # The other host's system file lacks the line.
    rank = ["sh", "-c", f': > {conf}; exec "$@";', "sh", mpi.program("probe"), "plain"]
    found = in_rank(*rank, "btl_tcp_sndbuf", "$PMIX_SERVER_TMPDIR")
    assert found["btl_tcp_sndbuf"] == "2"
    assert found["$PMIX_SERVER_TMPDIR"].startswith(str(folder("ini")))


@pytest.mark.parametrize("way", ["flag", "environment", "file"])
def test_a_user_may_ask_for_the_launchers_system_value(mpi, home, way):
    write(mpi.prte_conf, tmpdir("system"))
    write(mpi.ini, tmpdir("ini"))
    flags = ["--prtemca", "prte_tmpdir_base", folder("system")] if way == "flag" else []
    env = {"PRTE_MCA_prte_tmpdir_base": folder("system")} if way == "environment" else {}
    write(home / ".prte/mca-params.conf", tmpdir("system") if way == "file" else "")
    assert session_bases(environments(mpi, flags=flags, env=env)) == ["system"] * 3


def test_open_mpis_variables_count_just_where_prrte_takes_them(mpi):
    env = {"OMPI_MCA_orte_tmpdir_base": folder("user")}
    is_taken = session_bases(environments(mpi, env=env)) == ["user"] * 3
    write(mpi.ini, tmpdir("ini"))
    assert session_bases(environments(mpi, env=env)) == ["user" if is_taken else "ini"] * 3


def test_open_mpis_variables_beat_the_ini_and_the_system_file_on_all_hosts_or_none(mpi):
    env = {"OMPI_MCA_orte_tmpdir_base": folder("user")}
    is_taken = session_bases(environments(mpi, env=env)) == ["user"] * 3
    write(mpi.prte_conf, tmpdir("system"))
    write(mpi.ini, tmpdir("ini"))
    assert session_bases(environments(mpi, env=env)) == ["user" if is_taken else "ini"] * 3


def test_a_user_may_ask_for_pmixs_system_value_in_any_way(mpi):
    write(mpi.pmix_conf, "gds = ^system\n")
    write(mpi.ini, "gds = ^ini\n")
    for flags in (
        ["-x", "PMIX_MCA_gds=^system"],
        ["-mca", "gds", "^system"],
        ["--pmixm", "gds", "^system"],
    ):
        assert pmix_values(mpi, "gds", flags=flags) == [{"gds": "^system"}] * 3
    with mpi.virtual_machine(HEAD, [NODE1]) as prun:
        rank = ["-np", 1, mpi.program("pmix_values"), "gds"]
        jobs = [prun("--pmixmca", "gds", value, *rank) for value in ("^other", "^system")]
    # The prun of 5.0.11 gives this flag to no rank.
    found = [by_host(job)[NODE1]["gds"].value for job in jobs]
    assert found in (["^other", "^system"], ["^ini", "^ini"])


def test_under_ompihome_a_flag_in_an_app_file_is_the_users(mpi, home):
    mpi.add_to_conf("btl_tcp_sndbuf = 3\n")
    write(mpi.ini, "btl_tcp_sndbuf = 2\n")
    line = (
        f"--host {NODE1} -np 1 --mca btl_tcp_sndbuf 3 {mpi.program('probe')} plain btl_tcp_sndbuf"
    )
    launch = [mpi.command("mpirun"), "--app", write(home / "app", f"{line}\n")]
    job = mpi.on(HEAD, *launch, env={"OMPIHOME": mpi.ompihome})
    assert values(by_host(job)[NODE1]) == {"btl_tcp_sndbuf": "3"}


@pytest.mark.parametrize("switch", [[], ["--oversubscribe"], ["--oversub"], ["--"]], ids=" ".join)
def test_a_programs_arguments_are_not_mpiruns_flags(mpi, home, switch):
    mpi.add_to_conf("btl_tcp_sndbuf = 3\n")
    write(mpi.ini, f"btl_tcp_sndbuf = 2\n{tmpdir('ini')}")
    arguments = ["-mca", "mca_base_ini_files", "/absent", "--mca", "btl_tcp_sndbuf", 3]
    arguments += ["-x", "OMPI_MCA_btl_tcp_sndbuf=3", "--tune", write(home / "tune", TUNED_SNDBUF)]
    script = f"#!/bin/sh\nexec {mpi.program('probe')} plain btl_tcp_sndbuf '$PMIX_SERVER_TMPDIR'\n"
    write(home / "program", script).chmod(0o755)
    options = {"hosts": [NODE1], "flags": switch, "env": {"OMPIHOME": mpi.ompihome}}
    found = values(by_host(mpi.mpirun(home / "program", *arguments, **options))[NODE1])
    assert found["btl_tcp_sndbuf"] == "2"
    assert found["$PMIX_SERVER_TMPDIR"].startswith(str(folder("ini")))


def test_the_arguments_that_prrte_takes_for_its_own_are_the_users_flags(mpi):
    write(mpi.prte_conf, tmpdir("system"))
    write(mpi.ini, tmpdir("ini"))
    arguments = ["sh", "--prtemca", "prte_tmpdir_base", folder("user")]
    mpi.mpirun(*SAVE_ENVIRONMENT, *arguments, hosts=HOSTS)
    assert session_bases(saved_environments()) == ["user"] * 3


def three_programs(mpi, command, second_flags, as_app_file=False):
    """The first has two ranks, so that no rank has its program's number."""
    lines = [
        ["--host", f"{HEAD}:2", "-np", 2, *command],
        ["--host", NODE1, "-np", 1, *second_flags, *command],
        ["--host", NODE2, "-np", 1, *command],
    ]
    words = [*lines[0], ":", *lines[1], ":", *lines[2]]
    if as_app_file:
        text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
        words = ["--app", write(Path("app"), text)]
    launch = [mpi.command("mpirun"), "--bind-to", "none", *words]
    found = by_host(mpi.on(HEAD, *launch, env={"OMPIHOME": mpi.ompihome}))
    return [found[host][command[-1]].value for host in HOSTS]


@pytest.mark.parametrize("as_app_file", [False, True], ids=["colons", "--app"])
@pytest.mark.parametrize("way", ["--mca", "--gmca", "-x", "--tune"])
def test_a_flag_that_repeats_the_system_file_counts_just_where_it_holds(mpi, way, as_app_file):
    flags = {
        "-x": [way, "OMPI_MCA_btl_tcp_sndbuf=3"],
        "--tune": [way, write(Path("tune").resolve(), TUNED_SNDBUF)],
    }.get(way, [way, "btl_tcp_sndbuf", 3])
    job = partial(three_programs, mpi, [mpi.program("probe"), "plain", "btl_tcp_sndbuf"], flags)
    write(mpi.ini, "btl_tcp_sndbuf = 2\n")
    expected = ["3", "3", "3"] if way == "--mca" else ["2", "3", "2"]
    assert job(as_app_file) == expected
    mpi.add_to_conf("btl_tcp_sndbuf = 3\n")
    assert job(as_app_file) == expected


@pytest.mark.parametrize(
    "flags",
    [
        "--mc btl_tcp_sndbuf 3",
        "--gmc btl_tcp_sndbuf 3",
        "--tu tune",
        "--am tune",
        "--mca btl_tcp_sndbuf 3 -x OMPI_MCA_btl_tcp_sndbuf=4",
        "-x OMPI_MCA_btl_tcp_sndbuf=3 --gmca btl_tcp_sndbuf 4",
        "-x OMPI_MCA_btl_tcp_sndbuf=3 -x OMPI_MCA_btl_tcp_sndbuf=4",
    ],
)
def test_short_or_contradicting_flags_act_alike_beside_a_system_value(mpi, flags):
    write(Path("tune"), TUNED_SNDBUF)
    command = [mpi.program("probe"), "plain", "btl_tcp_sndbuf"]

    def where_the_ini_wins():
        return [value == "2" for value in three_programs(mpi, command, flags.split())]

    write(mpi.ini, "btl_tcp_sndbuf = 2\n")
    alone = where_the_ini_wins()
    assert not alone[1]
    mpi.add_to_conf("btl_tcp_sndbuf = 3\n")
    assert where_the_ini_wins() == alone


def test_the_first_programs_x_reaches_as_far_with_the_systems_value_as_with_any(mpi):
    def job():
        probe = ["-np", 1, mpi.program("probe"), "plain", "btl_tcp_sndbuf"]
        words = ["-x", "OMPI_MCA_btl_tcp_sndbuf=3", "-H", NODE1, *probe, ":", "-H", NODE2, *probe]
        found = by_host(mpi.on(HEAD, mpi.command("mpirun"), *words, env={"OMPIHOME": mpi.ompihome}))
        return [found[host]["btl_tcp_sndbuf"].value for host in (NODE1, NODE2)]

    write(mpi.ini, "btl_tcp_sndbuf = 2\n")
    with_any = job()
    mpi.add_to_conf("btl_tcp_sndbuf = 3\n")
    assert job() == with_any
    assert with_any[0] == "3"


def test_a_flag_that_no_launcher_takes_leaves_the_ini_in_force(mpi, home):
    write(mpi.prte_conf, tmpdir("system"))
    write(mpi.ini, tmpdir("ini"))
    write(home / "save", f"#!/bin/sh\n{SAVE_ENVIRONMENT[-1]}\n").chmod(0o755)
    flags = (
        f"--mca prte_tmpdir_base {folder('user')} -x PRTE_MCA_prte_tmpdir_base={folder('system')}"
    )
    line = f"--host {','.join(HOSTS)} -np 3 {flags} {home}/save\n"
    mpi.on(HEAD, mpi.command("mpirun"), "--app", write(home / "app", line))
    assert session_bases(saved_environments()) == ["ini"] * 3


def test_a_system_value_that_a_shell_would_change_loses_too(mpi):
    write(mpi.pmix_conf, "gds = ^a$b`c\n")
    write(mpi.ini, f"[{NODE1}]\ngds = ^ini\n")
    assert [found["gds"] for found in pmix_values(mpi, "gds")] == ["^a$b`c", "^ini", "^a$b`c"]


@pytest.mark.parametrize("system", ["", "gds = ^user\n"], ids=["alone", "equal to the system's"])
@pytest.mark.parametrize("way", ["file", "environment"])
def test_the_trace_knows_pmixs_keys_among_the_users_values_for_open_mpi(mpi, home, way, system):
    write(mpi.pmix_conf, system)
    write(mpi.ini, "gds = ^ini\n")
    write(home / ".openmpi/mca-params.conf", "gds = ^user\n" if way == "file" else "")
    env = {"OMPI_MCA_gds": "^user"} if way == "environment" else {}
    assert pmix_values(mpi, "gds", env=env) == [{"gds": "^user"}] * 3
    env["PATH"] = f"{mpi.bin}:{os.environ['PATH']}"
    assert "\ngds = ^user " in mpi.on(HEAD, TOOL, "show", "--trace", env=env).stdout


def test_one_program_may_ask_for_pmixs_system_value(mpi):
    write(mpi.pmix_conf, "gds = ^system\n")
    write(mpi.ini, "gds = ^ini\n")
    found = three_programs(mpi, [mpi.program("pmix_values"), "gds"], ["-x", "PMIX_MCA_gds=^system"])
    assert found == ["^ini", "^system", "^ini"]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_ini_beats_any_mix_of_system_files_whoever_the_key_is_for(mpi, count):
    def lines(name, number):
        return f"gds = ^{name}\nbtl_tcp_sndbuf = {number}\n{tmpdir(name)}"

    stock = {mpi.conf: mpi.stock_conf, mpi.pmix_conf: "", mpi.prte_conf: ""}
    write(mpi.ini, lines("ini", 9))
    env = {"OMPIHOME": mpi.ompihome}
    for chosen in combinations(stock, count):
        for number, (path, text) in enumerate(stock.items()):
            write(path, f"{text}\n" + (path in chosen) * lines(path.stem, number))
        in_pmix = by_host(mpi.mpirun(mpi.program("pmix_values"), "gds", env=env))
        assert in_pmix[NODE2]["gds"].value == "^ini", chosen
        found = values(mpi.ranks("btl_tcp_sndbuf", "$PMIX_SERVER_TMPDIR", env=env)[NODE2])
        assert found["btl_tcp_sndbuf"] == "9", chosen
        assert Path(found["$PMIX_SERVER_TMPDIR"]).parent.name == "ini", chosen


def test_open_mpis_keys_in_pmixs_files_have_those_files_levels(mpi, home):
    keys = ["btl_tcp_sndbuf", "btl_tcp_rcvbuf", "btl_tcp_latency", "btl_tcp_exclusivity"]
    write(mpi.pmix_conf, "".join(f"{key} = 3\n" for key in keys))
    write(mpi.ini, f"[{NODE1}]\n" + "".join(f"{key} = 2\n" for key in keys))
    write(home / ".pmix/mca-params.conf", f"{keys[1]} = 3\n")
    found = mpi.ranks(*keys, flags=["--mca", keys[2], 3], env={f"OMPI_MCA_{keys[3]}": 3})
    assert list(values(found[NODE1]).values()) == ["2", "3", "3", "3"]
    assert list(values(found[NODE2]).values()) == ["3"] * 4


def test_the_system_files_interface_does_not_linger_in_pmix(mpi):
    # PRRTE gives this line to PMIx too, and the head node has no ib0.
    write(mpi.prte_conf, "oob_tcp_if_include = ib0\n")
    write(mpi.ini, "oob_tcp_if_include = 10.0.0.0/24\n")
    assert list(environments(mpi)) == HOSTS


@pytest.mark.parametrize("system", ["pmix_conf", "prte_conf"])
def test_pmix_in_a_rank_keeps_the_order(mpi, system):
    write(getattr(mpi, system), "gds = ^system\nptl_base_if_exclude = system\n")
    write(mpi.ini, f"[{NODE1}]\ngds = hash\nptl_base_if_include = lo\n")
    names = "gds", "ptl_base_if_include", "ptl_base_if_exclude"
    systems, ours = (
        dict(zip(names, ["^system", "", "system"])),
        dict(zip(names, ["hash", "lo", ""])),
    )
    assert pmix_values(mpi, *names) == [systems, ours, systems]
    asked = pmix_values(mpi, "gds", flags=["--pmixmca", "gds", "^system"])
    assert asked == [{"gds": "^system"}] * 3


@pytest.mark.parametrize("system", ["pmix_conf", "prte_conf"])
def test_ranks_quietly_follow_their_daemons_security(mpi, system):
    write(getattr(mpi, system), "psec = none\n")
    write(mpi.ini, f"[{NODE1}]\npsec = native\n")
    assert [found["psec"] for found in pmix_values(mpi, "psec")] == ["none", "native", "none"]


def test_pmix_in_a_rank_takes_its_hosts_values_under_srun(mpi, slurm):
    write(mpi.pmix_conf, "gds = ^system\n")
    write(mpi.ini, f"[{NODE1}]\ngds = hash\n")
    found = by_host(slurm.srun(mpi, mpi.program("pmix_values"), "gds"))
    assert [found[host]["gds"].value for host in (NODE1, NODE2)] == ["hash", "^system"]


@pytest.mark.parametrize("users", ["^system", "^user"])
def test_under_ompihome_the_users_pmix_file_beats_the_ini_in_a_rank(mpi, home, users):
    # Under OMPIHOME, stock ranks lose the system file's line that hides these messages.
    env = {"OMPIHOME": mpi.ompihome, "OMPI_MCA_mca_base_component_show_load_errors": 0}
    mpi.add_to_conf("gds = ^system\n")
    write(mpi.ini, "gds = hash\n")
    assert pmix_values(mpi, "gds", env=env) == [{"gds": "hash"}] * 3
    write(home / ".pmix/mca-params.conf", f"gds = {users}\n")
    assert pmix_values(mpi, "gds", env=env) == [{"gds": users}] * 3


def test_under_srun_the_report_knows_pmixs_keys_in_the_users_open_mpi_file(mpi, slurm, home):
    write(mpi.ini, "mca_base_ini_report = 1\ngds = hash\n")
    users = write(home / ".openmpi/mca-params.conf", "gds = ^absent\n")
    job = slurm.srun(mpi, mpi.program("pmix_values"), "gds")
    assert by_host(job)[NODE1]["gds"].value == "^absent"
    assert f"{NODE1}: gds = ^absent ({users}:1) overrides {mpi.ini}:2" in job.stderr


def test_each_process_opens_the_file_once(mpi, home):
    write(mpi.ini, "gds = hash\nprte_if_include = eth1\n")
    trace = ["strace", "-f", "-qq", "-o", home / "trace", "-P", mpi.ini, "-e", "trace=openat"]
    mpi.on(HEAD, *trace, mpi.command("mpirun"), "-np", 1, mpi.program("pmix_values"))
    processes = re.findall(r"^(\d+) +openat", (home / "trace").read_text(), re.M)
    assert len(processes) == len(set(processes)) == 2


@pytest.mark.parametrize("key", ["rmaps_default_mapping_policy", "mapby"])
def test_mpiruns_host_decides_the_mapping(mpi, key):
    write(mpi.ini, f"{key} = slot\n[{HEAD}]\n{key} = node\n")
    hosts = f"{NODE1}:2,{NODE2}:2"
    job = mpi.on(HEAD, mpi.command("mpirun"), "--host", hosts, "-np", 2, *unhurried("uname -n"))
    assert (sorted(job.stdout.split()), job.stderr) == ([NODE1, NODE2], "")


def test_mpiruns_host_decides_the_binding(mpi):
    last = len(os.sched_getaffinity(0)) - 1
    lines = "hwloc_default_binding_policy = hwthread\nhwloc_default_cpu_list = {}\n"
    lines += "rmaps_default_mapping_policy = :hwtcpus\n"
    launch = (
        mpi.command("mpirun"),
        "--host",
        NODE1,
        *unhurried("grep Cpus_allowed: /proc/self/status"),
    )
    write(mpi.prte_conf, lines.format(last))
    expected = mpi.on(HEAD, *launch).stdout
    mpi.prte_conf.unlink()
    write(mpi.ini, f"{lines.format(0)}[{HEAD}]\n{lines.format(last)}")
    job = mpi.on(HEAD, *launch)
    assert (job.stdout, job.stderr) == (expected, "")


def test_any_value_of_the_system_file_leaves_the_daemons_command_line_whole(mpi, slurm):
    write(mpi.pmix_conf, "plog_base_order = a b;c'd\npnet_opa_include_envars = \"`$(x\n")
    write(mpi.ini, tmpdir("ini"))
    assert session_bases(environments(mpi)) == ["ini"] * 3
    assert slurm.launch("salloc", mpi, *unhurried("true")).stderr == ""


def test_a_prrte_from_another_prefix_reads_open_mpis_file(mpi, home):
    elsewhere = f"PRTE_SYSCONFDIR={folder('elsewhere')}"
    write(mpi.ini, tmpdir("ini"))
    agent = write(
        home / "agent", f'#!/bin/sh\nh=$1; shift; exec {ON_HOST} $h export {elsewhere}\\; "$@"\n'
    )
    agent.chmod(0o755)
    env = {"PRTE_MCA_plm_ssh_agent": agent, "PRTE_SYSCONFDIR": folder("elsewhere")}
    assert session_bases(environments(mpi, env=env)) == ["ini"] * 3


def test_a_spawned_rank_gets_nothing_from_its_parents_host(mpi):
    write(mpi.pmix_conf, "gds = ^system\n")
    write(mpi.ini, f"[{HEAD}, {NODE1}]\ngds = hash\n{tmpdir('telltale')}")
    launch = [
        mpi.command("mpirun"),
        "--host",
        f"{NODE1},{NODE2}",
        "-np",
        1,
        "-x",
        f"CHILD_HOST={NODE2}",
    ]
    job = mpi.on(
        HEAD, *launch, mpi.program("probe"), "spawn", "$PMIX_MCA_gds", "$PMIX_SERVER_TMPDIR"
    )
    found = values(by_host(job)[NODE2])
    assert found["$PMIX_MCA_gds"] == "^system"
    assert "telltale" not in found["$PMIX_SERVER_TMPDIR"]


def test_conditions_and_drop_ins_hold_in_the_launcher(mpi):
    version = re.search(r"v([\d.]+)", mpi.ompi_info("--version").stdout)[1]
    write(mpi.ini, f"[openmpi={version}]\n{tmpdir('version')}[openmpi=4]\n{tmpdir('old')}")
    text = f"[interface=myri0]\n{tmpdir('myrinet')}[local_rank=0]\n{tmpdir('rank')}"
    write(mpi.drop_ins / "a.ini", text)
    expected = ["version", "version", "myrinet"]
    assert session_bases(environments(mpi, env={"SLURM_LOCALID": 0})) == expected
    assert prte_info(mpi)["prte_tmpdir_base"][0] == str(folder("version"))


def test_daemons_read_the_files_that_the_user_names(mpi, home):
    write(mpi.ini, tmpdir("default"))
    write(folder("my files") / "a=$b.ini", tmpdir("named"))
    env = {"OMPI_MCA_mca_base_ini_files": "my files/a=$b.ini"}
    assert session_bases(environments(mpi, env=env)) == ["named"] * 3


def test_daemons_take_the_users_host_name_but_not_the_launch_nodes_own(mpi, home):
    write(mpi.ini, f"{tmpdir('plain')}[other]\n{tmpdir('other')}")
    env = {"OMPI_MCA_mca_base_ini_hostname": "other"}
    assert session_bases(environments(mpi, env=env)) == ["other"] * 3

    own_conf = write(home / "own.conf", "mca_base_ini_hostname = other\n")
    # The agent leaves this mount behind, as ssh would leave the host.
    agent = mpi.launch_environment()["PRTE_MCA_plm_ssh_agent"]
    leave = f'#!/bin/sh\nexec unshare -m sh -c \'umount {mpi.conf}; exec {agent} "$@"\' sh "$@"\n'
    write(home / "agent", leave).chmod(0o755)
    mount = f'mount --bind {own_conf} {mpi.conf} && exec "$@"'
    launch = [mpi.command("mpirun"), "--host", ",".join(HOSTS), *SAVE_ENVIRONMENT]
    env = {"PRTE_MCA_plm_ssh_agent": home / "agent", "PRTE_MCA_plm_ssh_no_tree_spawn": 1}
    mpi.on(HEAD, "sh", "-c", mount, "sh", *launch, env=env)
    assert session_bases(saved_environments()) == ["other", "plain", "plain"]


@pytest.mark.parametrize(
    "way",
    ["environment", "--mca", "-x", "--tune", "--tune=", "-x in --tune", "env_list", "after -"],
)
def test_under_ompihome_a_users_value_that_equals_the_system_files_wins(mpi, home, way):
    mpi.add_to_conf("btl_tcp_sndbuf = 3\nbtl_tcp_rcvbuf = 3\n")
    write(mpi.ini, "btl_tcp_sndbuf = 2\nbtl_tcp_rcvbuf = 2\n")
    env = {"OMPIHOME": mpi.ompihome}
    if way == "environment":
        env["OMPI_MCA_btl_tcp_sndbuf"] = 3
    flags = {
        "--mca": [way, "btl_tcp_sndbuf", 3],
        "-x": [way, "OMPI_MCA_btl_tcp_sndbuf=3"],
        "--tune": [way, write(home / "tune", TUNED_SNDBUF)],
        "--tune=": [f"{way}{home}/tune"],
        "-x in --tune": ["--tune", write(home / "x", "-x OMPI_MCA_btl_tcp_sndbuf=3\n")],
        "env_list": ["--mca", "mca_base_env_list", "OMPI_MCA_btl_tcp_sndbuf=3"],
        "after -": ["--report-pid", "-", "--mca", "btl_tcp_sndbuf", 3],
    }.get(way, [])
    # A shell puts the environment into an order of its own.
    rank = ["bash", "-c", '"$@"', "bash", mpi.program("probe"), "plain"]
    job = mpi.mpirun(*rank, "btl_tcp_sndbuf", "btl_tcp_rcvbuf", hosts=[NODE2], flags=flags, env=env)
    assert values(by_host(job)[NODE2]) == {"btl_tcp_sndbuf": "3", "btl_tcp_rcvbuf": "2"}


def test_under_ompihome_a_copy_loses_though_only_the_launch_node_has_the_line(mpi, home):
    conf = write(home / "prefix/etc/openmpi-mca-params.conf", "btl_tcp_sndbuf = 3\n")
    write(mpi.ini, "btl_tcp_sndbuf = 2\n")
    rank = ["sh", "-c", f': > {conf}; exec "$@";', "sh", mpi.program("probe"), "plain"]
    job = mpi.mpirun(*rank, "btl_tcp_sndbuf", hosts=[NODE2], env={"OMPIHOME": home / "prefix"})
    assert by_host(job)[NODE2]["btl_tcp_sndbuf"].value == "2"


@pytest.mark.usefixtures("no_stock_lines")
def test_under_ompihome_the_system_file_loses_without_the_pmix_plugin_too(mpi):
    mpi.remove_pmix_plugin()
    mpi.add_to_conf("btl_tcp_sndbuf = 3\nbtl_tcp_rcvbuf = 3\n")
    write(mpi.ini, "btl_tcp_sndbuf = 2\nbtl_tcp_rcvbuf = 2\n")
    options = {"flags": ["--mca", "btl_tcp_sndbuf", 3], "env": {"OMPIHOME": mpi.ompihome}}
    found = mpi.ranks("btl_tcp_sndbuf", "btl_tcp_rcvbuf", hosts=[NODE2], **options)
    # Only the order of a rank's variables tells a flag from a copy, and 6 has another order.
    repeated = "3" if mpi.major == 5 else "2"
    assert values(found[NODE2]) == {"btl_tcp_sndbuf": repeated, "btl_tcp_rcvbuf": "2"}


@pytest.mark.parametrize("export", ["eval", "exec"])
def test_what_the_tools_export_for_mpiruns_host_never_beats_the_user(mpi, home, export):
    keys = ["btl_tcp_sndbuf", "btl_tcp_rcvbuf", "btl_tcp_latency", "btl_tcp_exclusivity"]
    write(mpi.ini, "".join(f"{key} = 2\n" for key in keys))
    write(home / ".openmpi/mca-params.ini", f"[{NODE2}]\n{keys[2]} = 5\n{keys[3]} = 5\n")
    tune = write(home / "tune", f"--mca {keys[0]} 3\n")
    flags = ["--tune", tune, "--mca", keys[2], 2, "--host", f"{HEAD},{NODE2}", "--bind-to", "none"]
    launch = [mpi.command("mpirun"), *flags, mpi.program("probe"), "plain", *keys]
    # The user's file comes after the export, which would otherwise leave that key out.
    script = f'echo {keys[1]} = 4 > ~/.openmpi/mca-params.conf; exec "$@";'
    command = {
        "eval": ["sh", "-c", f'eval "$({TOOL} show --format env)"; {script}', "sh"],
        "exec": [TOOL, "exec", "--", "sh", "-c", script, "sh"],
    }[export]
    job = mpi.on(HEAD, *command, *launch, env={"PATH": f"{mpi.bin}:{os.environ['PATH']}"})
    found = {host: list(values(by_host(job)[host]).values()) for host in (HEAD, NODE2)}
    assert found == {HEAD: ["3", "4", "2", "2"], NODE2: ["3", "4", "2", "5"]}


def test_prte_info_shows_each_value_with_its_file_and_line(mpi):
    write(mpi.prte_conf, "prte_strip_prefix = system\n")
    text = "[n1]\noob_tcp_if_include = eth0, ib0\nprte_strip_prefix = ini\nstate_base_verbose = 0\n"
    write(mpi.ini, text + 'plm_ssh_args = "-o A=#1"\n')
    listed = prte_info(mpi, OMPI_MCA_mca_base_ini_hostname="n1")
    assert listed["prte_if_include"][:2] == ("eth0,ib0", f"file ({mpi.ini}:2)")
    assert listed["prte_strip_prefix"][:2] == ("ini", f"file ({mpi.ini}:3)")
    assert listed["state_base_verbose"][:2] == ("0", f"file ({mpi.ini}:4)")
    assert listed["plm_ssh_args"][:2] == ("-o A=#1", f"file ({mpi.ini}:5)")
    assert listed["mca_base_ini_sections"][0] == f"[n1] ({mpi.ini}:1)"
    assert prte_info(mpi)["prte_if_include"][:2] == ("", "default")


def test_every_parameter_of_prrte_can_be_set_under_each_of_its_names(mpi):
    stock = prte_info(mpi)
    pmixs = "mca_", "pmix_", "iof_"
    own = {name: it for name, it in stock.items() if not name.startswith(pmixs)}
    assert len(own) > 150
    main_names = [name for name, (*_, main) in own.items() if not main]
    synonyms = [name for name in own if name not in main_names]
    # Two synonyms of one parameter go into different rounds.
    for names in (main_names, synonyms[0::2], synonyms[1::2]):
        names = list({own[name][2] or name: name for name in names}.values())
        write(mpi.ini, "".join(f'{name} = "{own[name][0]}"\n' for name in names))
        listed = prte_info(mpi)
        for line, name in enumerate(names, 1):
            assert listed[own[name][2] or name][1] == f"file ({mpi.ini}:{line})", name


@pytest.mark.parametrize("key", ["oob_tcp_static_ipv4_ports", "prte_static_ipv4_ports"])
def test_each_daemon_listens_on_its_hosts_port_under_either_name(mpi, key):
    # The next test must not meet this one's closing connections.
    first = 6000 + 10 * int(mpi.scratch.name) + 5 * key.startswith("oob")
    ports = {host: first + number for number, host in enumerate(HOSTS)}
    write(mpi.ini, "".join(f"[{host}]\n{key} = {port}\n" for host, port in ports.items()))
    mpi.mpirun(*unhurried("ss -Hltn > ~/$(uname -n).ports"), hosts=HOSTS)
    for host, port in ports.items():
        assert f":{port} " in Path(f"{host}.ports").read_text()


@pytest.fixture
def debians_pmix_line(mpi):
    """PMIx hands it to each rank of mpirun as Open MPI's own path, which hides our plug-in."""
    write(mpi.pmix_conf, f"mca_base_component_path = {mpi.pmix_plugindir}\n")


@pytest.mark.usefixtures("debians_pmix_line")
@pytest.mark.parametrize("launcher", ["ssh", "salloc"])
def test_pmixs_path_for_its_plugins_does_not_hide_ours(mpi, slurm, launcher):
    write(mpi.ini, "btl_tcp_sndbuf = 2\n")
    rank = mpi.program("probe"), "plain", "btl_tcp_sndbuf"
    job = mpi.mpirun(*rank) if launcher == "ssh" else slurm.launch(launcher, mpi, *rank)
    assert [by_host(job)[host]["btl_tcp_sndbuf"].value for host in (NODE1, NODE2)] == ["2", "2"]


@pytest.mark.usefixtures("debians_pmix_line")
def test_pmixs_path_hides_nothing_though_the_launch_node_has_no_ini(mpi, home):
    write(home / ".openmpi/mca-params.ini", "btl_tcp_sndbuf = 2\n")
    agent = write(home / "agent", f'#!/bin/sh\nHOME={home} exec {ON_HOST} "$@"\n')
    agent.chmod(0o755)
    env = {"HOME": folder("bare"), "PRTE_MCA_plm_ssh_agent": agent}
    found = mpi.ranks("btl_tcp_sndbuf", hosts=HOSTS, env=env)
    assert [found[host]["btl_tcp_sndbuf"].value for host in HOSTS] == ["0", "2", "2"]


@pytest.mark.usefixtures("debians_pmix_line")
def test_a_users_path_for_open_mpis_plugins_still_reaches_the_ranks(mpi):
    path = f"{mpi.pkglibdir}:{folder('mine')}"
    found = mpi.ranks("mca_base_component_path", env={"OMPI_MCA_mca_base_component_path": path})
    assert found[NODE2]["mca_base_component_path"].value == path
