"""Hosts with the links that one test asks for, and ways to judge what `measure` writes for them.

Each host is a network namespace, and each switch a bridge.
"""

import json
import re
import shlex
from pathlib import Path

from harness import LINT, ON_HOST, TOOL, run, settle_links, write
from linting import lint_path, saved


def ip(*lines, host=None):
    run("ip", *(["-n", host] if host else []), "-batch", "-", stdin="\n".join(lines))


class Hosts:
    """Starts with no links. The launcher runs on the first host."""

    made = 0

    def __init__(self, names):
        self.names = list(names)
        self.switches = {}
        self.outside = []
        self.ports = {}
        ip(*(f"netns add {name}" for name in self.names))
        for name in self.names:
            ip("link set lo up", host=name)

    def close(self):
        ip(*(f"link delete {link}" for link in self.outside))
        ip(*(f"netns delete {name}" for name in self.names))

    def rename(self, host, name):
        """A host's name is that of its namespace."""
        new = write(Path("/run/netns", name), "")
        run("mount", "--bind", new.with_name(host), new)
        ip(f"netns delete {host}")
        self.names[self.names.index(host)] = name

    def new_link_name(self):
        Hosts.made += 1
        self.outside.append(f"link{Hosts.made}")
        return self.outside[-1]

    def switch(self, name):
        if name not in self.switches:
            self.switches[name] = bridge = self.new_link_name()
            ip(f"link add {bridge} type bridge", f"link set {bridge} up")
        return self.switches[name]

    def plug(self, host, interface, address, switch=None, mbps=None):
        """Without a switch, the interface has a carrier and swallows what it is given."""
        bridge = f"master {self.switch(switch)}" if switch else ""
        self.ports[host, interface] = port = self.new_link_name()
        ip(f"link add {port} type veth peer name new netns {host}", f"link set {port} {bridge} up")
        for arguments in [
            ("link", "set", "new", "name", interface, "arp", "on" if switch else "off"),
            ("link", "set", "dev", interface, "addrgenmode", "none", "up"),
            *([("address", "add", address, "dev", interface)] if address else []),
        ]:
            run("ip", "-n", host, *arguments)
        settle_links(host)
        if mbps:
            self.shape(host, interface, mbps)

    def network(self, interface, number, mbps=None, hosts=None):
        """Puts the hosts on 10.NUMBER.0.0/24."""
        for host in hosts or self.names:
            address = f"10.{number}.0.{self.names.index(host) + 1}/24"
            self.plug(host, interface, address, switch=number, mbps=mbps)

    def shape(self, host, interface, mbps):
        """Limits both what the host sends and what it receives."""
        limit = ["root", "tbf", "rate", f"{mbps}mbit", "burst", "256k", "latency", "50ms"]
        run("tc", "-n", host, "qdisc", "replace", "dev", interface, *limit)
        run("tc", "qdisc", "replace", "dev", self.ports[host, interface], *limit)

    def cut(self, host, interface):
        """The interface keeps its carrier, and reaches nothing."""
        ip(f"link set {self.ports[host, interface]} nomaster")

    def pull_cable(self, host, interface):
        ip(f"link set {self.ports[host, interface]} down")
        settle_links(host)

    def move_cable(self, host, interface, switch):
        ip(f"link set {self.ports[host, interface]} master {self.switch(switch)}")

    @staticmethod
    def block(host, interface, address):
        """As a firewall does, without a word: the frames go to a card that does not exist."""
        ip(f"neighbour replace {address} lladdr 02:00:00:00:00:01 dev {interface}", host=host)

    def set_mtu(self, host, interface, mtu, of_port=None):
        # With segmentation offload, a veth passes packets of any size.
        ip(f"link set {interface} mtu {mtu} gso_max_segs 1", host=host)
        ip(f"link set {self.ports[host, interface]} mtu {of_port or mtu}")

    def join_switches(self, one, other, mtu):
        near, far, trunk = self.switch(one), self.switch(other), self.new_link_name()
        ip(
            f"link add {trunk} mtu {mtu} type veth peer name {trunk}-far mtu {mtu}",
            f"link set {trunk} master {near} up",
            f"link set {trunk}-far master {far} up",
        )

    def set_sysctl(self, host, name, value):
        run("ip", "netns", "exec", host, "tee", f"/proc/sys/net/ipv4/{name}", stdin=str(value))

    def mpirun(self, mpi, *command, hosts=None, flags=(), **options):
        hosts = hosts or self.names
        launcher = [mpi.command("mpirun"), "--bind-to", "none", "--host", ",".join(hosts)]
        return mpi.on(hosts[0], *launcher, "-np", len(hosts), *flags, *command, **options)


def launcher_on(mpi, interfaces):
    """The environment that keeps mpirun clear of a fault, as long as there is no file to do so."""
    name = "OMPI_MCA_oob_tcp_if_include" if mpi.major == 4 else "PRTE_MCA_prte_if_include"
    return {name: interfaces}


def tool_on(host, *words):
    return run(ON_HOST, host, shlex.join(map(str, [TOOL, *words]))).stdout


def saved_file(result):
    return write(Path("measured.ini").resolve(), result.stdout)


def settings(result, host):
    """What the file gives the host, as the host itself finds it."""
    shown = json.loads(tool_on(host, "show", "--file", saved_file(result), "--format", "json"))
    return {setting["key"]: setting["value"] for setting in shown["settings"]}


def findings(mpi, result, hosts):
    """What the linter says of the file, given all that the hosts know of themselves."""
    facts = write(Path("facts"), "".join(tool_on(host, "facts") for host in hosts))
    found = lint_path(saved_file(result), *saved(mpi), "--interfaces", facts)
    return [(it["rule"], it["message"]) for it in found]


def assert_lints_clean(mpi, result, hosts):
    """Both with the hosts' facts and without."""
    found = findings(mpi, result, hosts)
    assert found == [], f"{found}\n{result.stdout}"
    flags = [*saved(mpi), "--ignore=checks-skipped", "--hosts", ",".join(hosts)]
    report = run(LINT, *flags, saved_file(result)).stdout
    assert report == "", report


def said(result):
    return re.findall("^mca-params: (.*)", result.stderr, re.MULTILINE)


def left_out(result):
    return dict(re.findall("^mca-params: left out (.*?): (.*)", result.stderr, re.MULTILINE))


def assert_job_runs(mpi, hosts, result, on=None):
    """Only the file steers the job and its launcher, which starts on the job's first host."""
    on = on or hosts.names
    mpi.ini.write_text(result.stdout)
    # Unlike the harness, mpirun ends the ranks of a job that hangs.
    job = hosts.mpirun(mpi, mpi.program("all_pairs"), hosts=on, flags=["--timeout", 90])
    assert job.stdout == f"{len(on)} ranks\n", job


def assert_failed_whole(result):
    assert result.returncode != 0
    assert "btl_tcp" not in result.stdout
