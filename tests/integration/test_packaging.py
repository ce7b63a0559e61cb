"""The committed tree, built and installed as users would. This needs a git checkout and root."""

import shutil
from pathlib import Path

import pytest

from harness import BUILD, CLUSTER_INI, HERE, NODE1, NODE2, SOURCE, run, values, write


@pytest.fixture(scope="module", autouse=True)
def private_system(tmp_path_factory):
    """What gets installed lands in layers that only these tests see."""
    for folder in ("/usr", "/etc", "/var/lib/dpkg", "/var/log"):
        upper, work = tmp_path_factory.mktemp("upper"), tmp_path_factory.mktemp("work")
        layers = f"lowerdir={folder},upperdir={upper},workdir={work},userxattr"
        run("mount", "-t", "overlay", "-o", layers, "overlay", folder)


@pytest.fixture
def only_the_shared_inih(home):
    """As on the distributions that ship no archive of it."""
    archive = Path(run("cc", "-print-file-name=libinih.a").stdout.strip()).resolve()
    shutil.move(archive, home / archive.name)
    yield
    shutil.move(home / archive.name, archive)


def clone(folder):
    run("git", "clone", f"file://{SOURCE}", folder / "mca-params")
    return folder / "mca-params"


def make_archive():
    run("meson", "dist", "-C", BUILD, "--no-tests", "--allow-dirty")
    return max((BUILD / "meson-dist").glob("*.tar.xz"), key=lambda path: path.stat().st_mtime)


def unpack_archive(folder):
    archive = make_archive()
    run("tar", "-xf", archive, "--no-same-owner", "-C", folder)
    return folder / archive.name.removesuffix(".tar.xz")


def plugins(mpi):
    folders = [folder for folder in (mpi.pkglibdir, mpi.pmix_plugindir) if folder]
    return {path for folder in folders for path in folder.iterdir()}


def assert_the_main_job_runs(mpi, linter):
    write(mpi.ini, CLUSTER_INI)
    ranks = mpi.ranks("btl_tcp_if_include", "btl_tcp_bandwidth_ib0")
    assert values(ranks[NODE1]) == {
        "btl_tcp_if_include": "eth0,ib0",
        "btl_tcp_bandwidth_ib0": "2000",
    }
    assert values(ranks[NODE2]) == {"btl_tcp_if_include": "eth0,myri0"}
    found = run(linter, "--format=gcc", "--ompi-info", mpi.bin / "ompi_info", mpi.ini, status=1)
    rules = [line.split()[-1] for line in found.stdout.splitlines()]
    assert rules == ["[unknown-interface]", "[checks-skipped]"]


def test_install_and_uninstall(mpi, home):
    # The packages below are built from the other of the two.
    obtain = unpack_archive if mpi.major == 4 else clone
    complete = plugins(mpi)
    mpi.remove_plugin()
    before = plugins(mpi)
    build, prefix = home / "build", home / "prefix"
    run(
        "meson",
        "setup",
        build,
        obtain(home),
        f"--prefix={prefix}",
        "--libdir=lib",
        "-Dtests=disabled",
        f"-Dompi_info={mpi.bin}/ompi_info",
    )
    run("meson", "install", "-C", build, timeout=1200)
    assert plugins(mpi) == complete
    assert_the_main_job_runs(mpi, prefix / "bin/mca-params-lint")

    flags = run(
        "pkg-config",
        "--cflags",
        "--libs",
        "mca-params",
        env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"},
    )
    run(
        "cc",
        "-std=c99",
        "-pedantic",
        "-Werror",
        HERE / "programs/lookup.c",
        *flags.stdout.split(),
        "-o",
        "lookup",
    )
    found = run(
        "./lookup",
        mpi.ini,
        NODE1,
        "btl_tcp_bandwidth_ib0",
        env={"LD_LIBRARY_PATH": f"{prefix}/lib"},
    )
    assert found.stdout == "2000 from line 5\n"

    run("ninja", "-C", build, "uninstall")
    assert plugins(mpi) == before
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == []


@pytest.mark.one_install
def test_the_debian_package(mpi, home):
    complete = plugins(mpi)
    mpi.remove_plugin()
    before = plugins(mpi)
    run("dpkg-buildpackage", "--build=binary", "--no-sign", cwd=clone(home), timeout=1200)
    (package,) = home.glob("mca-params_*.deb")
    run("dpkg", "--install", "--no-triggers", package)
    assert plugins(mpi) == complete
    assert_the_main_job_runs(mpi, shutil.which("mca-params-lint"))
    assert f"# {mpi.ini}:5" in run("mca-params", "show", NODE1).stdout

    run("dpkg", "--purge", "--no-triggers", "mca-params")
    assert plugins(mpi) == before
    assert not Path("/usr/bin/mca-params").exists()


@pytest.mark.series(5)
@pytest.mark.usefixtures("only_the_shared_inih")
def test_the_rpm_packages(mpi, home):
    complete = plugins(mpi)
    mpi.remove_plugin()
    before = plugins(mpi)
    macros = {"_topdir": home / "rpm", "ompi_info": mpi.bin / "ompi_info", "ompi_name": "openmpi5"}
    defines = [word for name, value in macros.items() for word in ("--define", f"{name} {value}")]
    # Debian's packages are not in RPM's database, so it cannot check dependencies.
    run("rpmbuild", "-tb", "--nodeps", *defines, make_archive(), timeout=1200)
    rpm = ["rpm", "--dbpath", home / "database"]
    run(*rpm, "--install", "--nodeps", *home.glob("rpm/RPMS/*/*.rpm"))
    assert plugins(mpi) == complete
    assert_the_main_job_runs(mpi, shutil.which("mca-params-lint"))
    # The ranks above had a decoy of inih's functions in their way, as they might have UCX's.
    assert "libinih.so" in run(*rpm, "--query", "--requires", "mca-params-openmpi5").stdout

    packaged = run(*rpm, "--query", "--list", "mca-params-openmpi5").stdout.splitlines()
    assert complete - before <= set(map(Path, packaged))
    run(*rpm, "--erase", "mca-params", "mca-params-openmpi5")
    assert plugins(mpi) == before
    assert not Path("/usr/bin/mca-params").exists()
