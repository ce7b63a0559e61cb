"""Hosts with the links that one test asks for. Each is a network namespace, each switch a bridge."""

from harness import run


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

    def mpirun(self, mpi, *command, hosts=None, flags=(), **options):
        hosts = hosts or self.names
        launcher = [mpi.command("mpirun"), "--bind-to", "none", "--host", ",".join(hosts)]
        return mpi.on(self.names[0], *launcher, "-np", len(hosts), *flags, *command, **options)
