"""The model's table of names, held against each real Open MPI."""

import re

import pytest

from harness import BUILD, SOURCE, attributes, compile_with, run

pytestmark = pytest.mark.every_release


def model_names(mpi, keys):
    version = re.search(r"v([\d.]+)", mpi.ompi_info("--version").stdout)[1]
    return dict(zip(keys, run(BUILD / "tests/print-names", version, *keys).stdout.split()))


def test_the_model_has_every_synonym_and_no_other(mpi):
    listed = attributes(mpi.ompi_info("--all", "--parsable").stdout)
    real = {
        name: it["synonym_of"][0].removeprefix("name:") if it["synonym_of"] else name
        for name, it in listed.items()
    }
    assert sum(name != main for name, main in real.items()) > 40
    assert model_names(mpi, list(real)) == real


def test_a_name_with_its_project_is_the_same_parameter(mpi, home):
    compile_with(mpi.command("mpicc"), "long_names", home / "long_names", f"-I{SOURCE}/src")
    pairs = [line.split() for line in run(home / "long_names").stdout.splitlines()]
    names = model_names(mpi, [name for pair in pairs for name in pair])
    assert len(pairs) > 500
    assert [long for short, long in pairs if names[long] != names[short]] == []
