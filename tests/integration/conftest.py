import os
import sys
from pathlib import Path

import pytest

from harness import OpenMpi, make_hosts, run

assert os.environ.get("MCA_PARAMS_IN_NAMESPACES"), "run these through in-namespaces, or meson test"
for name in list(os.environ):
    if name.startswith(("OMPI", "OPAL_", "PRTE_", "PMIX_", "UCX_", "NO_COLOR", "MALLOC_PERTURB")):
        del os.environ[name]
os.environ["PYTHON"] = sys.executable


def major_version(ompi_info):
    return int(run(ompi_info, "--version").stdout.split(" v")[1].split(".")[0])


INSTALLS = {path: major_version(path) for path in os.environ["MCA_PARAMS_OMPI_INFOS"].split(":")}


def pytest_configure(config):
    config.addinivalue_line("markers", "series(major): only for this major version of Open MPI")


def pytest_generate_tests(metafunc):
    """Runs each test that takes `mpi` once for each install."""
    if "install" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("series")
        paths = [path for path, major in INSTALLS.items() if not mark or major == mark.args[0]]
        assert paths or not os.environ.get("CI"), "CI needs both Open MPI 4.1 and 5.0"
        ids = [f"ompi{INSTALLS[path]}" for path in paths]
        metafunc.parametrize("install", paths, ids=ids, indirect=True)


@pytest.fixture(scope="session")
def scratch():
    """Short, since Open MPI puts sockets below TMPDIR. /run is the namespace's own."""
    path = Path("/run/mca")
    path.mkdir()
    os.environ["TMPDIR"] = str(path)
    make_hosts(path)
    return path


@pytest.fixture(scope="session")
def prepared():
    return {}


@pytest.fixture
def install(request, prepared):
    # Asked for late, so that mounts which a module makes first do not hide the hosts' own.
    scratch = request.getfixturevalue("scratch")
    if request.param not in prepared:
        prepared[request.param] = OpenMpi(request.param, scratch / str(len(prepared)))
    return prepared[request.param]


@pytest.fixture
def mpi(install):
    """An Open MPI with the plug-in installed, its stock configuration, and no INI."""
    install.reset()
    yield install
    install.reset()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path
