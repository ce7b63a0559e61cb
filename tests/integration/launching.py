"""Ways to see what 5.0's launcher and daemons have taken."""

import re
from pathlib import Path

from harness import HEAD, NODE1, NODE2, by_host, run, unhurried, values

HOSTS = [HEAD, NODE1, NODE2]
SAVE_ENVIRONMENT = unhurried("env -0 > ~/$(uname -n).env")


def saved_environments(hosts=HOSTS):
    saved = {host: Path(f"{host}.env") for host in hosts}
    found = {
        host: dict(entry.split("=", 1) for entry in path.read_text().split("\0")[:-1])
        for host, path in saved.items()
    }
    for path in saved.values():
        path.unlink()
    return found


def environments(mpi, hosts=HOSTS, flags=(), **options):
    """What each host's daemon gives to a rank. The job must print nothing."""
    flags = [*mpi.narrowest_tree, *flags]
    assert mpi.mpirun(*SAVE_ENVIRONMENT, hosts=hosts, flags=flags, **options).stderr == ""
    return saved_environments(hosts)


def session_bases(found):
    """The name of the folder that each daemon took for prte_tmpdir_base."""
    return [Path(env["PMIX_SERVER_TMPDIR"]).parent.name for env in found.values()]


def folder(name):
    Path(name).mkdir(exist_ok=True)
    return Path(name).resolve()


def tmpdir(name, key="prte_tmpdir_base"):
    return f"{key} = {folder(name)}\n"


def pmix_values(mpi, *names, **options):
    job = mpi.mpirun(mpi.program("pmix_values"), *names, hosts=HOSTS, **options)
    assert job.stderr == ""
    return [values(by_host(job)[host]) for host in HOSTS]


def prte_info(mpi, **env):
    """Maps each parameter to its value and source, and the main name that it stands for."""
    listed = " ".join(run(mpi.bin / "prte_info", "--all", env=env).stdout.split())
    pattern = r'"(\w+)" \(current value: "(.*?)", data source: (.*?), type: (.*?)\)'
    return {
        name: (value, source, rest.partition("synonym of: ")[2])
        for name, value, source, rest in re.findall(pattern, listed)
    }
