"""Real Open MPI installs and real hosts, private to the namespaces that the tests run in."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter, defaultdict, namedtuple
from contextlib import contextmanager
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
BUILD = Path(os.environ["MCA_PARAMS_BUILD"])
EXAMPLE = SOURCE / "examples/mca-params.ini"
LINT = BUILD / "tools/mca-params-lint/mca-params-lint"
TOOL = BUILD / "tools/mca-params/mca-params"
ON_HOST = HERE / "on-host"

HEAD, NODE1, NODE2 = "head_node", "compute_nodes0107", "compute_nodes0203"
CLUSTER_INI = """\
[head_node]
btl_tcp_if_include = eth1
[compute_nodes01*]
btl_tcp_if_include = eth0,ib0
btl_tcp_bandwidth = eth0=1000,ib0=2000
[compute_nodes02*]
btl_tcp_if_include = eth0,myri0
btl_tcp_bandwidth = eth0=1000,mryi0=2000
"""

# mpirun's own, and harmless: on a busy machine, its child may start ssh before this call.
SETPGID_RACE = re.compile(r"^\[\S+\] plm:(rsh|ssh): Warning: setpgid\(.*failed in parent.*\n", re.M)

# Some releases keep these on the stack, so that they read as noise.
UNSTABLE = {
    "mpi_ft_verbose",
    "pml_ucx_multi_send_nb",
    "coll_ftagree_agreement",
    *(f"coll_tuned_alltoall_{it}_msg" for it in ("small", "intermediate", "large")),
    "coll_tuned_alltoall_min_procs",
}

Value = namedtuple("Value", "value source")

# The lines that a distribution ships in PRRTE's and PMIx's flat files, by path. Debian's cost the
# ranks their plug-in, so write() keeps them in force, after a test's own.
STOCK_LINES = {}


def run(*command, env=None, status=0, timeout=120, stdin="", **options):
    """Runs a command to its end. A status of None takes any; "fails" takes any but 0."""
    with subprocess.Popen(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="surrogateescape",
        start_new_session=True,
        **options,
    ) as process:
        try:
            out, err = process.communicate(stdin, timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    result = subprocess.CompletedProcess(command, process.returncode, out, err)
    if status is not None:
        expected = result.returncode != 0 if status == "fails" else result.returncode == status
        assert expected, f"{command} gave {result.returncode}\n{out[-3000:]}\n{err[-3000:]}"
    return result


def unhurried(script):
    """A rank's command. A stock mpirun 5.0.11 now and then hangs or complains if it ends at once."""
    return ["sh", "-c", f"sleep 0.2; {script}"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = text if isinstance(text, bytes) else text.encode()
    if STOCK_LINES.get(path):
        content += b"\n" + STOCK_LINES[path]
    path.write_bytes(content)
    return path


def by_host(result):
    """Reads the lines that the test programs print."""
    hosts = defaultdict(dict)
    for host, name, value, source in re.findall(
        r"^\0*(\S+) ([^= \n]+)=(.*?) \((file \(.*\)|[\w ]+)\)$", result.stdout, re.MULTILINE
    ):
        hosts[host][name] = Value(value, source)
    return hosts


def values(parameters):
    return {name: found.value for name, found in parameters.items()}


def attributes(parsable):
    """Maps each parameter of `ompi_info --parsable` to its attributes, each a list."""
    found = defaultdict(lambda: defaultdict(list))
    for name, attribute, text in re.findall(
        r"^mca:[^:]*:[^:]*:param:(.+?):(value|source|type|help|enumerator|synonym_of):(.*)$",
        parsable,
        re.MULTILINE,
    ):
        quoted = attribute == "value" and ":" in text
        found[name][attribute].append(text[1:-1] if quoted else text)
    return found


class OpenMpi:
    """One install. A private one has copies mounted over its plug-in and configuration folders."""

    def __init__(self, ompi_info, scratch, is_private=True):
        self.bin = Path(ompi_info).parent
        self.scratch = scratch
        off = {"OMPI_MCA_mca_base_ini_files": "none"}
        about = run(ompi_info, "--parsable", "--path", "all", env=off).stdout
        self.major = int(re.search(r"v(\d+)", run(ompi_info, "--version", env=off).stdout)[1])
        self.pkglibdir, self.sysconfdir = (
            Path(re.search(f"path:{name}:(.*)", about)[1]) for name in ("pkglibdir", "sysconfdir")
        )
        # The PRRTE of Open MPI 6 refuses a radix of 1.
        self.narrowest_tree = ["--prtemca", "rml_base_radix", 1 if self.major < 6 else 2]
        self.pmix_plugindir = None
        prte_folder = pmix_folder = self.sysconfdir
        # PRRTE and its PMIx came with 5.0.
        if self.major >= 5:
            self.pmix_plugindir, prte_folder, pmix_folder = self.launchers_folders(off)
        folders = {self.pkglibdir, self.sysconfdir, self.pmix_plugindir, prte_folder, pmix_folder}
        for number, folder in enumerate(sorted(folders - {None}) if is_private else []):
            copy = scratch / f"copy{number}-of-{folder.name}"
            shutil.copytree(folder, copy, ignore_dangling_symlinks=True)
            run("mount", "--bind", copy, folder)
        self.ini = self.sysconfdir / "mca-params.ini"
        self.drop_ins = self.sysconfdir / "mca-params.d"
        self.conf = self.sysconfdir / "openmpi-mca-params.conf"
        self.override = self.sysconfdir / "openmpi-mca-params-override.conf"
        # With this line of Debian sid's, no job spans two hosts.
        self.stock_conf = self.conf.read_text().replace("\nbtl_tcp_if_include=lo\n", "\n")
        self.prte_conf = prte_folder / "prte-mca-params.conf"
        self.pmix_conf = pmix_folder / "pmix-mca-params.conf"
        self.pmix_override = pmix_folder / "pmix-mca-params-override.conf"
        for path in filter(Path.exists, (self.prte_conf, self.pmix_conf)):
            STOCK_LINES[path] = b"".join(re.findall(rb"^\w.*\n", path.read_bytes(), re.M))

    def launchers_folders(self, env):
        """Those of PMIx's plug-ins, of PRRTE's flat file, and of PMIx's flat files."""
        libpmix = re.search(r"libpmix\S* => (\S+)", run("ldd", self.bin / "ompi_info").stdout)[1]
        about = " ".join(run(self.bin / "prte_info", "--all", env=env).stdout.split())
        return (
            Path(libpmix).resolve().parent / "pmix",
            Path(re.search(r"Sysconfdir: (\S+)", about)[1]),
            Path(re.search(r'([^"]*)/pmix-mca-params-override.conf', about)[1]),
        )

    def reset(self):
        for path in (self.ini, self.override, self.prte_conf, self.pmix_conf, self.pmix_override):
            if path.is_dir():
                path.rmdir()
            path.unlink(missing_ok=True)
            if STOCK_LINES.get(path):
                write(path, "")
        shutil.rmtree(self.drop_ins, ignore_errors=True)
        self.drop_ins.unlink(missing_ok=True)
        self.conf.write_text(self.stock_conf)
        self.remove_plugin()
        self.install_plugin(self.pkglibdir)
        if self.pmix_plugindir:
            self.install_pmix_plugin(self.pmix_plugindir)

    @staticmethod
    def install_plugin(folder):
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / "src/mca_if_ini.so", folder)
        (folder / "mca_backtrace_ini.so").symlink_to("mca_if_ini.so")

    @staticmethod
    def install_pmix_plugin(folder):
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / "src/plugins/pmix/pmix_mca_pif_ini.so", folder)

    def remove_plugin(self):
        """Removes both plug-ins."""
        for path in self.pkglibdir.glob("mca_*_ini.so"):
            path.unlink()
        self.remove_pmix_plugin()

    def remove_pmix_plugin(self):
        if self.pmix_plugindir:
            (self.pmix_plugindir / "pmix_mca_pif_ini.so").unlink(missing_ok=True)

    @property
    def ompihome(self):
        """A value for OMPIHOME. mpirun looks in its etc, and Debian has no /usr/etc."""
        if self.sysconfdir == self.bin.parent / "etc":
            return self.bin.parent
        if not (self.scratch / "etc").exists():
            (self.scratch / "etc").symlink_to(self.sysconfdir)
        return self.scratch

    def add_to_conf(self, text):
        self.conf.write_text(f"{self.stock_conf}\n{text}")

    def command(self, name):
        """Debian's mpirun and mpicc may be MPICH's; the ones with a suffix are not."""
        own = self.bin / f"{name}.openmpi"
        return own if own.exists() else self.bin / name

    def program(self, name):
        path = self.scratch / name
        if not path.exists():
            compile_with(self.command("mpicc"), name, path)
        return path

    def ompi_info(self, *arguments, host=None, env=None, **options):
        env = {**({"OMPI_MCA_mca_base_ini_hostname": host} if host else {}), **(env or {})}
        return run(self.bin / "ompi_info", *arguments, env=env, **options)

    def parameters(self, **options):
        listed = attributes(self.ompi_info("--all", "--parsable", **options).stdout)
        return {name: Value(it["value"][0], it["source"][0]) for name, it in listed.items()}

    def launch_environment(self):
        agent = "OMPI_MCA_plm_rsh_agent" if self.major == 4 else "PRTE_MCA_plm_ssh_agent"
        return {
            agent: str(ON_HOST),
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "PRTE_ALLOW_RUN_AS_ROOT": "1",
            "PRTE_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            # 4.1's usual encoder of node names crashes on an underscore.
            "OMPI_MCA_regx": "naive",
            # The hosts share one kernel; without these, ranks would skip the network.
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "tcp,self",
            "OMPI_MCA_mpi_yield_when_idle": "1",
        }

    def on(self, host, *command, env=None, **options):
        """A value of None takes a variable out of the usual environment."""
        env = {**self.launch_environment(), **(env or {})}
        words = ["env", *(f"{k}={v}" for k, v in env.items() if v is not None), *command]
        result = run(ON_HOST, host, "exec", shlex.join(map(str, words)), **options)
        result.stderr = SETPGID_RACE.sub("", result.stderr)
        return result

    def mpirun(self, *command, hosts=(NODE1, NODE2), flags=(), **options):
        # PRRTE 5 cannot map a list that names a host twice.
        slots = ",".join(f"{host}:{count}" for host, count in Counter(hosts).items())
        launcher = [self.command("mpirun"), "--bind-to", "none", "--host", slots]
        return self.on(HEAD, *launcher, "-np", len(hosts), *flags, *command, **options)

    @contextmanager
    def virtual_machine(self, head, hosts):
        """Runs `prte` on 5.0, and gives a function that runs `prun` against it."""
        # The hosts share their files, and prun must not find the daemons of the others.
        env = {"TMPDIR": tempfile.mkdtemp()}
        start = '"$@" > ~/prte.log 2>&1 || ! cat ~/prte.log'
        prte = [self.bin / "prte", "--daemonize", "--host", ",".join(hosts)]
        self.on(head, "sh", "-c", start, "sh", *prte, env=env)
        try:
            yield partial(self.on, head, self.bin / "prun", env=env)
        finally:
            later_name = self.bin / "prte-term"
            self.on(head, later_name if later_name.exists() else self.command("pterm"), env=env)

    def ranks(self, *names, mode="plain", **options):
        """What a job launched from the head node finds on each of its hosts."""
        # Through a file, since mpirun cuts long output in mid-line and mixes the ranks' pieces.
        printed = write(self.scratch / "printed", "")
        job = self.mpirun(self.program("probe"), mode, f">{printed}", *names, **options)
        job.stdout += printed.read_text(errors="surrogateescape")
        return by_host(job)


