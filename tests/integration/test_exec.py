"""mca-params exec and show --format env, as real ranks find them, with and without the plug-in."""

import os
import re
import shlex

import pytest

from harness import HEAD, NODE1, NODE2, TOOL, by_host, compile_with, run, values, write

SNDBUF, RCVBUF = "btl_tcp_sndbuf", "btl_tcp_rcvbuf"
EVAL = f'eval "$({TOOL} show --format env)"'


def on_path(mpi, **more):
    return {"PATH": f"{mpi.bin}:{os.environ['PATH']}", **more}


@pytest.fixture(params=["plug-in", "no plug-in"])
def either(request, mpi):
    if request.param == "no plug-in":
        mpi.remove_plugin()
    return mpi


def under_exec(mpi, *names, env=None, **options):
    # A daemon on another host has the PATH of a login there.
    command = ["env", "PATH=" + on_path(mpi)["PATH"], TOOL, "exec", mpi.program("probe"), "plain"]
    job = mpi.mpirun(*command, *names, hosts=[NODE2], env=env, **options)
    return list(values(by_host(job)[NODE2]).values())


def test_the_users_sources_win_under_any_name(either, home):
    keys = [f"coll_tuned_{name}_algorithm_segmentsize" for name in ("bcast", "gather", "reduce")]
    names = [*keys, SNDBUF, "mpi_abort_delay", RCVBUF]
    write(either.ini, "".join(f"{name} = 1\n" for name in names))
    tune = write(home / "tune", f"--mca {keys[0]} 2\n")
    write(home / ".openmpi/mca-params.conf", f"{keys[1]} = 3\nompi_{keys[2]} = 4\n")
    flags = ["--tune", tune, "--mca", f"opal_{SNDBUF}", 5, "--mca", "opal_abort_delay", 6]
    assert under_exec(either, *names, flags=flags) == list("234561")


def test_the_users_own_list_of_flat_files_wins(either, home):
    write(either.ini, f"{SNDBUF} = 1\n{RCVBUF} = 1\n")
    write(home / ".openmpi/mca-params.conf", f"{RCVBUF} = 3\n")
    mine = write(home / "mine.conf", f"{SNDBUF} = 2\n")
    env = {"OMPI_MCA_mca_base_param_files": mine}
    # 5.0's mpirun copies the usual file of the user's, whatever the list says.
    assert under_exec(either, SNDBUF, RCVBUF, env=env) == ["2", "3" if either.major == 5 else "1"]


@pytest.mark.parametrize("copied", [False, True], ids=["plain", "OMPIHOME"])
def test_the_system_file_loses_under_any_name(either, copied):
    either.add_to_conf(
        f"opal_{SNDBUF} = 9\n{RCVBUF} = 9\nmpi_abort_delay = 9\nbtl_tcp_bandwidth = 500\n"
    )
    write(
        either.ini,
        f"{SNDBUF} = 1\nopal_{RCVBUF} = 2\nopal_abort_delay = 3\nbtl_tcp_bandwidth = myri0=7\n",
    )
    env = {"OMPIHOME": either.bin.parent} if copied else {}
    names = [SNDBUF, RCVBUF, "opal_abort_delay", "btl_tcp_bandwidth"]
    names += ["$OMPI_MCA_btl_tcp_bandwidth_myri0"] * (not any(either.pkglibdir.glob("*_ini.so")))
    assert under_exec(either, *names, env=env) == list("12307")[: len(names)]


PER_HOST = f"""
[{HEAD}]
{SNDBUF} = 1
{RCVBUF} = 1
btl_tcp_if_include = eth1
oob_tcp_if_include = eth1
env.A = head
env.B = head
[{NODE2}]
{SNDBUF} = 2
env.A = node
"""


def launch_script(mpi, *wrapper):
    command = [mpi.command("mpirun"), "--bind-to", "none", "--host", f"{HEAD},{NODE2}", "-x", "A"]
    command += ["-x", "B", *wrapper, mpi.program("probe"), "plain", SNDBUF, RCVBUF, "$A", "$B"]
    return shlex.join(map(str, command))


def assert_each_has_its_own(job):
    assert {host: values(found) for host, found in by_host(job).items()} == {
        HEAD: {SNDBUF: "1", RCVBUF: "1", "$A": "head", "$B": "head"},
        NODE2: {SNDBUF: "2", RCVBUF: "0", "$A": "node"},
    }


