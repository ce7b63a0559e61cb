"""The recipes of docs/deployment.md for containers, under the real Apptainer."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import BUILD, NODE1, NODE2, SOURCE, TOOL, by_host, run, values, write

APPTAINER = shutil.which("apptainer", path=f"{SOURCE}/build-apptainer/bin:{os.environ['PATH']}")
RECIPES = re.findall(r"`srun (.*apptainer exec .*?)`", (SOURCE / "docs/deployment.md").read_text())
NAME = "btl_tcp_sndbuf"
PER_HOST = f"[{NODE1}]\n{NAME} = 100000\n[{NODE2}]\n{NAME} = 200000\n"

pytestmark = pytest.mark.skipif(not APPTAINER, reason="needs Apptainer")


def with_libraries(*programs):
    listed = run("ldd", *programs).stdout
    return {*programs, *map(Path, re.findall(r"(/\S+) \(0x", listed))}


def files_of_open_mpi(mpi):
    """What a job over TCP needs. The components for fast networks bring large libraries."""
    heavy = re.compile("_ini|ucx|uct|ucc|ofi|psm|openib|usnic|cuda|rocm")
    programs = [Path("/bin/sh"), mpi.program("probe"), mpi.program("pmix_values")]
    components = [path for path in mpi.pkglibdir.glob("*.so") if not heavy.search(path.name)]
    files = with_libraries(*programs, *components)
    libpmix = next(path for path in files if path.name.startswith("libpmix."))
    of_pmix = libpmix.resolve().parent.glob("pmix/*.so")
    return files | with_libraries(libpmix, *(it for it in of_pmix if not heavy.search(it.name)))


def build_image(mpi, image, plugin, glib):
    """A sandbox with this host's Open MPI at its usual paths, and none of the site's files."""
    root = image.with_suffix(".root")
    files = files_of_open_mpi(mpi)
    if plugin:
        built = BUILD / "src/mca_if_ini.so"
        files |= with_libraries(built) - {built}
        mpi.install_plugin(root / mpi.pkglibdir.relative_to("/"))
    for path in files:
        if glib or not path.name.startswith("libglib"):
            copy = root / os.path.normpath(path).lstrip("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
    (root / mpi.sysconfdir.relative_to("/")).mkdir(parents=True, exist_ok=True)
    # The loader finds some of Debian's libraries only through this.
    write(root / "etc/ld.so.cache", Path("/etc/ld.so.cache").read_bytes())
    run(APPTAINER, "build", "--sandbox", image, root)
    shutil.rmtree(root)


@pytest.fixture
def in_image(mpi, slurm, home):
    """Runs a recipe with one of the test programs, and gives the job and each node's value."""

    def start(recipe, program, *arguments, plugin=False, glib=True):
        build_image(mpi, home / "app.sif", plugin, glib)
        recipe = recipe.replace("/etc/openmpi", str(mpi.sysconfdir))
        words = shlex.split(recipe.replace("solver", str(mpi.program(program))))
        env = {
            "PATH": f"{TOOL.parent}:{Path(APPTAINER).parent}:{mpi.bin}:{os.environ['PATH']}",
            # Slurm's PMIx server keeps its files there.
            "APPTAINER_BIND": slurm.folder,
            "TMPDIR": home,
        }
        job = slurm.srun(mpi, *words, *arguments, env=env)
        return job, [values(by_host(job)[host]).get(arguments[-1]) for host in (NODE1, NODE2)]

    yield start
    shutil.rmtree(home / "app.sif", ignore_errors=True)


def test_exec_before_the_runtime(mpi, in_image):
    write(mpi.ini, PER_HOST)
    assert in_image(RECIPES[0], "probe", "traffic", NAME)[1] == ["100000", "200000"]


@pytest.mark.series(5)
@pytest.mark.parametrize("line", ["psec = ^munge", "gds = hash"])
def test_exec_gives_the_images_pmix_its_keys(mpi, in_image, line):
    """`psec = native` would prove nothing here, as it is the choice of the tests' Slurm anyway."""
    key, value = line.split(" = ")
    write(mpi.ini, f"[{NODE2}]\n{line}\n")
    first, second = in_image(RECIPES[0], "pmix_values", key)[1]
    assert (first == value, second) == (False, value)


@pytest.fixture
def deployed(mpi, home):
    """The live folder is a link, as the page has it."""
    mpi.drop_ins.symlink_to(write(home / "site/10-buffers.ini", PER_HOST).parent)
    yield
    mpi.drop_ins.unlink()


@pytest.mark.usefixtures("deployed")
def test_the_plugin_inside_the_image(in_image):
    assert in_image(RECIPES[1], "probe", "traffic", NAME, plugin=True)[1] == ["100000", "200000"]


@pytest.mark.usefixtures("deployed")
def test_an_image_without_glib_runs_without_the_file(in_image):
    job, found = in_image(RECIPES[1], "probe", "plain", NAME, plugin=True, glib=False)
    assert found == ["0", "0"]
    assert re.search(r"libglib.*\(ignored\)", job.stderr, re.DOTALL)
