"""`mca-params check` over verbs, with faults planted in the cards, the hosts and their files.

The linter gets the same file with the guests' facts, and must find the same mistake.
"""

import json
import re

import pytest

from cluster import CARDS, MESSAGE_PACKETS, sent_by_card
from guests import PATIENCE
from harness import LINT, TOOL, run, write

# A job that runs never waits for its timeout. One that hangs costs all of it.
PATIENT = PATIENCE // 3
IMPATIENT = (4, 20, 100)

# The linter sees only the file, so here it is the file that chooses UCX.
UCX = "pml = ucx\npml_ucx_tls = any\npml_ucx_devices = any\n"
ONLY_THE_FILE = dict.fromkeys(["OMPI_MCA_pml", "OMPI_MCA_pml_ucx_tls", "OMPI_MCA_pml_ucx_devices"])
FIRST_RAIL = "pick env.UCX_NET_DEVICES = network=10.77.0.0/24\n"

# Root may lock any amount, unless it gives up that right.
LOW_MEMLOCK_ON_H2 = [
    "bash",
    "-c",
    '[ $HOSTNAME = h1 ] || { ulimit -l 64; set -- setpriv --bounding-set=-ipc_lock "$@"; }; exec "$@"',
    "bash",
]

pytestmark = pytest.mark.usefixtures("two_rails")


class Site:
    """A file that is deployed on the cluster. `wrapper` stands for what a login does on a host."""

    def __init__(self, cluster, text, wrapper=()):
        self.cluster = cluster
        self.text = text
        self.tool = [*wrapper, TOOL]
        cluster.deploy(text)

    def line_of(self, words):
        (number,) = (n for n, line in enumerate(self.text.splitlines(), 1) if words in line)
        return number

    def place_of(self, words):
        return f"{self.cluster.mpi.ini}:{self.line_of(words)}"

    def check(self, timeout, status, env=None, **options):
        command = [*self.tool, "check", "--format=json", f"--timeout={timeout}"]
        env = {**ONLY_THE_FILE, **(env or {})}
        output = self.cluster.mpirun(command=command, env=env, status=status, **options)
        # The launcher's remarks and the progress come in the same stream.
        reports = re.findall(r"^\{.*\}$", output, re.M)
        assert len(reports) == 1, output
        report = json.loads(reports[0])
        assert report["ok"] == (status == 0) == (not report["faults"]), report
        return report

    def faults(self):
        """On a busy machine the time may end before the fault shows, and `check` asks for more."""
        for timeout in IMPATIENT:
            faults = self.check(timeout, status=1)["faults"]
            if not any("raise --timeout" in it["message"] for it in faults):
                break
        return faults

    def lint(self):
        """The warnings and errors, each as its rule, its line and its text."""
        mpi = self.cluster.mpi
        facts = "".join(f"{it.name}: {it.run(*self.tool, 'facts')}\n" for it in self.cluster.guests)
        target = ["--ompi-info", mpi.bin / "ompi_info"]
        target += ["--interfaces", write(mpi.scratch / "facts", facts)]
        result = run(LINT, "--format=gcc", *target, "-", stdin=self.text, status=None)
        found = re.findall(
            r"^.*?:(\d+):\d+: (?:warning|error): (.*) \[(.*)\]$", result.stdout, re.M
        )
        assert result.returncode == (1 if found else 0), result
        return [(rule, int(line), text) for line, text, rule in found]

    def only_lint_finding(self, rule, words):
        """The text of the one finding, which must be on the line with those words."""
        findings = self.lint()
        assert [it[:2] for it in findings] == [(rule, self.line_of(words))], findings
        return findings[0][2]


def only(findings, kind, hosts):
    """The message of the one finding. A second would send its reader after a false cause."""
    assert [(it["kind"], it["hosts"]) for it in findings] == [(kind, hosts)], findings
    return findings[0]["message"]


def test_a_healthy_job_names_the_ports_that_carried_the_bytes(cluster):
    site = Site(cluster, UCX + FIRST_RAIL)
    before = sent_by_card(cluster.guests)
    report = site.check(PATIENT, status=0)
    after = sent_by_card(cluster.guests)
    busy = [card for card in after if after[card] - before[card] > MESSAGE_PACKETS]
    assert busy == [(host, cards[0]) for host, cards in CARDS.items()]
    assert report.pop("open_mpi").startswith(f"{cluster.mpi.major}.")
    assert report == {
        "ok": True,
        "ranks": 2,
        "hosts": "h[1-2]",
        "transport": "ucx over RDMA",
        "devices": [{"hosts": host, "names": [f"{card}:1"]} for host, card in busy],
        "faults": [],
        "notes": [],
    }
    assert site.lint() == []