@pytest.mark.parametrize("before", [f"{EVAL};", f"{EVAL}; {EVAL};", f"{TOOL} exec --"])
def test_one_hosts_exports_do_not_reach_another(mpi, before):
    write(mpi.ini, PER_HOST)
    assert_each_has_its_own(
        mpi.on(HEAD, "sh", "-c", f"{before} {launch_script(mpi)}", env=on_path(mpi))
    )


def test_a_later_exec_replaces_them_without_a_plugin(mpi):
    mpi.remove_plugin()
    write(mpi.ini, PER_HOST.replace("oob_tcp_if_include = eth1", ""))
    script = launch_script(mpi, "env", "PATH=" + on_path(mpi)["PATH"], TOOL, "exec")
    assert_each_has_its_own(mpi.on(HEAD, "sh", "-c", f"{EVAL}; {script}", env=on_path(mpi)))


def test_they_do_not_reach_another_host_through_srun(mpi, slurm):
    write(mpi.ini, PER_HOST)
    probe = [mpi.program("probe"), "plain", SNDBUF, RCVBUF, "$A", "$B"]
    srun = shlex.join(map(str, ["srun", "--mpi=pmix", "-w", "cloud2", *probe]))
    job = mpi.on(HEAD, "sh", "-c", f"{EVAL}; {srun}", env=on_path(mpi, **slurm.environment))
    assert values(by_host(job)[NODE2]) == {SNDBUF: "2", RCVBUF: "0", "$A": "node"}


def test_a_named_files_values_stay_on_their_host_and_below_the_users(mpi, home):
    write(mpi.ini, f"{SNDBUF} = 9\n{RCVBUF} = 9\n")
    mine = write(home / "mine.ini", f"{SNDBUF} = 1\n{RCVBUF} = 1\n")
    script = f'eval "$({TOOL} show --file {mine} --format env)"; mkdir .openmpi; '
    script += f'echo {RCVBUF} = 2 >.openmpi/mca-params.conf; exec "$@"'
    probe = [mpi.program("probe"), "plain", SNDBUF, RCVBUF]
    job = mpi.on(NODE1, "sh", "-c", f"cd; {script}", "sh", *probe, env=on_path(mpi))
    assert values(by_host(job)[NODE1]) == {SNDBUF: "1", RCVBUF: "2"}


def test_eval_keeps_what_the_user_set_and_follows_the_file(home):
    write(home / "1.ini", "env.A = 1\nenv.B = 1\nenv.C = 1\nenv.D = 1\npml = ob1\n")
    write(home / "2.ini", "env.A = 2\nenv.B = 2\nenv.C = 2\n")
    write(home / "3.ini", "")
    script = f'take() {{ eval "$({TOOL} show --file $1.ini --format env)"; '
    script += 'echo "$A $B $C ${D-none} ${OMPI_MCA_pml-none}"; }; '
    script += "take 1; take 1; B=later; take 2; take 3; env | grep ^OMPI_"
    assert run("sh", "-c", script, env={"A": "mine"}, status=1).stdout.splitlines() == [
        "mine 1 1 1 ob1",
        "mine 1 1 1 ob1",
        "mine later 2 none none",
        "mine later  none none",
    ]


def test_a_script_for_another_host_names_what_it_lacks():
    script = run(TOOL, "show", "n1", "--format=env", "--file=-", stdin="env.A = 1", env={"A": "2"})
    assert script.stdout == ""
    assert "left out env.A: it is overridden by " in script.stderr


def test_the_launchers_keys_never_become_variables_on_5(mpi):
    write(mpi.ini, "oob_tcp_if_include = eth1\nprte_tmpdir_base = /x\ngds = hash\npml = ob1\n")
    exported = run(TOOL, "exec", "env", env=on_path(mpi)).stdout
    script = run(TOOL, "show", "--format=env", env=on_path(mpi))
    flat = run(TOOL, "show", "--format=conf", env=on_path(mpi))
    for text in (exported, script.stdout, flat.stdout):
        assert "pml" in text
        assert bool(re.search("if_include|tmpdir_base|gds", text)) == (mpi.major == 4)
    for said in (script.stderr, flat.stderr):
        assert said.count("mpirun would send it to every host") == (3 if mpi.major == 5 else 0)


def test_a_flat_file_holds_a_key_of_ortes_only_on_4(mpi):
    write(mpi.ini, "orte_tmpdir_base = /x\n")
    assert bool(run(TOOL, "show", "--format=conf", env=on_path(mpi)).stdout) == (mpi.major == 4)