def compile_with(compiler, name, output, *flags):
    strict = ["-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-g", "-rdynamic"]
    source = HERE / "programs" / f"{name}.c"
    run(compiler, *strict, *flags, source, "-o", output, "-ldl", env={"OMPI_CC": "cc"})


def wait_for(condition, pause=0.01):
    deadline = time.monotonic() + 100
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return found


def settle_links(*hosts):
    """The kernel reports a link's new carrier late, by a second or more on a busy machine."""

    def lagging(host, *which):
        links = json.loads(run("ip", "-n", host, "-json", "link", "show", *which).stdout)
        return [
            link["ifname"]
            for link in links
            if "UP" in link["flags"]
            and ("LOWER_UP" in link["flags"]) == ("NO-CARRIER" in link["flags"])
        ]

    for host in hosts:
        for name in lagging(host):
            # A question for one link makes a newer kernel catch up on it at once.
            wait_for(lambda host=host, name=name: not lagging(host, "dev", name))


def make_hosts(scratch):
    """All three share 10.0.0.0/24. The compute nodes also share 10.0.1.0/24."""
    links = {HEAD: ("eth1", 1), NODE1: ("eth0", 2), NODE2: ("eth0", 3)}
    script = ["link add switch type bridge", "link set switch up"]
    for host, (interface, number) in links.items():
        script += [
            f"netns add {host}",
            f"link add port{number} type veth peer name {interface} netns {host}",
            f"link set port{number} master switch up",
        ]
    script += [
        f"link add ib0 netns {NODE1} type veth peer name myri0 netns {NODE2}",
        f"link add campus type veth peer name eth0 netns {HEAD}",
        "link set campus up",
    ]
    run("ip", "-batch", "-", stdin="\n".join(script))

    addresses = [(host, interface, f"10.0.0.{n}") for host, (interface, n) in links.items()]
    names = "".join(f"{address} {host}\n" for host, _, address in addresses)
    run("mount", "--bind", write(scratch / "hosts", "127.0.0.1 localhost\n" + names), "/etc/hosts")
    addresses += [
        (NODE1, "ib0", "10.0.1.2"),
        (NODE2, "myri0", "10.0.1.3"),
        (HEAD, "eth0", "10.0.9.1"),
    ]
    for host, interface, address in addresses:
        script = [f"address add {address}/24 dev {interface}", f"link set {interface} up"]
        run("ip", "-n", host, "-batch", "-", stdin="\n".join([*script, "link set lo up"]))
    settle_links(*links)


def sent_bytes(host):
    table = run(ON_HOST, host, "cat /proc/net/dev").stdout.splitlines()[2:]
    return {line.split(":")[0].strip(): int(line.split(":")[1].split()[8]) for line in table}
