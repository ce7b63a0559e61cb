"""A bad line for one host ends the whole job by itself, and the user sees it, under every launcher.

A job that does not end by itself fails its test through the harness's timeout.
"""

import re

import pytest

from harness import HEAD, NODE1, NODE2, ON_HOST, TOOL, compile_with, write
from slurm import LAUNCHERS


def bad_line_for(host, line="btl_tcp_links 2"):
    return f"[*]\nbtl_tcp_if_include = eth0\n[{host}]\n{line}\n"


def assert_reported(job, ini):
    assert job.returncode != 0
    assert f"mca-params: {ini}:4:" in job.stderr


@pytest.fixture
def mpich_program(home):
    compile_with("mpicc.mpich", "pairs", home / "pairs")
    return home / "pairs"


@pytest.mark.every_release
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_under_slurm(mpi, slurm, launcher):
    write(mpi.ini, bad_line_for(NODE2))
    job = slurm.launch(launcher, mpi, mpi.program("pairs"), tasks_per_node=2, status=None)
    assert_reported(job, mpi.ini)
    assert f"stopping on {NODE2}" in job.stderr


@pytest.mark.parametrize("launcher", ["srun", "salloc"])
def test_a_value_that_open_mpi_refuses(mpi, slurm, launcher):
    write(mpi.ini, bad_line_for(NODE2, "mpi_leave_pinned = banana"))
    assert_reported(slurm.launch(launcher, mpi, mpi.program("pairs"), status=None), mpi.ini)


def test_in_a_container_that_has_no_scancel(mpi, slurm):
    write(mpi.ini, bad_line_for(NODE2))
    job = slurm.srun(mpi, "env", "PATH=/nowhere", mpi.program("pairs"), status=None)
    assert_reported(job, mpi.ini)


@pytest.mark.series(5)
@pytest.mark.every_release
@pytest.mark.parametrize(
    "line",
    [
        "gds = ^hash",
        "ptl = ^client",
        "psquash = native",
        "bfrops = v4",
        "preg = absent",
        "plog = stdfd,^syslog",
        "bfrops_base_initial_size = 0",
        "bfrops_base_threshold_size = 0",
    ],
)
def test_a_line_that_a_ranks_pmix_cannot_start_with(mpi, slurm, line):
    write(mpi.ini, bad_line_for(NODE2, line))
    assert_reported(slurm.srun(mpi, mpi.program("pairs"), status=None), mpi.ini)


@pytest.mark.series(5)
@pytest.mark.every_release
def test_such_a_line_in_a_container_that_has_no_scancel(mpi, slurm):
    write(mpi.ini, bad_line_for(NODE2, "gds = ^hash"))
    script = f"{mpi.program('pairs')} && /bin/sleep 1000"
    job = slurm.srun(mpi, "env", "PATH=/nowhere", "/bin/sh", "-c", script, status=None)
    assert_reported(job, mpi.ini)


@pytest.mark.series(5)
@pytest.mark.every_release
def test_a_rank_is_not_stopped_for_what_only_a_daemon_needs(mpi, slurm):
    write(mpi.ini, bad_line_for(NODE2, "ptl = client\npsec = absent\npmdl = a,^b\noob = absent"))
    assert slurm.srun(mpi, mpi.program("pairs")).stderr == ""


@pytest.mark.series(5)
@pytest.mark.every_release
def test_a_singleton_is_stopped_only_for_what_it_needs_itself(mpi):
    for_messages = "psquash = native\ngds = ^hash\nbfrops = v4\nbfrops_base_initial_size = 0"
    write(mpi.ini, bad_line_for(NODE2, for_messages))
    assert mpi.on(NODE2, mpi.program("probe"), "plain").stderr == ""
    for line in ("psec = absent", "gds = absent", "ptl = ^client"):
        write(mpi.ini, bad_line_for(NODE2, line))
        assert_reported(mpi.on(NODE2, mpi.program("probe"), "plain", status=None), mpi.ini)


@pytest.mark.series(5)
def test_ranks_that_srun_starts_as_singletons(mpi, slurm):
    write(mpi.ini, bad_line_for(NODE2))
    script = f"{mpi.program('pairs')} && sleep 1000"
    assert_reported(slurm.srun(mpi, "sh", "-c", script, pmi="pmi2", status=None), mpi.ini)


@pytest.mark.every_release
@pytest.mark.parametrize("host", [NODE1, NODE2], ids=["parent", "child"])
def test_over_ssh_down_a_tree_of_daemons(mpi, host):
    write(mpi.ini, bad_line_for(host) + f"[{HEAD}]\nbtl_tcp_if_include = eth1\n")
    narrow_tree = {"OMPI_MCA_routed_radix": "1", "PRTE_MCA_rml_base_radix": mpi.narrowest_tree[-1]}
    assert_reported(mpi.mpirun(mpi.program("pairs"), env=narrow_tree, status=None), mpi.ini)