def test_the_plugins_parameters_count_from_every_source(mpi, home):
    site = write(home / "site.ini", "[elsewhere]\nenv.A = 1\n")
    write(home / "mine.conf", f"opal_mca_base_ini_files = {site}\n")
    write(home / ".openmpi/mca-params.conf", "mca_base_ini_hostname = elsewhere\n")
    listed = f"{home}/mine.conf,{home}/.openmpi/mca-params.conf"
    env = on_path(mpi, OMPI_MCA_mca_base_param_files=listed)
    assert values(by_host(mpi.on(NODE1, mpi.program("probe"), "plain", "$A", env=env))[NODE1]) == {
        "$A": "1"
    }
    assert mpi.on(NODE1, TOOL, "exec", "printenv", "A", env=env).stdout == "1\n"
    assert mpi.on(NODE1, TOOL, "show", env=env).stdout.startswith("env.A = 1 ")


def test_a_named_files_values_do_not_reach_other_hosts(mpi, home):
    mine = write(home / "mine.ini", PER_HOST)
    write(mpi.ini, PER_HOST)
    script = f"{TOOL} exec --file {mine} -- {launch_script(mpi)}"
    assert_each_has_its_own(mpi.on(HEAD, "sh", "-c", script, env=on_path(mpi), timeout=60))


@pytest.mark.parametrize("before", [f"{EVAL};", f"{TOOL} exec --"])
def test_exports_do_not_reach_a_child_that_is_spawned_on_another_host(mpi, before):
    write(mpi.ini, PER_HOST)
    command = [mpi.command("mpirun"), "--host", f"{NODE2}:2", "-np", 1]
    command += ["-x", "A", "-x", "B"]
    command += ["-x", f"CHILD_HOST={NODE2}", mpi.program("probe"), "spawn", SNDBUF, RCVBUF]
    script = shlex.join(map(str, [*command, "$A", "$B"]))
    job = mpi.on(HEAD, "sh", "-c", f"{before} {script}", env=on_path(mpi))
    assert values(by_host(job)[NODE2]) == {SNDBUF: "2", RCVBUF: "0", "$A": "node"}


def spawned(mpi, child_host, *names, parent=(), before=(), **options):
    """A parent on the first compute node starts a child, which prints."""
    launch = [mpi.command("mpirun"), "--host", f"{NODE1}:2,{NODE2}", "-np", 1]
    launch += ["-x", f"CHILD_HOST={child_host}", "env", "PATH=" + on_path(mpi)["PATH"]]
    probe = [mpi.program("probe"), "spawn", *names]
    return mpi.on(HEAD, *before, *launch, *parent, *probe, env=on_path(mpi), **options)


@pytest.mark.parametrize("before", [[], [TOOL, "exec", "--"]], ids=["plain", "exec first too"])
@pytest.mark.parametrize(("host", "expected"), [(NODE1, "7"), (NODE2, "2")], ids=["same", "other"])
def test_a_parents_exports_hold_for_its_children_on_its_host_only(
    mpi, home, before, host, expected
):
    write(mpi.ini, PER_HOST)
    parent = [TOOL, "exec", "--file", write(home / "mine.ini", f"{SNDBUF} = 7\n")]
    job = spawned(mpi, host, SNDBUF, RCVBUF, parent=parent, before=before)
    assert values(by_host(job)[host]) == {SNDBUF: expected, RCVBUF: "0"}


@pytest.mark.every_release
@pytest.mark.parametrize("named", [False, True], ids=["site's file", "named file"])
def test_a_flag_is_the_users_though_the_same_value_was_exported(mpi, named):
    write(mpi.ini, PER_HOST)
    launch = [mpi.command("mpirun"), "--host", NODE2, "--mca", SNDBUF, 1, "-x", "A=head"]
    probe = [mpi.program("probe"), "plain", SNDBUF, RCVBUF, "$A"]
    export = [TOOL, "exec", *(["--file", mpi.ini] if named else []), "--"]
    job = mpi.on(HEAD, *export, *launch, *probe, env=on_path(mpi))
    assert values(by_host(job)[NODE2]) == {SNDBUF: "1", RCVBUF: "0", "$A": "head"}


