"""All tests share one pair of guests, since booting them costs as much as several jobs."""

import os
import re
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "integration"))

from cluster import Cluster, plug_cards, start_slurm  # noqa: E402
from guests import PATIENCE, boot  # noqa: E402
from harness import BUILD, OpenMpi, run  # noqa: E402


def newest_of_each_series():
    def version(ompi_info):
        text = run(ompi_info, "--version", env={"OMPI_MCA_mca_base_ini_files": "none"}).stdout
        return tuple(map(int, re.search(r" v(\d+)\.(\d+)\.(\d+)", text).groups()))

    installs = sorted((version(it), it) for it in os.environ["MCA_PARAMS_OMPI_INFOS"].split(":"))
    return {f"ompi{numbers[0]}": ompi_info for numbers, ompi_info in installs}


INSTALLS = newest_of_each_series()


@pytest.fixture(scope="session")
def guests(tmp_path_factory):
    kernel = BUILD / "tests/rdma/kernel"
    run(HERE / "fetch-kernel", kernel, timeout=PATIENCE)
    with boot(kernel, tmp_path_factory.mktemp("guests")) as booted:
        yield booted


@pytest.fixture(scope="session", params=list(INSTALLS))
def cluster(request, guests, tmp_path_factory):
    scratch = tmp_path_factory.mktemp(request.param)
    return Cluster(guests, OpenMpi(INSTALLS[request.param], scratch, is_private=False))


@pytest.fixture(scope="session")
def slurm(guests):
    start_slurm(guests)


@pytest.fixture
def one_fabric(guests):
    """Live cards, each of which reaches every other."""
    plug_cards(guests, are_rails_routed=True)


@pytest.fixture
def two_rails(guests):
    """Live cards, each of which reaches only the one on its own rail."""
    plug_cards(guests, are_rails_routed=False)
