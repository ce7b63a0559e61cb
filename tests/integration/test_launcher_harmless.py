"""Where the PMIx plug-in is installed, and that it leaves alone whoever has not asked for it."""

import json
import shutil
from pathlib import Path

import pytest

from harness import (
    HEAD,
    NODE1,
    SOURCE,
    compile_with,
    run,
    unhurried,
    write,
)
from launching import (
    HOSTS,
    environments,
    prte_info,
    tmpdir,
)
from slurm import Slurm

pytestmark = pytest.mark.series(5)

OFF = "mca_base_ini_files", "none"


def steady(found):
    """Without the values that differ from one job to the next."""
    return {
        host: {name: value if "_MCA_" in name else None for name, value in env.items()}
        for host, env in found.items()
    }


def with_and_without_plugin(mpi, **env):
    with_plugin = steady(environments(mpi, env=env)), prte_info(mpi, **env)
    mpi.remove_plugin()
    return with_plugin, (steady(environments(mpi, env=env)), prte_info(mpi, **env))


def give_system_values(mpi):
    write(mpi.prte_conf, tmpdir("system"))
    write(mpi.pmix_conf, "gds = hash\n")
    return {"OMPIHOME": str(mpi.ompihome)}


@pytest.mark.every_release
@pytest.mark.usefixtures("no_stock_lines")
def test_with_no_ini_a_job_sees_no_trace(mpi):
    with_plugin, without = with_and_without_plugin(mpi)
    assert with_plugin == without


@pytest.mark.every_release
@pytest.mark.usefixtures("no_stock_lines")
def test_with_no_ini_the_system_files_values_only_gain_notes(mpi):
    (found, info), without = with_and_without_plugin(mpi, **give_system_values(mpi))
    notes = "PMIX_MCA_ini_copy_", "OMPI_INI_COP"
    for host, env in found.items():
        found[host] = {name: value for name, value in env.items() if not name.startswith(notes)}
    assert (found, info) == without


@pytest.mark.every_release
def test_when_it_is_turned_off_a_job_sees_no_trace(mpi):
    write(mpi.ini, "broken\n")
    env = {**give_system_values(mpi), "OMPI_MCA_mca_base_ini_files": "none"}
    with_plugin, without = with_and_without_plugin(mpi, **env)
    assert with_plugin == without


WAYS_TO_TURN_OFF = {
    "variable": lambda mpi, home: {"env": {"OMPI_MCA_mca_base_ini_files": "none"}},
    "long variable": lambda mpi, home: {"env": {"OMPI_MCA_opal_mca_base_ini_files": "none"}},
    "--mca": lambda mpi, home: {"flags": ["--mca", *OFF]},
    "-mca": lambda mpi, home: {"flags": ["-mca", *OFF]},
    "--pmixmca": lambda mpi, home: {"flags": ["--pmixmca", *OFF]},
    "-x": lambda mpi, home: {"flags": ["-x", "OMPI_MCA_" + "=".join(OFF)]},
    "--tune": lambda mpi, home: {
        "flags": ["--tune", write(home / "tune", "--mca {} {}\n".format(*OFF))]
    },
    "no flat files": lambda mpi, home: {"env": {"OMPI_MCA_mca_base_param_files": "none"}},
    "user file": lambda mpi, home: switch_off_in(home / ".openmpi/mca-params.conf"),
    "system file": lambda mpi, home: switch_off_in(mpi.conf),
    "override file": lambda mpi, home: switch_off_in(mpi.override),
}


def switch_off_in(path):
    write(path, "{} = {}\n".format(*OFF))
    return {}


@pytest.mark.parametrize("way", WAYS_TO_TURN_OFF)
@pytest.mark.every_release
def test_every_way_to_turn_it_off_reaches_every_daemon(mpi, home, way):
    write(mpi.ini, "broken\n")
    options = WAYS_TO_TURN_OFF[way](mpi, home)
    flags = [*mpi.narrowest_tree, *options.pop("flags", [])]
    job = mpi.mpirun(mpi.program("pmix_values"), "gds", hosts=HOSTS, flags=flags, **options)
    assert job.stdout.count("gds=") == 3
    assert "mca-params" not in job.stderr


@pytest.mark.parametrize("text", ["gds = hash\n", "broken\n"], ids=["values", "broken"])
@pytest.mark.every_release
def test_another_user_of_pmix_is_neither_changed_nor_stopped(mpi, home, text):
    compile_with("cc", "pmix_user", home / "pmix_user")
    command = home / "pmix_user", mpi.pmix_plugindir.parent / "libpmix.so.2"
    write(mpi.ini, text)
    write(home / ".openmpi/mca-params.ini", text)
    loads = run(*command, env={"LD_DEBUG": "files"}).stderr
    assert "pmix_mca_pif_ini.so" in loads
    with_plugin = run(*command)
    mpi.remove_plugin()
    without = run(*command)
    assert with_plugin.stdout.startswith("gds=\n")
    assert (with_plugin.stdout, with_plugin.stderr) == (without.stdout, without.stderr)