@pytest.mark.every_release
@pytest.mark.parametrize("script", [[], ["sh", "-c", 'exec "$@"', "sh"]], ids=["direct", "script"])
def test_one_programs_flag_does_not_free_the_export_for_the_others(mpi, home, script):
    write(mpi.ini, f"[{HEAD}]\n{SNDBUF} = 3\n[{NODE1}]\n{SNDBUF} = 1\n[{NODE2}]\n{SNDBUF} = 2\n")
    probe = f"{mpi.program('probe')} plain {SNDBUF}"
    lines = f"--host {NODE1} -np 1 {probe}\n--host {NODE2} -np 1 -x OMPI_MCA_{SNDBUF}=3 {probe}\n"
    launch = [mpi.command("mpirun"), "--app", write(home / "app", lines)]
    found = by_host(mpi.on(HEAD, TOOL, "exec", "--", *script, *launch, env=on_path(mpi)))
    assert [found[host][SNDBUF].value for host in (NODE1, NODE2)] == ["1", "3"]


# Open MPI acts on both before it loads any plug-in.
EARLY = "opal_signal", "opal_stacktrace_output"
EARLY_INI = f"[*]\n{EARLY[1]} = none\n[{HEAD}, {NODE1}]\n{EARLY[0]} = 6\n"
IN_A_SCRIPT = ["sh", "-c", 'exec "$@"', "sh"]


def assert_has_only_the_shared_early_value(job):
    found = values(by_host(job)[NODE2])
    assert (found[EARLY[0]] == "6", found[EARLY[1]]) == (False, "none")


@pytest.mark.every_release
@pytest.mark.parametrize("script", [[], IN_A_SCRIPT], ids=["direct", "in a script"])
def test_a_hosts_early_value_does_not_travel_through_mpirun(mpi, script):
    write(mpi.ini, EARLY_INI)
    launch = [mpi.command("mpirun"), "--host", NODE2, mpi.program("probe"), "plain", *EARLY]
    job = mpi.on(HEAD, TOOL, "exec", "--", *script, *launch, env=on_path(mpi))
    assert_has_only_the_shared_early_value(job)
    assert (f"{mpi.ini}:4: left out {EARLY[0]}" in job.stderr) == (not script)


def test_a_hosts_early_value_never_counts_on_another_through_srun(mpi, slurm):
    def srun(node, *script, **options):
        launch = ["srun", "--mpi=pmix", "-w", node, mpi.program("probe"), "plain", *EARLY]
        env = on_path(mpi, **slurm.environment)
        return mpi.on(HEAD, TOOL, "exec", "--", *script, *launch, env=env, **options)

    write(mpi.ini, EARLY_INI)
    assert_has_only_the_shared_early_value(srun("cloud2"))
    assert by_host(srun("cloud1", *IN_A_SCRIPT))[NODE1][EARLY[0]].value == "6"
    refusal = srun("cloud2", *IN_A_SCRIPT, status="fails").stderr
    assert f"{EARLY[0]} = 6 was exported for another host" in refusal


def test_a_hosts_early_value_never_counts_on_another_through_a_spawn(mpi):
    write(mpi.ini, EARLY_INI)
    parent = [TOOL, "exec"]
    assert by_host(spawned(mpi, NODE1, *EARLY, parent=parent))[NODE1][EARLY[0]].value == "6"
    refusal = spawned(mpi, NODE2, *EARLY, parent=parent, status="fails").stderr
    assert f"{EARLY[0]} = 6 was exported for another host" in refusal


def on_both_hosts(mpi, before, flags, *names):
    launch = [mpi.command("mpirun"), "--bind-to", "none", "--host", f"{HEAD},{NODE2}", *flags]
    job = mpi.on(HEAD, *before, *launch, mpi.program("probe"), "plain", *names, env=on_path(mpi))
    return [list(values(by_host(job)[host]).values()) for host in (HEAD, NODE2)]


@pytest.mark.every_release
@pytest.mark.parametrize("named", [False, True], ids=["site's file", "named file"])
def test_a_tune_file_beats_what_was_exported(mpi, home, named):
    write(mpi.ini, f"{EARLY[1]} = none\n[{HEAD}]\n{SNDBUF} = 1\nenv.A = same\n")
    tune = write(home / "tune", f"--mca {SNDBUF} 2\n--mca {EARLY[1]} stdout\n-x A=same\n")
    export = [TOOL, "exec", *(["--file", mpi.ini] if named else []), "--", *IN_A_SCRIPT]
    found = on_both_hosts(mpi, export, ["--tune", tune], SNDBUF, EARLY[1], "$A")
    assert found == [["2", "stdout", "same"]] * 2