@pytest.mark.every_release
def test_a_daemon_reports_through_any_program_and_keeps_the_line_as_text(mpi, slurm, home):
    ini = write(mpi.drop_ins / "'$(touch ran)' %s \\n é.ini", bad_line_for(NODE2))
    job = slurm.launch("salloc", mpi, "sleep", "1000", status="fails")
    assert f"{ini.name}:4:" in job.stderr
    assert not (home / "ran").exists()


@pytest.mark.one_install
@pytest.mark.parametrize("pmi", ["pmix", "pmi2", "none"])
def test_exec_under_srun(mpi, slurm, home, pmi):
    ini = write(home / "bad.ini", bad_line_for(NODE2))
    command = [TOOL, "exec", "--file", ini, "--", "sleep", "1000"]
    assert_reported(slurm.srun(mpi, *command, pmi=pmi, tasks_per_node=2, status=None), ini)


@pytest.mark.one_install
@pytest.mark.parametrize("launcher", ["srun", "hydra-in-salloc", "hydra-over-ssh"])
def test_exec_with_mpich(mpi, slurm, home, mpich_program, launcher):
    ini = write(home / "bad.ini", bad_line_for(NODE2))
    command = ["env", "PATH=/nowhere", TOOL, "exec", "--file", ini, "--", mpich_program]
    if launcher == "srun":
        job = slurm.srun(mpi, *command, pmi="pmi2", status=None)
    elif launcher == "hydra-in-salloc":
        job = slurm.salloc(mpi, "mpiexec.mpich", *command, status=None)
    else:
        ssh = ["-launcher", "rsh", "-launcher-exec", ON_HOST, "-hosts", f"{NODE1},{NODE2}"]
        job = mpi.on(HEAD, "mpiexec.mpich", *ssh, "-n", 2, *command, status=None)
    assert_reported(job, ini)


def test_the_batch_script_outlives_the_step(mpi, slurm):
    write(mpi.ini, bad_line_for(NODE1))
    script = f"srun --mpi=pmix {mpi.program('pairs')} || echo cleaning up"
    assert slurm.sbatch(mpi, "sh", "-c", script).stdout == "cleaning up\n"


def test_ompi_info_in_a_task_ends_only_itself(mpi, slurm):
    write(mpi.ini, bad_line_for(NODE2))
    job = slurm.srun(mpi, "sh", "-c", f"{mpi.bin}/ompi_info >/dev/null; echo $?")
    assert sorted(job.stdout.split()) == ["0", "1"]


@pytest.mark.parametrize("pmi", ["pmix", "pmi2"])
def test_a_program_typed_into_an_interactive_step_ends_only_itself(mpi, slurm, pmi):
    write(mpi.ini, bad_line_for(NODE1))
    typed = f"[ $SLURM_PROCID != 0 ] || {{ {mpi.program('pairs')}; echo status $?; }}"
    srun = f"srun --mpi={pmi} --pty sh {write(mpi.scratch / 'typed', typed)}"
    job = slurm.salloc(mpi, "script", "-qec", srun, "/dev/null")
    assert f"{mpi.ini}:4:" in job.stdout
    assert "status 1" in job.stdout


def test_an_srun_typed_into_sallocs_interactive_shell_ends_as_any_step_does(mpi, slurm):
    write(mpi.ini, bad_line_for(NODE2))
    slurm.require("pmix")
    step = f"srun --mpi=pmix {mpi.program('pairs')} </dev/null"
    typed = write(mpi.scratch / "typed", f"echo port $SLURM_PTY_PORT; {step}; echo status $?")
    # This is the step that salloc starts under LaunchParameters=use_interactive_step.
    shell = f"srun --interactive --preserve-env --pty sh {typed}"
    job = slurm.salloc(mpi, "script", "-qec", shell, "/dev/null")
    assert re.search(r"port \d", job.stdout)
    assert f"{mpi.ini}:4:" in job.stdout
    assert re.search("status [1-9]", job.stdout)


@pytest.mark.every_release
def test_a_fault_in_a_spawned_child_ends_its_parent_too(mpi):
    # No daemon has a local rank, so only the child meets the line.
    write(mpi.ini, bad_line_for(f"{NODE2}, local_rank=0"))
    launch = [mpi.command("mpirun"), "--host", f"{NODE1},{NODE2}", "-np", 1]
    parent = ["-x", f"CHILD_HOST={NODE2}", mpi.program("probe"), "spawn"]
    assert_reported(mpi.on(HEAD, *launch, *parent, status=None), mpi.ini)
