"""The plug-in leaves alone whoever has no use for it, and refuses what it does not understand."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import BUILD, SOURCE, compile_with, run, write

LIST = {"OMPI_MCA_btl_tcp_bandwidth": "eth0=1Gbps"}
BAD_LIST = {"OMPI_MCA_btl_tcp_bandwidth": "eth0=10G"}
# 5.0 loads no plug-in for --version.
BRIEF = ["--param", "if", "all"]
OFF = {"OMPI_MCA_mca_base_ini_files": "none"}
# Root may enter any folder, and loses that right here.
AS_PLAIN_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]


def touches_file_values(mpi, home, env=None):
    """The probe is the only way to Open MPI's lists, and it goes through a memfd."""
    log = home / "calls"
    ompi_info = [mpi.bin / "ompi_info", *BRIEF]
    run("strace", "-f", "-o", log, "-e", "trace=memfd_create", *ompi_info, env=env)
    return "mca-params" in log.read_text()


def test_with_nothing_to_do_open_mpis_lists_are_left_alone(mpi, home):
    write(home / ".openmpi/mca-params.conf", "btl_tcp_bandwidth = 100\npml_ucx_tls = any\n")
    assert not touches_file_values(mpi, home)
    assert touches_file_values(mpi, home, LIST)


@pytest.mark.parametrize("where", ["environment", "user's file", "system file"])
def test_none_turns_everything_off(mpi, home, where):
    write(mpi.ini, "broken\n")
    line = "mca_base_ini_files = none\r\n"
    if where == "user's file":
        write(home / ".openmpi/mca-params.conf", line)
    if where == "system file":
        mpi.add_to_conf(line)
    env = {**BAD_LIST, **(OFF if where == "environment" else {})}
    assert not touches_file_values(mpi, home, env)
    assert mpi.ompi_info(*BRIEF, env=env).stderr == ""


@pytest.mark.parametrize("closed", [".", ".openmpi"])
def test_a_folder_that_the_user_cannot_enter_holds_no_ini(mpi, tmp_path, closed):
    write(mpi.ini, "btl_tcp_links = 2\n")
    home = tmp_path / "someone"
    write(home / ".openmpi/mca-params.ini", "btl_tcp_links = 3\n")
    (home / closed).chmod(0)
    ompi_info = [mpi.bin / "ompi_info", "--all", "--parsable"]
    shown = run(*AS_PLAIN_USER, *ompi_info, env={"HOME": str(home)}).stdout
    assert "btl_tcp_links:value:2" in shown


def test_a_file_of_the_users_that_cannot_be_read_still_stops(mpi, home):
    write(home / ".openmpi/mca-params.ini", "btl_tcp_links = 3\n").chmod(0)
    said = run(*AS_PLAIN_USER, mpi.bin / "ompi_info", *BRIEF, status=1).stderr
    assert "Permission denied" in said


def test_a_build_without_per_user_files_reads_no_ini_from_home(mpi, home):
    """Such a build leaves one exported pointer NULL. The library here clears it in a real one."""
    write(mpi.ini, "btl_tcp_links = 2\n")
    write(home / ".openmpi/mca-params.ini", "btl_tcp_links = 3\n")
    compile_with("cc", "no_user_files", home / "no_user_files.so", "-shared", "-fPIC")
    shown = mpi.parameters(env={"LD_PRELOAD": str(home / "no_user_files.so")})
    assert shown["btl_tcp_links"].value == "2"
    assert str(home) not in shown["mca_base_ini_files"].value


def plugin_with_swapped_fields(folder, struct, first, second):
    """Builds the plug-in from declarations that differ from Open MPI's as a new layout would."""
    shutil.copytree(SOURCE / "src/plugins/ompi", folder)
    header = (folder / "abi.h").read_text()
    body = re.search(rf"struct {struct} {{.*?}};", header, re.DOTALL)[0]
    one, two = (re.search(rf".*\b{name};", body)[0] for name in (first, second))
    swapped = body.replace(one, "\0").replace(two, one).replace("\0", two)
    write(folder / "abi.h", header.replace(body, swapped))

    commands = json.loads((BUILD / "compile_commands.json").read_text())
    link = run("ninja", "-C", BUILD, "-t", "commands", "-s", "src/mca_if_ini.so").stdout
    for entry in (
        it for it in commands if "/src/plugins/ompi/" in it["file"] and it["output"] in link
    ):
        source = folder / Path(entry["file"]).name
        flags = shlex.split(entry["command"].split(" -MD ")[0])
        run(*flags, "-O0", "-c", source, "-o", source.with_suffix(".o"), cwd=BUILD)
        link = link.replace(entry["output"], str(source.with_suffix(".o")))
    plugin = folder / "mca_if_ini.so"
    run("sh", "-c", link.replace("-o src/mca_if_ini.so", f"-o {plugin}"), cwd=BUILD)
    return plugin


SWAPS = [
    ("abi_var_head", "level", "type"),
    ("abi_var_head", "full_name", "long_name"),
    ("abi_var_tail", "synonym_count", "synonym_capacity"),
    ("abi_var_tail", "scope", "source"),
    ("abi_var_tail", "storage", "file_value"),
    ("abi_var_tail", "source_file", "file_value"),
    ("abi_var_tail", "synonyms", "enumerator"),
    ("abi_group", "framework", "component"),
    ("abi_file_value", "value", "file"),
    ("abi_links", "next", "previous"),
]


@pytest.fixture(scope="module", params=SWAPS, ids=lambda swap: "-".join(swap[1:]))
def mistaken_plugin(request, tmp_path_factory):
    return plugin_with_swapped_fields(tmp_path_factory.mktemp("swap") / "ompi", *request.param)


def test_an_unknown_layout_is_refused_only_with_something_to_apply(mpi, mistaken_plugin):
    shutil.copy(mistaken_plugin, mpi.pkglibdir)
    mpi.add_to_conf("btl_tcp_links = 3\nbtl_tcp_sndbuf = 3\n")
    assert mpi.ompi_info(*BRIEF).stderr == ""
    write(mpi.ini, "[elsewhere]\nbtl_tcp_links = 2\n")
    assert mpi.ompi_info(*BRIEF).stderr == ""

    refusal = "cannot work with this Open MPI: did not find the layout"
    assert refusal in mpi.ompi_info(*BRIEF, env=LIST, status=1).stderr
    write(mpi.ini, "btl_tcp_links = 2\n")
    assert refusal in mpi.ompi_info(*BRIEF, status=1).stderr
    assert mpi.ompi_info(*BRIEF, env=OFF).stderr == ""


@pytest.mark.one_install
def test_the_same_build_without_a_swap_works(mpi, home):
    """So it is the swap that the test above sees."""
    plugin = plugin_with_swapped_fields(home / "ompi", "abi_links", "next", "next")
    shutil.copy(plugin, mpi.pkglibdir)
    write(mpi.ini, "btl_tcp_links = 2\n")
    assert mpi.parameters()["btl_tcp_links"].value == "2"


def test_a_loader_that_is_no_known_open_mpi_is_refused_likewise(home):
    compile_with("cc", "other_loader", home / "loader", f"-I{SOURCE}/src")
    command = [home / "loader", BUILD / "src/mca_if_ini.so"]
    env = {"OPAL_SYSCONFDIR": str(home)}
    assert run(*command, env=env).stderr == ""
    write(home / "mca-params.ini", "btl_tcp_links = 2\n")
    assert "cannot work with this Open MPI" in run(*command, env=env, status=1).stderr
    assert run(*command, env={**env, **OFF}).stderr == ""