def test_exec_leaves_out_what_its_launchers_flags_set(mpi, home):
    mpi.remove_plugin()
    write(mpi.ini, f"{SNDBUF} = 1\nmpi_abort_delay = 1\n")
    flags = ["--tune", write(home / "tune", f"--mca {SNDBUF} 2\n"), "--mca", "opal_abort_delay", 3]
    found = on_both_hosts(mpi, [TOOL, "exec", "--"], flags, SNDBUF, "opal_abort_delay")
    assert found == [["2", "3"]] * 2


@pytest.mark.parametrize(("files", "links"), [("none", "1"), ("other.ini", "3")])
def test_exec_reads_the_files_that_its_mpirun_is_told_to(either, home, files, links):
    write(either.ini, "btl_tcp_links = 2\n")
    write(home / "other.ini", "btl_tcp_links = 3\n")
    mpirun = [either.command("mpirun"), "-np", 1, "--mca", "mca_base_ini_files", files]
    probe = [either.program("probe"), "plain", "btl_tcp_links"]
    job = either.on(HEAD, TOOL, "exec", "--", *mpirun, *probe, env=on_path(either))
    assert values(by_host(job)[HEAD]) == {"btl_tcp_links": links}


def test_exec_leaves_out_what_an_app_file_sets(mpi, home):
    mpi.remove_plugin()
    write(mpi.ini, f"{SNDBUF} = 1\n")
    tune = write(home / "tune", f"--mca {SNDBUF} 2\n")
    line = f"--host {NODE1} -np 1 --tune {tune} {mpi.program('probe')} plain {SNDBUF}\n"
    launch = [mpi.command("mpirun"), "--app", write(home / "app", line)]
    job = mpi.on(HEAD, TOOL, "exec", "--", *launch, env=on_path(mpi))
    assert by_host(job)[NODE1][SNDBUF].value == "2"


@pytest.mark.series(4)
def test_exec_knows_the_program_after_each_option_of_mpirun(mpi, home):
    usage = mpi.on(HEAD, mpi.command("mpirun"), "--help", "all").stdout
    options = re.findall(r"^ {0,3}(-\S+)((?: <arg\d>)*)", usage, re.MULTILINE)
    assert len(options) > 80
    write(mpi.ini, f"{SNDBUF} = 1\n{RCVBUF} = 1\n")
    printer = write(home / "mpirun", f"#!/bin/sh\necho $OMPI_MCA_{SNDBUF},$OMPI_MCA_{RCVBUF}\n")
    printer.chmod(0o755)
    for names, arguments in options:
        for name in names.split("|"):
            flag = [name, *["0"] * arguments.count("<")]
            own, programs = ["-x", f"OMPI_MCA_{SNDBUF}=2"], ["-x", f"OMPI_MCA_{RCVBUF}=2"]
            words = [*flag, *own, *flag, "program", *programs]
            assert run(TOOL, "exec", "--", printer, *words, env=on_path(mpi)).stdout == ",1\n", name


def test_an_exported_list_replaces_and_is_replaced_whole(mpi, home):
    names = ["btl_tcp_bandwidth", "btl_tcp_bandwidth_a", "btl_tcp_bandwidth_b"]
    write(mpi.ini, f"{names[0]} = 9, a=1, b=2\n")
    export = [TOOL, "exec", "--file", write(home / "mine.ini", f"{names[0]} = a=7\n"), "--"]
    assert on_both_hosts(mpi, export, [], *names) == [["0", "7"], ["9", "1", "2"]]
    flags = ["--mca", names[0], 500]
    assert on_both_hosts(mpi, [*export, *IN_A_SCRIPT], flags, *names) == [["500"]] * 2


def test_what_holds_for_every_host_survives_an_mpirun_on_another(mpi):
    sections = f"[{HEAD}]\nenv.B = head\n[{NODE2}]\nenv.C = own\n"
    write(mpi.ini, f"env.A = all\nenv.C = all\n{EARLY_INI}{sections}")
    # A batch script starts with all the variables of the login node.
    exported = mpi.on(HEAD, TOOL, "show", "--format=env", env=on_path(mpi)).stdout
    rank = ["sh", "-c", 'echo "$A ${B-none}"; exec "$@"', "sh", mpi.program("probe"), "plain"]
    script = write(mpi.scratch / "rank", shlex.join(map(str, [*rank, *EARLY, "$C"])))
    batch = f"{exported}exec {mpi.command('mpirun')} -np 1 sh {script}"
    job = mpi.on(NODE2, "sh", "-c", batch)
    assert job.stdout.startswith("all none\n")
    assert_has_only_the_shared_early_value(job)
    assert by_host(job)[NODE2]["$C"].value == "own"


