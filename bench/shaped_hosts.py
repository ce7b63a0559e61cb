"""Hosts with links of known speed, for the benchmark and the demo. Each is a network namespace."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
IN_NAMESPACES = HERE.parent / "tests/integration/in-namespaces"
ON_HOST = IN_NAMESPACES.with_name("on-host")
SHAPER = "root tbf rate {}mbit burst 256k latency 50ms"
LAUNCH_ENVIRONMENT = {
    "OMPI_MCA_plm_rsh_agent": str(ON_HOST),
    "PRTE_MCA_plm_ssh_agent": str(ON_HOST),
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # The hosts share one kernel and its processors; without these, ranks would skip the network.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "tcp,self",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}

Result = subprocess.CompletedProcess[str]


def is_in_namespaces() -> bool:
    return "MCA_PARAMS_IN_NAMESPACES" in os.environ


def can_make_hosts() -> bool:
    trial = "ip netns add host && ip link add switch type bridge && ip link add wire type veth"
    trial += f" && tc qdisc add dev wire {SHAPER.format(1)}"
    command: list[str | Path] = [IN_NAMESPACES, "sh", "-c", trial]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def run_in_namespaces(script: str, *arguments: Path) -> None:
    subprocess.run([IN_NAMESPACES, sys.executable, "-B", script, *arguments], check=True)


def configure(program: str, *lines: str, host: str | None = None) -> None:
    """Gives lines to ip or tc."""
    command = [program, *(["-n", host] if host else []), "-batch", "-"]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)


class ShapedHosts:
    """They share a home folder with the plug-ins, and last as long as the namespaces around them."""

    def __init__(self, build: Path, ompi_info: Path, names: Sequence[str]) -> None:
        self.names = names
        self.bin = ompi_info.parent
        self.tool = build / "tools/mca-params/mca-params"
        self.linter = build / "tools/mca-params-lint/mca-params-lint"
        self.home = Path(tempfile.mkdtemp(dir="/run"))
        self.ini = self.home / ".openmpi/mca-params.ini"
        plugins = {".openmpi": "src/mca_if_ini.so", ".pmix": "src/plugins/pmix/pmix_mca_pif_ini.so"}
        for folder, plugin in plugins.items():
            (self.home / folder / "components").mkdir(parents=True)
            shutil.copy(build / plugin, self.home / folder / "components")
        for name in names:
            configure("ip", f"netns add {name}")
            configure("ip", "link set lo up", host=name)

    @staticmethod
    def port(host: str, interface: str) -> str:
        """The switch's end of the cable."""
        return f"{host}-{interface[-2:]}"

    def plug(self, host: str, interface: str, address: str, switch: str = "") -> None:
        port = self.port(host, interface)
        configure(
            "ip",
            f"link add {port} type veth peer name {interface} netns {host}",
            f"link set {port} {switch and 'master ' + switch} up",
        )
        configure(
            "ip",
            f"address add {address} dev {interface}",
            f"link set {interface} addrgenmode none arp {'on' if switch else 'off'} up",
            host=host,
        )
        # The kernel reports the carrier late, and until then `pick` would pass the link over.
        show = ["ip", "-n", host, "link", "show", "dev", interface]
        while b"NO-CARRIER" in subprocess.run(show, capture_output=True, check=True).stdout:
            time.sleep(0.01)

    def add_networks(self, rates: Mapping[str, int | None]) -> None:
        """One network for each interface name, at so many Mbps or without a limit."""
        for network, (interface, mbps) in enumerate(rates.items(), 1):
            switch = f"{self.names[0]}-s{network}"
            configure("ip", f"link add {switch} type bridge", f"link set {switch} up")
            for number, host in enumerate(self.names, 1):
                self.plug(host, interface, f"10.{network}.0.{number}/24", switch)
                if mbps:
                    configure("tc", f"qdisc add dev {interface} {SHAPER.format(mbps)}", host=host)

    def add_dead_docker_bridges(self) -> None:
        """They seem to share a subnet, and swallow every packet."""
        for number, host in enumerate(self.names, 1):
            self.plug(host, "docker0", f"172.17.0.{number}/16")

    @staticmethod
    @contextmanager
    def firewall(host: str, interface: str, address: str) -> Iterator[None]:
        """Drops what the host sends to the address: the frames go to a card that does not exist."""
        entry = f"{address} dev {interface}"
        configure("ip", f"neighbour replace {entry} lladdr 02:00:00:00:00:01", host=host)
        yield
        configure("ip", f"neighbour delete {entry}", host=host)

    def run(self, host: str, *command: str | Path, status: int = 0) -> Result:
        settings = [f"{name}={value}" for name, value in LAUNCH_ENVIRONMENT.items()]
        folders = {"HOME": str(self.home), "TMPDIR": str(self.home), "PYTHON": sys.executable}
        result = subprocess.run(
            [ON_HOST, host, "exec", shlex.join(["env", *settings, *map(str, command)])],
            env={**os.environ, **folders},
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        if result.returncode != status:
            raise RuntimeError(
                f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}"
            )
        return result

    def open_mpi_command(self, name: str) -> Path:
        """Debian's mpirun and mpicc may be MPICH's; the ones with a suffix are not."""
        own = self.bin / f"{name}.openmpi"
        return own if own.exists() else self.bin / name

    def mpirun(self, *arguments: str | Path, status: int = 0) -> Result:
        hosts = ["--host", ",".join(self.names), "-N", "1", "--bind-to", "none"]
        mpirun = self.open_mpi_command("mpirun")
        return self.run(self.names[0], mpirun, *hosts, *arguments, status=status)

    def deploy(self, text: str) -> None:
        """Makes the text every host's file. Unless it is empty, it must lint clean."""
        self.ini.write_text(text)
        if text:
            target: list[str | Path] = ["--ompi-info", self.bin / "ompi_info"]
            self.run(self.names[0], self.linter, *target, "--hosts", ",".join(self.names), self.ini)

    def sent_bytes(self, interface: str) -> int:
        """By the first host."""
        counter = f"/sys/class/net/{interface}/statistics/tx_bytes"
        return int(self.run(self.names[0], "cat", counter).stdout)

    def compile(self, name: str) -> Path:
        program = self.home / name
        if not program.exists():
            compiler = self.open_mpi_command("mpicc")
            source = HERE / f"{name}.c"
            self.run(self.names[0], "env", "OMPI_CC=cc", compiler, "-O2", source, "-o", program)
        return program

    def job_mbps(self, *flags: str) -> float:
        """The rate of 16 MiB messages from the first host to the second."""
        return float(self.mpirun(*flags, self.compile("stream")).stdout)
