"""A real job, `status` and the linter must agree on seeded draws of interface lists.

Nothing here says what an item means. The job is the judge, and the tools are held against it.
MCA_PARAMS_SEED picks another draw.
"""

import json
import os
import random
import signal
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired

import pytest

from harness import ON_HOST, TOOL, run, settle_links, write
from linting import lint_path, saved

HOSTS = ["left", "right"]
# Both hosts have each of these, and each address reaches the other host's.
NETWORKS = {"eth0": "10.1.0", "eth1": "10.3.0", "25gbe": "10.4.0", "data0:1": "10.5.0"}
DEVICES = ["eth0", "eth1", "25gbe", "data0", "bare0"]
SECOND_ADDRESS = "10.2.0.{}/24 dev eth0 label eth0:1"

USABLE = [*NETWORKS, "eth0:1", "10.1.0.0/24", "10.2.0.0/24", "10.0.0.0/8", "lo", "127.0.0.0/8"]
# No address has one of these labels, or lies in this network. The linter may call them slips.
DOUBTFUL = ["absent0", "eth", "eth0:9", "9absent", "bare0", "data0", "10.77.0.0/24"]

# The tools once disagreed with the job on these.
KNOWN = [
    ("launcher", "include", "eth0:1"),
    ("launcher", "include", "eth0:9"),
    ("launcher", "include", "25gbe"),
    ("btl", "include", "bare0,eth1"),
    ("btl", "exclude", "lo,10.0.0.0/8"),
]


def draw(seed):
    """Deals out all items for each list. Long lists of exclusions are those that leave nothing."""
    rng = random.Random(seed)
    for reader in ("launcher", "btl"):
        for kind, lengths in (("include", [1, 1, 2, 3]), ("exclude", [2, 4, 6])):
            deck = rng.sample(USABLE + DOUBTFUL, len(USABLE + DOUBTFUL))
            while deck:
                length = rng.choice(lengths)
                items, deck = deck[:length], deck[length:]
                # Otherwise loopback would decide nearly every such case.
                if kind == "exclude" and "lo" not in items and rng.random() < 0.75:
                    items.append("lo")
                yield reader, kind, ",".join(items)


CASES = list(dict.fromkeys([*KNOWN, *draw(int(os.environ.get("MCA_PARAMS_SEED", "20")))]))


@pytest.fixture(scope="module")
def two_hosts(scratch):
    script = [f"netns add {host}" for host in HOSTS]
    script += [f"link add {it} netns left type veth peer name {it} netns right" for it in DEVICES]
    run("ip", "-batch", "-", stdin="\n".join(script))
    for number, host in enumerate(HOSTS, 1):
        script = [f"link set {it} addrgenmode none" for it in DEVICES]
        script += [
            f"address add {network}.{number}/24 dev {name.split(':')[0]} label {name}"
            for name, network in NETWORKS.items()
        ]
        script += [f"link set {it} up" for it in [*DEVICES, "lo"]]
        run("ip", "-n", host, "-batch", "-", stdin="\n".join(script))
        with Path("/etc/hosts").open("a") as names:
            names.write(f"{NETWORKS['eth0']}.{number} {host}\n")
    settle_links(*HOSTS)


def set_second_address(is_wanted):
    for number, host in enumerate(HOSTS, 1):
        address = SECOND_ADDRESS.format(number).split()
        run("ip", "-n", host, "address", "replace", *address)
        if not is_wanted:
            run("ip", "-n", host, "address", "delete", *address)


def survey():
    """What `clush` would print of the hosts."""
    printed = {host: run(ON_HOST, host, "ls /sys/class/net; ip -o addr").stdout for host in HOSTS}
    lines = [f"{host}: {line}\n" for host in HOSTS for line in printed[host].splitlines()]
    return write(Path("interfaces"), "".join(lines))


def end_leftovers():
    """A job that hung leaves its daemons behind. Only this test runs anything on these hosts."""
    for host in HOSTS:
        for process in run("ip", "netns", "pids", host).stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(process), signal.SIGKILL)


def status_says(mpi):
    flags = ["--format=json", "--ompi-info", mpi.bin / "ompi_info"]
    report = json.loads(mpi.on(HOSTS[0], TOOL, "status", *flags, status=None).stdout)
    return [(it["kind"], it["message"]) for it in report["problems"]]


def linter_says(mpi):
    findings = lint_path(mpi.ini, *saved(mpi), "--interfaces", survey())
    return [
        (it["severity"], it["rule"], it["message"]) for it in findings if it["severity"] != "note"
    ]


def job(mpi, hosts, must_run):
    """What the job prints on standard error, or None if it fails.

    Only a job that may fail is given up on early, so a busy machine fails no test.
    """
    mpirun = [mpi.command("mpirun"), "--bind-to", "none", "--host", ",".join(hosts), "-np", 2]
    command = [*mpirun, mpi.program("probe"), "traffic"]
    try:
        done = mpi.on(HOSTS[0], *command, status=None, timeout=120 if must_run else 4)
    except TimeoutExpired:
        return None
    finally:
        end_leftovers()
    return None if done.returncode else done.stderr


@pytest.mark.parametrize(("reader", "kind", "items"), CASES)
def test_the_job_and_the_tools_agree(mpi, two_hosts, reader, kind, items):
    # Whatever the lists say, the TCP BTL of 4.1 hangs on a device that has two addresses.
    has_second_address = reader != "btl" or mpi.major > 4
    set_second_address(has_second_address)
    doubtful = DOUBTFUL + ([] if has_second_address else ["eth0:1", "10.2.0.0/24"])
    if reader == "btl":
        write(mpi.ini, f"btl_tcp_if_{kind} = {items}\n")
    else:
        launcher = "oob_tcp" if mpi.major == 4 else "prte"
        write(mpi.ini, f"{launcher}_if_{kind} = {items}\nbtl_tcp_if_include = eth1\n")

    findings, problems = linter_says(mpi), status_says(mpi)
    warnings = job(mpi, HOSTS, must_run=not findings)
    outcome = "fails" if warnings is None else f"warns {warnings}" if warnings else "runs"
    said = f"the job {outcome}\nthe linter says {findings}\nstatus says {problems}"

    assert {it[0] for it in problems} <= {"missing-interface", "bad-file", "open-mpi-fails"}, said
    if outcome == "runs":
        allowed = {("warning", "loopback-not-excluded"), ("warning", "local-network")}
        if set(items.split(",")) & set(doubtful):
            allowed.add(("warning", "missing-interface"))
        assert {it[:2] for it in findings} <= allowed, said
        assert not problems, said
    else:
        assert findings, said
    # `status` sees one host, so it may pass a list that is good enough for a job on that host.
    if outcome == "fails" and not problems:
        assert job(mpi, HOSTS[:1] * 2, must_run=True) is not None, said
