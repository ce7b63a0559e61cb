import os
import re
import sys
from pathlib import Path

import pytest

from harness import HEAD, NODE1, NODE2, STOCK_LINES, OpenMpi, make_hosts, run, write
from slurm import Slurm

assert os.environ.get("MCA_PARAMS_IN_NAMESPACES"), "run these through in-namespaces, or meson test"
SETTINGS = ("OMPI", "OPAL_", "PRTE_", "PMIX_", "UCX_", "SLURM", "NO_COLOR", "MALLOC_PERTURB")
SKIPPED_FOR_MESON = 77
for name in list(os.environ):
    if name.startswith(SETTINGS):
        del os.environ[name]
os.environ["PYTHON"] = sys.executable


def version(ompi_info):
    text = run(ompi_info, "--version", env={"OMPI_MCA_mca_base_ini_files": "none"}).stdout
    return tuple(map(int, re.search(r" v(\d+)\.(\d+)\.(\d+)", text).groups()))


VERSIONS = {path: version(path) for path in os.environ["MCA_PARAMS_OMPI_INFOS"].split(":")}
# An Open MPI 4 with a PMIx of its own inside, as a build from source has unless it is told otherwise.
WITH_OWN_PMIX = os.environ.get("MCA_PARAMS_OMPI_INFO_WITH_OWN_PMIX", "").split(os.pathsep)


def is_newest_of_its_series(path):
    own = VERSIONS[path]
    return own == max(other for other in VERSIONS.values() if other[0] == own[0])


def install_id(path):
    if path in WITH_OWN_PMIX:
        return "own-pmix"
    numbers = VERSIONS[path][:1] if is_newest_of_its_series(path) else VERSIONS[path]
    return "ompi" + ".".join(map(str, numbers))


def pytest_configure(config):
    config.addinivalue_line("markers", "series(major): only for Open MPI 4, or for 5 and later")
    config.addinivalue_line("markers", "one_install: only for the Open MPI of the build")
    config.addinivalue_line("markers", "every_release: also for the older installs of a series")
    config.addinivalue_line("markers", "own_pmix: also for an Open MPI 4 with its own PMIx")


def installs_for(test):
    """Unless the test's marks say otherwise, the newest install of each series."""
    series = test.get_closest_marker("series")
    paths = [path for path in VERSIONS if not series or min(VERSIONS[path][0], 5) == series.args[0]]
    if test.get_closest_marker("one_install"):
        return paths[:1]
    if test.get_closest_marker("every_release"):
        return paths
    return list(filter(is_newest_of_its_series, paths))


def pytest_generate_tests(metafunc):
    if "install" in metafunc.fixturenames:
        paths = installs_for(metafunc.definition)
        if metafunc.definition.get_closest_marker("own_pmix"):
            paths += filter(None, WITH_OWN_PMIX)
        metafunc.parametrize("install", paths, ids=list(map(install_id, paths)), indirect=True)


def pytest_collection_modifyitems(config, items):
    """A test for a series that this system lacks would otherwise count as skipped."""
    absent = [test for test in items if "install" in test.fixturenames and not installs_for(test)]
    config.hook.pytest_deselected(items=absent)
    items[:] = [test for test in items if test not in absent]


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = SKIPPED_FOR_MESON


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so a skip there means that something is missing."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"nothing may skip in CI: {report.longrepr}"


@pytest.fixture(scope="session")
def scratch():
    """Short, since Open MPI puts sockets below TMPDIR. /run is the namespace's own."""
    path = Path("/run/mca")
    path.mkdir()
    os.environ["TMPDIR"] = str(path)
    os.environ.setdefault("HOME", str(path))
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


@pytest.fixture
def no_stock_lines(mpi, monkeypatch):
    """Empties PMIx's flat file. Debian's has a line that the plug-in always keeps from the ranks."""
    monkeypatch.setitem(STOCK_LINES, mpi.pmix_conf, b"")
    write(mpi.pmix_conf, "")


@pytest.fixture(scope="session")
def slurm_daemons(scratch):
    nodes = {"cloud1": NODE1, "cloud2": NODE2}
    partitions = {"infiniband": ["cloud1"], "myrinet": ["cloud2"]}
    with Slurm(scratch / "slurm", HEAD, nodes, partitions) as slurm:
        yield slurm


@pytest.fixture
def slurm(slurm_daemons):
    """An idle Slurm on the usual hosts. Its node names are not their host names."""
    yield slurm_daemons
    slurm_daemons.reset()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path