def test_crossed_rails(cluster):
    site = Site(cluster, UCX + "env.UCX_NET_DEVICES = mlx5_0:1\n")
    message = only(site.faults(), "crossed-rails", "h[1-2]")
    assert "h1 uses mlx5_0:1 on 10.77.0.0/24" in message
    assert "h2 uses mlx5_0:1 on 10.77.1.0/24" in message
    assert site.place_of("NET_DEVICES") in message
    site.only_lint_finding("no-common-network", "NET_DEVICES")


def test_an_empty_gid_slot_sends_the_job_over_tcp(cluster):
    devices = (
        "[h1]\nenv.UCX_NET_DEVICES = mlx5_0:1,mgmt\n[h2]\nenv.UCX_NET_DEVICES = mlx5_1:1,mgmt\n"
    )
    site = Site(cluster, UCX + devices + "env.UCX_IB_GID_INDEX = 3\n")
    report = site.check(PATIENT, status=1, env={"UCX_TLS": "rc,ud,tcp,self"})
    assert report["transport"] == "ucx over TCP"
    message = only([it for it in report["faults"] if it["kind"] != "runs-over-tcp"], "gid", "h2")
    assert re.search("mlx5_1:1 .*no GID", message)
    assert site.place_of("GID_INDEX") in message
    assert re.search(r"mlx5_1:1 .*no GID.*\bh2\b", site.only_lint_finding("gid-index", "GID_INDEX"))


def test_a_gid_of_another_family(cluster):
    slots = "env.UCX_IB_GID_INDEX = 1\n[h2]\nenv.UCX_IB_GID_INDEX = 0\n"
    site = Site(cluster, UCX + FIRST_RAIL + slots)
    message = only(site.faults(), "gid", "h[1-2]")
    assert re.search(rf"h1 has IPv4[^(]*\({re.escape(site.place_of('INDEX = 1'))}\)", message)
    assert re.search(rf"h2 has IPv6[^(]*\({re.escape(site.place_of('INDEX = 0'))}\)", message)
    assert "another kind" in site.only_lint_finding("gid-index", "INDEX = 0")


def test_a_low_memlock_limit(cluster):
    site = Site(cluster, UCX + FIRST_RAIL, wrapper=LOW_MEMLOCK_ON_H2)
    assert "64 KiB" in only(site.faults(), "memlock", "h2")
    assert re.search(r"64 KiB.*\bh2\b", site.only_lint_finding("low-memlock", "pml = ucx"))


def test_a_job_meant_for_rdma_that_silently_runs_over_tcp(cluster):
    """Debian's flat file turns UCX off, and any other build passes over soft RoCE's driver."""
    site = Site(cluster, "btl_tcp_if_include = mgmt\nmtl = ^ofi\n" + FIRST_RAIL)
    report = site.check(PATIENT, status=1, env={"OMPI_MCA_btl": "self,tcp"})
    assert report["transport"] == "ob1 over TCP"
    assert report["devices"] == [{"hosts": "h[1-2]", "names": ["mgmt"]}]

    flat_file = cluster.mpi.sysconfdir / "openmpi-mca-params.conf"
    is_off = re.search(r"^pml *= *\^ucx", flat_file.read_text(), re.M)
    faults = report["faults"]
    assert [(it["kind"], it["hosts"]) for it in faults] == [("runs-over-tcp", it) for it in CARDS]
    for fault in faults:
        assert f"{CARDS[fault['hosts']][0]}:1 ({site.place_of('NET_DEVICES')})" in fault["message"]
        assert (f"^ucx ({flat_file}:" if is_off else "pml_ucx_devices = any") in fault["message"]


def test_a_port_that_is_down(cluster):
    names = "".join(f"[{it}]\nenv.UCX_NET_DEVICES = {CARDS[it][0]}:1\n" for it in CARDS)
    site = Site(cluster, UCX + names)
    cluster.h2.take_down("rail0")
    in_check = only(site.faults(), "dead-device", "h2")

    status = [TOOL, "status", "--format=json", "--ompi-info", cluster.mpi.bin / "ompi_info"]
    output = cluster.h2.run("env", "HWLOC_PLUGINS_PATH=/none", *status, status=1)
    (problem,) = json.loads(output)["problems"]
    assert problem["kind"] == "dead-device"
    for message in in_check, problem["message"]:
        assert re.search("mlx5_1:1.* down", message)
        assert site.place_of("mlx5_1:1") in message
    in_lint = site.only_lint_finding("missing-interface", "mlx5_1:1")
    assert re.search(r"mlx5_1:1 is down.*\bh2\b", in_lint)


def test_all_ports_of_a_host_down_where_no_line_names_one(cluster):
    site = Site(cluster, UCX)
    cluster.h2.take_down("rail0")
    cluster.h2.take_down("rail1")
    message = only(site.faults(), "dead-device", "h2")
    for card in CARDS["h2"]:
        assert re.search(f"{card}:1.* down", message)