def test_slurmstepd_runs_on_with_a_broken_file(mpi, home):
    write(mpi.ini, "broken\n")
    # Slurm has the system's PMIx, so the plug-in goes into a private copy of its folder.
    slurms = Path(run("pkg-config", "--variable=libdir", "pmix").stdout.strip(), "pmix")
    mpi.install_pmix_plugin(shutil.copytree(slurms, home / "pmix"))
    run("mount", "--bind", home / "pmix", slurms)
    try:
        with Slurm(home / "slurm", HEAD, {"cloud1": NODE1}) as slurm:
            job = slurm.srun(mpi, "sh", "-c", "cat /proc/$PPID/maps")
    finally:
        run("umount", "--lazy", slurms)
    assert "slurmstepd" in job.stdout
    assert "pmix_mca_pif_ini.so" in job.stdout
    assert job.stderr == ""


@pytest.fixture
def shifted(mpi, home):
    # PMIx 7 clears a list by the size that its class claims, and would overrun it.
    flags = ["-DKEEP_LISTS"] * (mpi.major > 5)
    compile_with("cc", "shift_pmix_layout", home / "shift.so", "-shared", "-fPIC", *flags)
    return {"LD_PRELOAD": home / "shift.so"}


@pytest.mark.every_release
def test_a_pmix_of_another_layout_is_refused_only_with_a_value_to_give(mpi, shifted):
    launch = mpi.command("mpirun"), "-np", 1, mpi.program("pmix_values")
    write(mpi.ini, f"btl_tcp_links = 1\n[{NODE1}]\ngds = hash\n")
    assert mpi.on(HEAD, *launch, env=shifted).stderr == ""
    for command in (launch, launch[-1:]):
        refusal = mpi.on(NODE1, *command, env=shifted, status=1).stderr
        assert "did not find the layout of PMIx's lists" in refusal
    assert mpi.on(NODE1, *launch, env={**shifted, "OMPI_MCA_" + OFF[0]: OFF[1]}).stderr == ""


@pytest.mark.every_release
def test_without_a_later_framework_it_gives_no_value_that_it_could_not_take_back(mpi, home):
    compile_with("cc", "blank_framework", home / "blank.so", "-shared", "-fPIC")
    write(mpi.ini, "gds = hash\n")
    launch = mpi.command("mpirun"), "-np", 1, "true"
    refusal = mpi.on(HEAD, *launch, env={"LD_PRELOAD": home / "blank.so"}, status=1).stderr
    assert "did not find prte_filem_base_framework" in refusal


@pytest.mark.series(4)
def test_open_mpi_4_and_its_older_pmix_run_as_before(mpi, home):
    mpi.install_pmix_plugin(home / ".pmix/components")
    write(mpi.ini, "gds = absent\nprte_if_include = absent0\n")
    job = mpi.mpirun(mpi.program("probe"), "collectives")
    assert (job.stdout.count("finished=yes"), job.stderr) == (2, "")
    assert "pmix_mca_pif_ini" in mpi.mpirun(*unhurried("cat /proc/$PPID/maps")).stdout


def test_pmix_takes_the_values_again_in_a_second_session(mpi):
    # Open MPI 5.0.3 itself crashes in a second session.
    write(mpi.ini, "gds_base_verbose = 10\n")
    session = mpi.program("probe"), "second-session", "btl"
    opened = "opening gds components"
    assert mpi.on(HEAD, *session).stderr.count(opened) == 2


def test_it_is_installed_into_the_pmix_of_the_chosen_open_mpi(mpi, home):
    def installed(*options):
        build = home / f"build{len(options)}"
        fast = ["-Dtests=disabled", "-Dman=disabled", f"-Dompi_info={mpi.bin}/ompi_info"]
        run("meson", "setup", build, SOURCE, *fast, *options)
        paths = json.loads(run("meson", "introspect", "--installed", build).stdout).values()
        return {Path(path) for path in paths if "pmix_mca_" in path}

    assert installed() == {mpi.pmix_plugindir / "pmix_mca_pif_ini.so"}
    in_home = installed(f"-Dplugindir={home}/.openmpi/components")
    assert in_home == {home / ".pmix/components/pmix_mca_pif_ini.so"}
