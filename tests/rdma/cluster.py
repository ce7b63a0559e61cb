"""Jobs on the guests, and the cards by which their ranks send."""

import re
from collections import namedtuple

from guests import CORES_PER_SOCKET, PATIENCE
from harness import BUILD, compile_with

# Each host's cards, by socket and so by rail. The two hosts have each other's names.
CARDS = {"h1": ("mlx5_0", "mlx5_1"), "h2": ("mlx5_1", "mlx5_0")}
EVERY_CORE = ",".join(f"{host}:{2 * cores}" for host, cores in CORES_PER_SOCKET.items())
# send_in_turn's message is 1 MiB, and a packet holds 1 KiB.
MESSAGE_PACKETS = 1024

ENVIRONMENT = {
    # UCX has no TCP here, so that a job cannot go round the cards.
    "OMPI_MCA_pml": "ucx",
    "UCX_TLS": "rc,ud,sysv,self",
    # Open MPI wants Mellanox's driver unless it is told otherwise.
    "OMPI_MCA_pml_ucx_tls": "any",
    "OMPI_MCA_pml_ucx_devices": "any",
    # UCX 1.13 drops soft RoCE's packets without this.
    "UCX_UD_ETH_DGID_CHECK": "n",
    "UCX_WARN_UNUSED_ENV_VARS": "n",
    # A peer that gets no processor for a while is not dead.
    "UCX_UD_TIMEOUT": f"{PATIENCE}s",
    "UCX_RC_TIMEOUT": "30s",
    # The rest only saves time.
    "OMPI_MCA_btl": "self",
    "OMPI_MCA_coll": "basic,libnbc",
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "UCX_IB_RX_QUEUE_LEN": "128",
    "UCX_UD_RX_QUEUE_LEN": "128",
    "HWLOC_PLUGINS_PATH": "/none",
}

LAUNCHER_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_plm_rsh_agent": "/run/guest/agent",
    "PRTE_MCA_plm_ssh_agent": "/run/guest/agent",
    "OMPI_MCA_oob_tcp_if_include": "mgmt",
    "PRTE_MCA_prte_if_include": "mgmt",
    "HWLOC_PLUGINS_PATH": "/none",
}

SLURM_CONF = f"""\
ClusterName=test
SlurmctldHost=h1
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
TaskPlugin=task/affinity
# A busy machine is no reason to give up.
MessageTimeout=100
SlurmdTimeout=0
StateSaveLocation=/run/slurm
SlurmdSpoolDir=/run/slurm
NodeName=h1 Sockets=2 CoresPerSocket={CORES_PER_SOCKET["h1"]}
NodeName=h2 Sockets=2 CoresPerSocket={CORES_PER_SOCKET["h2"]}
PartitionName=all Nodes=ALL Default=YES
"""

Rank = namedtuple("Rank", "host sockets cards")


def ranks_of(output):
    """Reads what send_in_turn printed, in the order of the ranks.

    A rank's cards are those that carried a share of its message. The others still send a few
    packets in its turn, for the ranks that wait.
    """
    ranks = {}
    for rank, host, cpus, counts in re.findall(r"rank=(\d+) host=(\S+) cpus=(\S+), (.*)", output):
        sockets = {int(cpu) // CORES_PER_SOCKET[host] for cpu in cpus.split(",")}
        sent = {card: int(count) for card, count in re.findall(r"(\S+)=(\d+)", counts)}
        cards = [card for card, count in sent.items() if count > MESSAGE_PACKETS / 8]
        assert sum(sent[card] for card in cards) >= MESSAGE_PACKETS, output
        ranks[int(rank)] = Rank(host, sorted(sockets), cards)
    return [ranks[rank] for rank in range(len(ranks))]


def assignments(variables):
    return [f"{name}={value}" for name, value in variables.items() if value is not None]


class Cluster:
    """The guests with one Open MPI, and the plug-ins installed in it. Jobs start from h1."""

    def __init__(self, guests, mpi):
        self.guests = guests
        self.h1, self.h2 = guests
        self.mpi = mpi
        mpi.scratch.mkdir(exist_ok=True)
        compile_with("cc", "nap", mpi.scratch / "nap.so", "-shared", "-fPIC")
        self.program = mpi.program("send_in_turn")
        for guest in guests:
            guest.run("rm", "-rf", mpi.ini, mpi.drop_ins)
            guest.run("cp", BUILD / "src/mca_if_ini.so", mpi.pkglibdir)
            guest.run("ln", "-sf", "mca_if_ini.so", mpi.pkglibdir / "mca_backtrace_ini.so")
            if mpi.pmix_plugindir:
                plugin = BUILD / "src/plugins/pmix/pmix_mca_pif_ini.so"
                guest.run("install", "-D", "-t", mpi.pmix_plugindir, plugin)

    def deploy(self, text):
        for guest in self.guests:
            guest.write(self.mpi.ini, text)

    def launch(self, launcher, command=None, env=None, **options):
        """The ranks run send_in_turn, or the command. A variable that is None is left unset."""
        variables = {**ENVIRONMENT, "LD_PRELOAD": self.mpi.scratch / "nap.so", **(env or {})}
        rank = ["env", *assignments(variables), *(command or [self.program])]
        limit = ["timeout", "--kill-after=20", PATIENCE - 60]
        return self.h1.run(
            *limit, "env", *assignments(LAUNCHER_ENVIRONMENT), *launcher, *rank, **options
        )

    def mpirun(self, hosts="h1:1,h2:1", **options):
        """Leaves the placement to Open MPI."""
        return self.launch([self.mpi.command("mpirun"), "--host", hosts], **options)

    def srun(self, **options):
        """Starts a rank on each core, and leaves the placement to Slurm."""
        tasks = 2 * sum(CORES_PER_SOCKET.values())
        return self.launch(["srun", "--mpi=pmix", f"--ntasks={tasks}"], **options)


def plug_cards(guests, are_rails_routed):
    """Cards that are already right stay, since new ones take seconds."""
    for guest in guests:
        cabling = (18 if are_rails_routed else 24, *CARDS[guest.name])
        if guest.cabling != cabling:
            guest.run("plug-cards", *cabling)
            guest.cabling = cabling


def sent_by_card(guests):
    """The packets of each host and card, since it was plugged."""
    counters = "cd /sys/class/infiniband; grep -H . */ports/1/hw_counters/sent_pkts"
    return {
        (guest.name, card): int(count)
        for guest in guests
        for card, count in re.findall(r"^(\w+)/.*:(\d+)$", guest.shell(counters), re.M)
    }


def packets_sent(guests):
    return sum(sent_by_card(guests).values())


def start_slurm(guests):
    for guest in guests:
        guest.run("mkdir", "-p", "/etc/slurm", "/run/slurm")
        guest.write("/etc/slurm/slurm.conf", SLURM_CONF)
        guest.write("/etc/slurm/cgroup.conf", "CgroupPlugin=cgroup/v1\n")
    guests[0].shell("slurmctld -D &>/run/slurmctld.log &")
    for guest in guests:
        guest.shell("HWLOC_PLUGINS_PATH=/none slurmd -D &>/run/slurmd.log &")
    guests[0].shell(
        f"""until [ "$(sinfo -h -o %T)" = idle ]; do
            ((SECONDS < ${{end:=$((SECONDS + {PATIENCE // 2}))}})) || {{ tail /run/slurm*.log; exit 1; }}
            sleep 1
        done"""
    )