def test_a_line_cannot_choose_the_host_under_exec_either(mpi):
    write(mpi.ini, f"{SNDBUF} = 9\nmca_base_ini_hostname = other\n[other]\n{SNDBUF} = 1\n")
    assert under_exec(mpi, SNDBUF) == ["9"]


BY_RANK = "env.ALL = all\nenv.PLACE = other\n[local_rank=0]\nenv.PLACE = first\n"


def places_in_a_batch_job(mpi, slurm, home, script):
    """Four ranks of MPICH print $PLACE, and each must have $ALL."""
    compile_with("mpicc.mpich", "pairs", home / "pairs")
    write(mpi.ini, BY_RANK)
    rank = write(home / "rank", f'[ "$ALL" = all ] && exec {home}/pairs PLACE\n')
    script += f" sh {rank}"
    job = slurm.sbatch(mpi, "sh", "-c", script, tasks_per_node=2, env=on_path(mpi))
    return [line.split()[-1] for line in sorted(job.stdout.splitlines())], job.stderr


@pytest.mark.parametrize("before", [f"{EVAL};", f"{TOOL} exec --"], ids=["eval", "exec"])
class TestInABatchScript:
    """Slurm gives the script local rank 0."""

    def test_no_rank_gets_anothers_value(self, mpi, slurm, home, before):
        places, said = places_in_a_batch_job(mpi, slurm, home, f"{before} mpiexec.mpich")
        assert places == ["unset"] * 4
        assert "left out env.PLACE: it differs by local rank" in said

    def test_exec_in_each_rank_then_gives_it_its_own(self, mpi, slurm, home, before):
        script = f"{before} mpiexec.mpich {TOOL} exec --"
        assert places_in_a_batch_job(mpi, slurm, home, script)[0] == ["first", "other"] * 2


def test_a_batch_script_is_a_rank_only_if_it_says_so(mpi, slurm):
    write(mpi.ini, "[local_rank=0]\nenv.PLACE = first\n")
    echo = "-- sh -c 'echo ${PLACE-unset}'"
    script = f"{TOOL} exec {echo}; {TOOL} exec --given local_rank=0 {echo}; "
    script += f'eval "$({TOOL} show --given local_rank=0 --format env)"; echo $PLACE'
    job = slurm.sbatch(mpi, "sh", "-c", script, env=on_path(mpi))
    assert job.stdout.split() == ["unset", "first", "first"]


def test_a_wrapper_script_in_a_batch_job_gets_no_ranks_value_either(mpi, slurm, home):
    """The tool cannot see that the script starts ranks, but knows that it is not one itself."""
    script = f"{TOOL} exec -- sh -c 'exec mpiexec.mpich \"$@\"' sh"
    assert "first" not in places_in_a_batch_job(mpi, slurm, home, script)[0]


PMIX_KEYS = (
    f"[{NODE2}]\npsec = native\ngds = hash\nptl_base_if_include = eth0\nprte_peer_limit = 9\n"
)
PRINT_PMIX_KEYS = ["sh", "-c", "env | grep -E '^P(MIX|RTE)_MCA_(psec|gds|ptl_base|prte_peer)'; :"]


@pytest.mark.series(5)
def test_in_a_rank_exec_exports_the_keys_that_its_pmix_reads(mpi, slurm):
    write(mpi.ini, PMIX_KEYS)
    job = slurm.srun(mpi, TOOL, "exec", *PRINT_PMIX_KEYS, flags=["--label"], env=on_path(mpi))
    assert sorted(job.stdout.splitlines()) == ["1: PMIX_MCA_gds=hash", "1: PMIX_MCA_psec=native"]


@pytest.mark.series(5)
def test_outside_a_rank_it_exports_none_of_them(mpi, slurm):
    write(mpi.ini, PMIX_KEYS.replace(NODE2, NODE1))
    command = [TOOL, "exec", *PRINT_PMIX_KEYS]
    assert mpi.on(NODE1, *command, env=on_path(mpi)).stdout == ""
    assert slurm.sbatch(mpi, *command, env=on_path(mpi)).stdout == ""
