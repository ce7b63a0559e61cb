"""The tools find the Open MPI on PATH as it finds itself, and do not start its ompi_info."""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness import TOOL, run, write

pytestmark = pytest.mark.every_release


def real_sysconfdir(program, env):
    said = run(program, "--path", "sysconfdir", "--parsable", env=env).stdout
    return re.search("path:sysconfdir:(.*)", said)[1]


def files_read(env):
    shown = json.loads(run(TOOL, "show", "--format=json", env=env).stdout)
    return [setting["file"] for setting in shown["settings"]]


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"OPAL_PREFIX": "{home}/moved"},
        {"OPAL_PREFIX": ""},
        {"OPAL_SYSCONFDIR": "{home}/moved/etc"},
        {"OPAL_SYSCONFDIR": "${{datadir}}/../etc", "OPAL_DATADIR": "{home}/moved/share"},
        {"OPAL_DESTDIR": "{home}/root"},
    ],
    ids=lambda variables: "+".join(variables),
)
def test_the_folder_is_the_one_that_ompi_info_names(mpi, home, variables):
    (home / "moved/share").mkdir(parents=True)
    for folder in (mpi.sysconfdir, home / "moved/etc", home / f"root{mpi.sysconfdir}"):
        write(folder / "mca-params.ini", "a = 1\n")
    env = {name: value.format(home=home) for name, value in variables.items()}
    expected = real_sysconfdir(mpi.bin / "ompi_info", env)
    assert files_read({**env, "PATH": str(mpi.bin)}) == [f"{expected}/mca-params.ini"]


def test_through_a_link_and_a_wrapper(mpi, home):
    write(mpi.ini, "a = 1\n")
    (home / "link").mkdir()
    (home / "link/ompi_info").symlink_to(mpi.bin / "ompi_info")
    assert files_read({"PATH": str(home / "link")}) == [str(mpi.ini)]

    moved = write(home / "etc/mca-params.ini", "a = 1\n")
    mine = write(home / ".openmpi/mca-params.ini", "b = 1\n")
    script(home / "bin/ompi_info", f'OPAL_SYSCONFDIR={home}/etc exec {mpi.bin}/ompi_info "$@"')
    assert files_read({"PATH": str(home / "bin")}) == [str(moved), str(mine)]


def test_open_mpi_is_not_started(mpi, home):
    """The loader logs each library that it initialises."""
    write(mpi.ini, "env.A = 1\n")
    env = {"PATH": str(mpi.bin), "LD_DEBUG": "libs"}
    assert re.search("calling init.*open-pal", run("ompi_info", "--version", env=env).stderr)
    env["LD_DEBUG_OUTPUT"] = str(home / "log")
    assert run(TOOL, "exec", shutil.which("printenv"), "A", env=env).stdout == "1\n"
    logs = "".join(log.read_text() for log in home.glob("log.*"))
    assert "open-pal" in logs
    assert not re.search("calling init.*open-pal", logs)


def test_an_ompi_info_that_fails_matters_only_for_finding_the_files(home):
    script(home / "bin/ompi_info", "echo broken >&2; exit 1")
    env = {"PATH": str(home / "bin")}
    assert "broken; name the file with --file" in run(TOOL, "show", env=env, status=2).stderr
    ini = write(home / "mca-params.ini", "env.A = 1\n")
    command = [shutil.which("printenv"), "A"]
    assert run(TOOL, "exec", "--file", ini, *command, env=env).stdout == "1\n"
    assert run(TOOL, "exec", *command, env={**env, "OPAL_SYSCONFDIR": str(home)}).stdout == "1\n"


@pytest.mark.series(4)
def test_a_build_that_reads_no_files_of_its_users(mpi, home):
    """Such a build lacks the name of the folder for a user's plug-ins, as this copy does."""
    listing = run("ldd", mpi.bin / "ompi_info").stdout
    name, path = re.search(r"(libopen-pal\S*) => (\S+)", listing).groups()
    library = Path(path).read_bytes().replace(b"/.openmpi/components", b"/.nowhere/components")
    write(home / "lib" / name, library)
    write(mpi.ini, "a = 1\n")
    mine = write(home / ".openmpi/mca-params.ini", "b = 1\n")
    assert files_read({"PATH": str(mpi.bin)}) == [str(mpi.ini), str(mine)]
    assert files_read({"PATH": str(mpi.bin), "LD_LIBRARY_PATH": f"{home}/lib"}) == [str(mpi.ini)]
